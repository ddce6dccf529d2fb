//! The shared-nearest-neighbour graph that Jarvis-Patrick and SNN clustering both cut.

use std::ops::RangeInclusive;

use ryvas_core::{Control, Graph, Labels, Meaning, Result, require};
use ryvas_graph::{Anchors, Distinct, Listed, Neighbors, Proximity};
use ryvas_metrics::Subset;

/// The graph over distinct rows, which are its vertices.
pub(crate) struct SharedGraph<'a> {
    edges: Edges<'a>,
    copies: Option<Distinct>,
    /// The weight of each vertex, unless all are 1.
    pub(crate) weights: Option<Vec<f64>>,
    /// The length of the lists; in a graph that was counted before, the greatest count.
    pub(crate) neighbors: usize,
}

/// A vertex's neighbours, each with a number that is less the nearer it is.
type Nearness = Vec<(u32, f64)>;

enum Edges<'a> {
    Listed { lists: Neighbors, counts: Vec<u32> },
    Counted(Graph<'a>),
}

pub(crate) fn check_parameters(neighbors: Option<usize>, min_shared: Option<usize>) -> Result<()> {
    require(neighbors != Some(0), "neighbors", "must be at least 1")?;
    require(min_shared != Some(0), "min_shared", "must be at least 1")?;
    match neighbors.zip(min_shared) {
        Some((k, shared)) => require(
            shared <= k,
            "min_shared",
            &format!("is {shared}, but {k} neighbours can share at most {k}"),
        ),
        None => Ok(()),
    }
}

impl<'a> SharedGraph<'a> {
    pub(crate) fn new(
        input: Proximity<'a>,
        weights: Option<&[f64]>,
        neighbors: Option<usize>,
        min_shared: Option<usize>,
        control: &Control,
    ) -> Result<Self> {
        crate::check_input(&input, weights)?;
        control.check()?;
        let others = input.len() - 1;
        let copies = match input {
            Proximity::Space(search) => Some(Distinct::new(search.space())).filter(Distinct::has_copies),
            Proximity::Graph(_) => None,
        };
        let weights = copies.as_ref().map(|copies| copies.totals(weights)).or(weights.map(<[f64]>::to_vec));
        if let Proximity::Graph(graph) = input
            && graph.meaning() == Meaning::SharedNeighbors
        {
            let neighbors = graph.edges().fold(1.0, |most: f64, edge| most.max(edge.weight)) as usize;
            return Ok(Self { edges: Edges::Counted(graph.to_undirected()), copies, weights, neighbors });
        }
        if let Some(k) = neighbors {
            require(k <= others, "neighbors", &format!("is {k}, but a row has only {others} others"))?;
        }
        let vertices = copies.as_ref().map_or(input.len(), Distinct::len);
        if vertices == 1 {
            let edges = Edges::Counted(Graph::from_edges(1, &[], None, false)?);
            return Ok(Self { edges, copies, weights, neighbors: neighbors.or(min_shared).unwrap_or(1) });
        }
        let mut k = list_length(&input, vertices, neighbors, min_shared)?;
        let mut lists = match (input, &copies) {
            (Proximity::Space(search), Some(copies)) => {
                search.of(&Subset::new(search.space(), copies.firsts())).knn(k.min(vertices - 1), control)
            }
            _ => input.knn(k.min(vertices - 1), control),
        }?;
        let mut counts = lists.shared_counts(control)?;
        let was_suggested = neighbors.or(min_shared).is_none() && k == suggested_neighbors(vertices);
        if was_suggested && has_hubs(&lists, &counts) {
            k = (5 * k).div_ceil(8);
            lists = lists.truncated(k);
            counts = lists.shared_counts(control)?;
        }
        Ok(Self { edges: Edges::Listed { lists, counts }, copies, weights, neighbors: k })
    }

    pub(crate) fn vertices(&self) -> usize {
        match &self.edges {
            Edges::Listed { lists, .. } => lists.len(),
            Edges::Counted(graph) => graph.len(),
        }
    }

    /// The edges of at least `min_shared`. More in common is nearer; among equals, the nearer neighbour comes first.
    pub(crate) fn strong_edges(&self, min_shared: usize) -> Listed<impl Fn(usize, &mut Nearness) + Sync> {
        Listed::new(self.vertices(), move |vertex, edges| match &self.edges {
            Edges::Listed { lists, counts } => {
                let counted = lists.of(vertex).iter().zip(&counts[vertex * lists.k()..]);
                edges.extend(
                    counted
                        .filter(|edge| *edge.1 as usize >= min_shared)
                        .map(|(&other, &count)| (other, -f64::from(count))),
                );
            }
            Edges::Counted(graph) => {
                edges.extend(
                    graph
                        .edges_of(vertex)
                        .filter(|edge| edge.1 >= min_shared as f64)
                        .map(|(other, count)| (other, -count)),
                );
            }
        })
    }

