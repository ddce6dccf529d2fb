//! Minimum spanning trees.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use ryvas_core::{Control, Dendrogram, Edge, Error, Graph, Meaning, Result, require};
use ryvas_metrics::{Space, Subset};

use crate::boruvka::{boruvka, compare_ends};
use crate::index::Found;
use crate::search::Lists;
use crate::{Distinct, Neighbors, Proximity, Search, Symmetry, check_weights, components};

/// A minimum spanning tree, or the forest of a graph that is not connected.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct SpanningTree {
    vertices: usize,
    edges: Vec<Edge>,
    core_distances: Vec<f64>,
}

ryvas_core::checked_serde!(SpanningTree);

/// The minimum spanning tree of a space, or the forest of a graph. Ties are broken by the rows' content.
pub fn spanning_tree<'a>(input: impl Into<Proximity<'a>>, control: &Control) -> Result<SpanningTree> {
    reachability_tree(input, 1, None, control)
}

/// The minimum spanning tree under mutual reachability: the greatest of two rows' distance and their core
/// distances.
///
/// A row's core distance is the least radius that holds `min_points` rows, itself included, or as much weight.
/// Where there are too few rows it is the distance to the farthest. In a graph only a vertex's own edges count.
pub fn reachability_tree<'a>(
    input: impl Into<Proximity<'a>>,
    min_points: usize,
    weights: Option<&[f64]>,
    control: &Control,
) -> Result<SpanningTree> {
    let input = input.into();
    require(min_points > 0, "min_points", "must be at least 1")?;
    check_weights(weights, input.len())?;
    control.check()?;
    let density = Density { min_points, weights };
    let (edges, core_distances) = match input {
        _ if input.is_empty() => return Err(Error::input("there are no rows")),
        Proximity::Graph(graph) => of_graph(graph, density),
        Proximity::Space(search) => of_space(search, density, control)?,
    };
    Ok(SpanningTree { vertices: input.len(), edges, core_distances })
}

impl SpanningTree {
    #[cfg(feature = "serde")]
    fn checked(self) -> Result<Self> {
        let ends_fit = self.edges.iter().all(|edge| (edge.source.max(edge.target) as usize) < self.vertices);
        if !ends_fit || self.core_distances.len() != self.vertices {
            return Err(Error::input(
                "a spanning tree needs edges between its vertices, and a core distance for each",
            ));
        }
        self.to_dendrogram().map(|_| self)
    }

    /// The number of vertices.
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// The edges, lightest first.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Each vertex's core distance; 0 in a plain tree.
    pub fn core_distances(&self) -> &[f64] {
        &self.core_distances
    }

    /// The tree as a graph of distances.
    pub fn to_graph(&self) -> Result<Graph<'static>> {
        Graph::from_edges(self.vertices, &self.edges, Some(Meaning::Distance), false)
    }

    /// The single-linkage dendrogram: merge i is edge i.
    pub fn to_dendrogram(&self) -> Result<Dendrogram> {
        let (mut sets, mut nodes) =
            (UnionFind::new(self.vertices), (0..self.vertices as u32).collect::<Vec<_>>());
        let merges = self.edges.iter().zip(self.vertices as u32..).map(|(edge, node)| {
            let (a, b): (u32, u32) = (sets.find_mut(edge.source), sets.find_mut(edge.target));
            let merge = (nodes[a as usize], nodes[b as usize], edge.weight);
            sets.union(a, b);
            (nodes[a as usize], nodes[b as usize]) = (node, node);
            merge
        });
        Dendrogram::from_merges(self.vertices, merges)
    }
}

#[derive(Clone, Copy)]
struct Density<'a> {
    min_points: usize,
    weights: Option<&'a [f64]>,
}

impl Density<'_> {
    /// A row's core distance, from other rows and their distances, nearest first.
    fn core_distance(&self, row: usize, nearest: impl Iterator<Item = (u32, f64)>) -> f64 {
        let weight = |row: usize| self.weights.map_or(1.0, |weights| weights[row]);
        let (mut total, mut radius) = (weight(row), 0.0);
        for (other, distance) in nearest {
            if total >= self.min_points as f64 - 1e-9 {
                break;
            }
            (total, radius) = (total + weight(other as usize), distance);
        }
        radius
    }

    fn of_lists(&self, neighbors: &Neighbors) -> Vec<f64> {
        let nearest =
            |row: usize| neighbors.of(row).iter().copied().zip(neighbors.distances_of(row).iter().copied());
        (0..neighbors.len())
            .into_par_iter()
            .with_min_len(4096)
            .map(|row| self.core_distance(row, nearest(row)))
            .collect()
    }

    /// The most other rows that a core distance can need: as many as it takes of the lightest.
    fn neighbors_needed(&self) -> usize {
        let Some(weights) = self.weights.filter(|weights| weights.iter().any(|&weight| weight < 1.0)) else {
            return self.min_points - 1;
        };
        let (mut weights, mut total) = (weights.to_vec(), 0.0);
        weights.par_sort_unstable_by(f64::total_cmp);
        weights
            .iter()
            .take_while(|&&weight| {
                total += weight;
                total < self.min_points as f64
            })
            .count()
    }
}

type EdgesAndCores = (Vec<Edge>, Vec<f64>);

