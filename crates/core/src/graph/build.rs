//! Graphs made from edges, from lists and from other graphs.

use rayon::prelude::*;

use super::{Edge, Graph, Meaning};
use crate::error::check_row_count;
use crate::{Error, Result};

impl Graph<'static> {
    /// A graph whose vertex `v` has the `(target, weight)` pairs that `list(v, pairs)` pushes, in any order.
    ///
    /// The lists are made in parallel. A loop is dropped, and of repeated edges the closest is kept. `meaning`
    /// is `None` for a graph without weights.
    pub fn from_lists(
        vertices: usize,
        meaning: Option<Meaning>,
        is_directed: bool,
        list: impl Fn(usize, &mut Vec<(u32, f64)>) + Sync,
    ) -> Result<Self> {
        check_row_count(vertices)?;
        Self::collect(vertices, meaning, is_directed, list).checked()
    }

    /// A graph of these edges, under the rules of [`Graph::from_lists`].
    pub fn from_edges(
        vertices: usize,
        edges: &[Edge],
        meaning: Option<Meaning>,
        is_directed: bool,
    ) -> Result<Self> {
        check_row_count(vertices)?;
        let fault = edges.iter().find_map(|edge| {
            let problem = match edge.source.max(edge.target) as usize >= vertices {
                true => "their edge leads past the last vertex",
                false if !edge.weight.is_finite() => "the weight of their edge is missing or not finite",
                false => return None,
            };
            Some(Error::Pair {
                first: edge.source as usize,
                second: edge.target as usize,
                problem: problem.into(),
            })
        });
        if let Some(error) = fault {
            return Err(error);
        }
        let forward = Buckets::new(vertices, || edges.iter().copied());
        let backward =
            (!is_directed).then(|| Buckets::new(vertices, || edges.iter().map(|&edge| reversed(edge))));
        Self::from_lists(vertices, meaning, is_directed, |vertex, pairs| {
            pairs.extend(forward.of(vertex));
            pairs.extend(backward.iter().flat_map(|backward| backward.of(vertex)));
        })
    }

    fn collect(
        vertices: usize,
        meaning: Option<Meaning>,
        is_directed: bool,
        list: impl Fn(usize, &mut Vec<(u32, f64)>) + Sync,
    ) -> Self {
        const CHUNK: usize = 2048;
        let closeness = if meaning == Some(Meaning::Distance) { 1.0 } else { -1.0 };
        let make_chunk = |chunk: usize| {
            let (mut degrees, mut targets, mut weights, mut pairs) = (vec![], vec![], vec![], vec![]);
            for vertex in chunk * CHUNK..vertices.min((chunk + 1) * CHUNK) {
                pairs.clear();
                list(vertex, &mut pairs);
                pairs.retain(|pair| pair.0 as usize != vertex);
                pairs.sort_unstable_by_key(|pair| pair.0);
                pairs.dedup_by(|repeat, kept| {
                    if repeat.0 == kept.0 && closeness * repeat.1 < closeness * kept.1 {
                        kept.1 = repeat.1;
                    }
                    repeat.0 == kept.0
                });
                degrees.push(pairs.len());
                targets.extend(pairs.iter().map(|pair| pair.0));
                if meaning.is_some() {
                    weights.extend(pairs.iter().map(|pair| pair.1));
                }
            }
            (degrees, targets, weights)
        };
        // A wave of chunks at a time, so that the graph is never held twice.
        let (chunks, wave) = (vertices.div_ceil(CHUNK), 16 * rayon::current_num_threads());
        let (mut offsets, mut targets, mut weights) = (vec![0], Vec::new(), Vec::new());
        for first in (0..chunks).step_by(wave) {
            let made: Vec<_> = (first..chunks.min(first + wave)).into_par_iter().map(make_chunk).collect();
            for (degrees, chunk_targets, chunk_weights) in made {
                degrees.iter().for_each(|degree| offsets.push(offsets[offsets.len() - 1] + degree));
                targets.extend(chunk_targets);
                weights.extend(chunk_weights);
            }
        }
        Self::unchecked(
            offsets.into(),
            targets.into(),
            meaning.map(|meaning| (weights.into(), meaning)),
            is_directed,
        )
    }
}

impl Graph<'_> {
    /// The graph with every edge listed at both ends, the closer weight winning. Borrowed if it is undirected.
    pub fn to_undirected(&self) -> Graph<'_> {
        if !self.is_directed {
            return self.view();
        }
        let incoming = Buckets::new(self.len(), || self.edges().map(reversed));
        let graph = Graph::collect(self.len(), self.weighted_meaning(), false, |vertex, pairs| {
            pairs.extend(self.edges_of(vertex));
            pairs.extend(incoming.of(vertex));
        });
        Graph { vertex_weights: self.vertex_weights.clone(), ..graph }
    }

    /// The subgraph on these distinct vertices, numbered in this order.
    pub fn select(&self, chosen: &[u32]) -> Graph<'static> {
        let mut numbers = vec![None; self.len()];
        for (number, &vertex) in (0..).zip(chosen) {
            numbers[vertex as usize] = Some(number);
        }
        let graph =
            Graph::collect(chosen.len(), self.weighted_meaning(), self.is_directed, |vertex, pairs| {
                let edges = self.edges_of(chosen[vertex] as usize);
                pairs.extend(edges.filter_map(|(target, weight)| Some((numbers[target as usize]?, weight))));
            });
        let select = |weights: &[f64]| {
            chosen.iter().map(|&vertex| weights[vertex as usize]).collect::<Vec<_>>().into()
        };
        Graph { vertex_weights: self.vertex_weights().map(select), ..graph }
    }

    /// The meaning as [`Graph::from_lists`] takes it: `None` for a graph without weights.
    pub fn weighted_meaning(&self) -> Option<Meaning> {
        self.weights.is_some().then_some(self.meaning)
    }
}

fn reversed(edge: Edge) -> Edge {
    Edge { source: edge.target, target: edge.source, ..edge }
}

/// Edges grouped by their source, by a counting sort.
struct Buckets {
    offsets: Vec<usize>,
    targets: Vec<u32>,
    weights: Vec<f64>,
}

impl Buckets {
    fn new<I: Iterator<Item = Edge>>(vertices: usize, edges: impl Fn() -> I) -> Self {
        let mut offsets = vec![0; vertices + 1];
        edges().for_each(|edge| offsets[edge.source as usize] += 1);
        (0..vertices).for_each(|vertex| offsets[vertex + 1] += offsets[vertex]);
        let (mut targets, mut weights) = (vec![0; offsets[vertices]], vec![0.0; offsets[vertices]]);
        edges().for_each(|edge| {
            let end = &mut offsets[edge.source as usize];
            *end -= 1;
            (targets[*end], weights[*end]) = (edge.target, edge.weight);
        });
        Self { offsets, targets, weights }
    }

    fn of(&self, vertex: usize) -> impl Iterator<Item = (u32, f64)> + '_ {
        (self.offsets[vertex]..self.offsets[vertex + 1]).map(|at| (self.targets[at], self.weights[at]))
    }
}