    /// The bars for edges that are worth trying: from just over half a list in common to three fifths. Where hubs
    /// make sharing cheap, only the highest is.
    pub(crate) fn suggested_min_shared(&self) -> RangeInclusive<usize> {
        let (low, high) = (self.neighbors / 2 + 1, (3 * self.neighbors).div_ceil(5));
        match &self.edges {
            Edges::Listed { lists, counts } if has_hubs(lists, counts) => high..=high,
            _ => low..=high.max(low),
        }
    }

    /// The count that half the edges reach.
    pub(crate) fn median_count(&self) -> usize {
        let counts = match &self.edges {
            Edges::Listed { counts, .. } => {
                counts.iter().filter(|&&count| count > 0).map(|&count| count as usize).collect()
            }
            Edges::Counted(graph) => graph.edges().map(|edge| edge.weight as usize).collect(),
        };
        quantile(counts, 0.5)
    }

    /// Gives each row its vertex's value.
    pub(crate) fn spread<T: Copy>(&self, values: Vec<T>) -> Vec<T> {
        self.copies.as_ref().map(|copies| copies.spread(&values)).unwrap_or(values)
    }

    pub(crate) fn spread_labels(&self, groups: Vec<i32>) -> Labels {
        Labels::renumber(self.spread(groups)).0
    }

    /// Each row's distance to its last neighbour, or 0 where that is not known.
    pub(crate) fn core_distances(&self) -> Vec<f64> {
        let last = |vertex| match &self.edges {
            Edges::Listed { lists, .. } => lists.distances_of(vertex).last().copied().unwrap_or(0.0),
            Edges::Counted(_) => 0.0,
        };
        self.spread((0..self.vertices()).map(last).collect())
    }
}

/// The rule for new rows: the nearest fitted row's cluster, within that row's core distance.
pub(crate) fn anchors(labels: &Labels, core_distances: &[f64]) -> Anchors {
    Anchors::new(labels, |row| core_distances.get(row).copied())
}

/// The value that `share` of `values` lie below; 0 if there are none.
pub(crate) fn quantile(mut values: Vec<usize>, share: f64) -> usize {
    let at = (values.len() as f64 * share) as usize;
    if at < values.len() { *values.select_nth_unstable(at).1 } else { 0 }
}

/// Lists of some multiple of ln n keep the graph of an even cluster connected.
fn suggested_neighbors(vertices: usize) -> usize {
    ((4.0 * (vertices as f64).ln()).round() as usize).min(vertices / 3).max(1)
}

/// Whether over two fifths of the neighbours are one-sided. In many dimensions a few rows, the hubs, are in many
/// lists, and long lists then overlap between clusters.
fn has_hubs(lists: &Neighbors, counts: &[u32]) -> bool {
    let listed: usize = (0..lists.len()).map(|row| lists.of(row).len()).sum();
    5 * counts.iter().filter(|&&count| count > 0).count() < 3 * listed
}

fn list_length(
    input: &Proximity<'_>,
    vertices: usize,
    neighbors: Option<usize>,
    min_shared: Option<usize>,
) -> Result<usize> {
    let suggested = suggested_neighbors(vertices)
        .max(min_shared.map_or(1, |shared| shared.saturating_mul(5) / 3))
        .min(input.len() - 1);
    let k = match input {
        Proximity::Space(_) => neighbors.unwrap_or(suggested),
        Proximity::Graph(graph) => {
            let longest =
                (0..graph.len()).map(|vertex| graph.neighbors(vertex).len()).max().unwrap_or(0).max(1);
            // Lists that were saved are taken whole, and so are edges with no nearer or farther among them.
            let is_level =
                graph.weights().is_none_or(|weights| weights.iter().all(|&weight| weight == weights[0]));
            let takes_all = graph.is_directed() || is_level || longest < 16;
            let k = neighbors.unwrap_or(longest.min(if takes_all { 256 } else { suggested }));
            require(
                k <= longest || !graph.is_directed(),
                "neighbors",
                &format!("is {k}, but the graph lists at most {longest} for a vertex"),
            )?;
            k
        }
    };
    check_parameters(Some(k), min_shared).map(|()| k)
}