fn of_graph(graph: &Graph<'_>, density: Density<'_>) -> EdgesAndCores {
    let distances = graph.to_distances();
    let graph = distances.to_undirected();
    let core_distance = |nearest: &mut Vec<(u32, f64)>, vertex| {
        nearest.clear();
        nearest.extend(graph.edges_of(vertex).filter(|_| density.min_points > 1));
        nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
        density.core_distance(vertex, nearest.iter().copied())
    };
    let cores: Vec<f64> =
        (0..graph.len()).into_par_iter().with_min_len(1024).map_init(Vec::new, core_distance).collect();
    (kruskal(graph.len(), graph.edges().collect(), &cores), cores)
}

fn kruskal(vertices: usize, mut edges: Vec<Edge>, cores: &[f64]) -> Vec<Edge> {
    edges.par_iter_mut().for_each(|edge| {
        edge.weight = edge.weight.max(cores[edge.source as usize]).max(cores[edge.target as usize]) + 0.0
    });
    edges.par_sort_unstable_by_key(|edge| (edge.weight.to_bits(), edge.source, edge.target));
    let mut sets = UnionFind::new(vertices);
    edges.retain(|edge| sets.union(edge.source, edge.target));
    edges.shrink_to_fit();
    edges
}

/// Copies hang from their first row, so that no search meets them.
fn of_space(search: Search<'_>, density: Density<'_>, control: &Control) -> Result<EdgesAndCores> {
    let space = search.space();
    let (mut edges, cores) = match Distinct::if_worthwhile(space) {
        None => of_distinct(search, density, control)?,
        Some(distinct) => {
            let (firsts, totals) = (distinct.firsts(), distinct.totals(density.weights));
            let density = Density { weights: Some(&totals), ..density };
            let (edges, cores) = of_distinct(search.of(&Subset::new(space, firsts)), density, control)?;
            let between = edges.iter().map(|edge| Edge {
                source: firsts[edge.source as usize],
                target: firsts[edge.target as usize],
                ..*edge
            });
            let copies = (0..).zip(distinct.groups()).map(|(row, &group)| Edge {
                source: firsts[group as usize],
                target: row,
                weight: cores[group as usize],
            });
            (
                between.chain(copies.filter(|edge| edge.source != edge.target)).collect(),
                distinct.spread(&cores),
            )
        }
    };
    edges.iter_mut().for_each(|edge| {
        (edge.source, edge.target) = (edge.source.min(edge.target), edge.source.max(edge.target))
    });
    edges.par_sort_unstable_by_key(|edge| edge.weight.to_bits());
    edges.par_chunk_by_mut(|a, b| a.weight == b.weight).filter(|tied| tied.len() > 1).for_each(|tied| {
        tied.par_sort_unstable_by(|a, b| compare_ends(space, [a.source, a.target], [b.source, b.target]));
    });
    Ok((edges, cores))
}

fn of_distinct(search: Search<'_>, density: Density<'_>, control: &Control) -> Result<EdgesAndCores> {
    let (space, len) = (search.space(), search.space().len());
    if len == 1 {
        return Ok((Vec::new(), vec![0.0]));
    }
    // Longer lists spare searches, which cost more the more dimensions there are.
    let seeds = space.coordinates().map_or(16, |points| (2 * points.width()).clamp(6, 12));
    let k = (density.neighbors_needed() + 1).max(seeds).min(len - 1);
    if !search.is_exact() {
        return of_neighbors(search, &search.knn(k.max(15).min(len - 1), control)?, density, control);
    }
    control.afford(
        (len * k) as u64 * 12,
        &format!("a list of {k} neighbours for each of {len} rows"),
        "lower min_points",
    )?;
    let (index, lists) = (search.index(), Lists::new(len, k, true));
    index.nearest(
        k,
        true,
        &|position: usize, found: &[Found]| lists.write(position, found, |at| at),
        control,
    )?;
    let (neighbors, order) = (lists.finish(), index.order());
    let weights =
        density.weights.map(|weights| order.iter().map(|&row| weights[row as usize]).collect::<Vec<_>>());
    let is_plain = density.min_points == 1;
    let cores = if is_plain {
        Vec::new()
    } else {
        Density { weights: weights.as_deref(), ..density }.of_lists(&neighbors)
    };
    let edges = boruvka(space, &*index, &neighbors, &cores, control)?;
    let mut by_row = vec![0.0; len];
    order.iter().zip(cores).for_each(|(&row, core)| by_row[row as usize] = core);
    Ok((edges, by_row))
}

/// The tree of given neighbours. Their graph's components are joined through a sample of each.
fn of_neighbors(
    search: Search<'_>,
    neighbors: &Neighbors,
    density: Density<'_>,
    control: &Control,
) -> Result<EdgesAndCores> {
    let (graph, cores) = (neighbors.to_graph(Symmetry::Union)?, density.of_lists(neighbors));
    let (mut edges, parts): (Vec<Edge>, _) = (graph.edges().collect(), components(&graph));
    if parts.clusters() > 1 {
        let share = (16 * graph.len().isqrt()).div_ceil(parts.clusters());
        let spread =
            |rows: Vec<u32>| rows.iter().step_by(rows.len().div_ceil(share)).copied().collect::<Vec<_>>();
        let sample: Vec<u32> = parts.members().into_iter().flat_map(spread).collect();
        let sampled: &dyn Space = &Subset::new(search.space(), &sample);
        let bridges = spanning_tree(sampled, control)?.edges;
        edges.extend(bridges.iter().map(|edge| Edge {
            source: sample[edge.source as usize],
            target: sample[edge.target as usize],
            ..*edge
        }));
    }
    Ok((kruskal(graph.len(), edges, &cores), cores))
}
