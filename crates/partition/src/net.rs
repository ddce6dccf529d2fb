//! The working graph of every method here, and the steps that they share.
//!
//! Weights are whole numbers, so sums are exact and do not depend on their order.

use std::borrow::Cow;
use std::hint::black_box;

use rayon::prelude::*;
use ryvas_core::{Control, Error, Graph, Meaning, Result};

mod contract;
mod groups;
mod moving;
mod scale;
mod tally;

pub(crate) use groups::{Groups, compact};
pub(crate) use moving::{Clustering, Movers, Sweep};
pub(crate) use scale::Scale;
pub(crate) use tally::Tally;

/// The weight of an edge or a vertex, or a sum of them.
pub(crate) type Weight = i64;

/// No vertex, cluster or part.
pub(crate) const NONE: u32 = u32::MAX;

/// An undirected graph without loops. Edges weigh at least 1, and the lists are in no particular order.
#[derive(Clone)]
pub(crate) struct Net<'a> {
    offsets: Cow<'a, [usize]>,
    targets: Cow<'a, [u32]>,
    /// Absent if all are 1.
    edge_weights: Option<Vec<Weight>>,
    pub(crate) weights: Vec<Weight>,
}

/// How the weights of a [`Net`] relate to those of the caller's graph.
pub(crate) struct Scales {
    pub(crate) edges: Scale,
    pub(crate) vertices: Scale,
}

impl<'a> Net<'a> {
    /// Borrows the lists of an undirected graph of similarities, and rounds its weights.
    pub(crate) fn of(graph: &'a Graph<'_>, control: &Control) -> Result<(Self, Scales)> {
        debug_assert!(!graph.is_directed() && graph.meaning() != Meaning::Distance);
        Self::admit(graph, control)?;
        let scales =
            Scales { edges: Scale::of(graph.weights()), vertices: Scale::of(graph.vertex_weights()) };
        let round = |weights: &[f64], scale: &Scale, least: Weight| {
            weights.par_iter().with_min_len(1 << 14).map(|&weight| scale.round(weight).max(least)).collect()
        };
        let net = Self {
            offsets: graph.offsets().into(),
            targets: graph.targets().into(),
            edge_weights: graph.weights().map(|weights| round(weights, &scales.edges, 1)),
            weights: match graph.vertex_weights() {
                Some(weights) => round(weights, &scales.vertices, 0),
                None => vec![1; graph.len()],
            },
        };
        Ok((net, scales))
    }

    /// A copy of an undirected graph's lists in which an edge weighs `weigh(vertex, neighbor, weight)`, which
    /// must be the same from both ends, and a vertex weighs 1.
    #[cfg(feature = "rows")]
    pub(crate) fn reweighed(
        graph: &Graph<'_>,
        weigh: impl Fn(usize, usize, f64) -> f64 + Sync,
        control: &Control,
    ) -> Result<(Net<'static>, Scale)> {
        const CHUNK: usize = 1 << 14;
        Self::admit(graph, control)?;
        let (offsets, targets) = (graph.offsets(), graph.targets());
        let mut weights = vec![0.0; targets.len()];
        weights.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, weights)| {
            let mut vertex = offsets.partition_point(|&start| start <= chunk * CHUNK) - 1;
            for (at, weight) in (chunk * CHUNK..).zip(weights) {
                while offsets[vertex + 1] <= at {
                    vertex += 1;
                }
                *weight = weigh(vertex, targets[at] as usize, graph.weights().map_or(1.0, |given| given[at]));
            }
        });
        let scale = Scale::of(Some(&weights));
        let net = Net {
            offsets: offsets.to_vec().into(),
            targets: targets.to_vec().into(),
            edge_weights: Some(weights.into_iter().map(|weight| scale.round(weight).max(1)).collect()),
            weights: vec![1; graph.len()],
        };
        Ok((net, scale))
    }

    fn admit(graph: &Graph<'_>, control: &Control) -> Result<()> {
        let bytes = 16 * graph.targets().len() as u64 + 64 * graph.len() as u64;
        control.afford(bytes, "coarsening the graph", "use fewer neighbours or a sparser graph")?;
        if graph.weights().is_some_and(|weights| weights.iter().any(|&weight| weight < 0.0))
            && let Some(edge) = graph.edges().find(|edge| edge.weight < 0.0)
        {
            let problem = "their similarity is negative; drop such edges, or shift the weights".into();
            return Err(Error::Pair { first: edge.source as usize, second: edge.target as usize, problem });
        }
        Ok(())
    }

    /// The number of vertices.
    pub(crate) fn len(&self) -> usize {
        self.weights.len()
    }

    /// The length of all lists: twice the number of edges.
    pub(crate) fn entries(&self) -> usize {
        self.targets.len()
    }

    pub(crate) fn total_weight(&self) -> Weight {
        self.weights.iter().sum()
    }

    #[inline]
    pub(crate) fn neighbors(&self, vertex: u32) -> &[u32] {
        &self.targets[self.offsets[vertex as usize]..self.offsets[vertex as usize + 1]]
    }

    #[inline]
    pub(crate) fn degree(&self, vertex: u32) -> usize {
        self.offsets[vertex as usize + 1] - self.offsets[vertex as usize]
    }

    /// The weight of all of a vertex's edges.
    #[inline]
    pub(crate) fn strength(&self, vertex: u32) -> Weight {
        let span = self.offsets[vertex as usize]..self.offsets[vertex as usize + 1];
        self.edge_weights.as_ref().map_or(span.len() as Weight, |weights| weights[span].iter().sum())
    }

    /// Calls `visit(neighbor, weight)` for each of a vertex's edges.
    #[inline(always)]
    pub(crate) fn for_edges(&self, vertex: u32, mut visit: impl FnMut(u32, Weight)) {
        let span = self.offsets[vertex as usize]..self.offsets[vertex as usize + 1];
        let weights = self.edge_weights.as_ref().map_or(&[][..], |weights| &weights[span.clone()]);
        for (at, &target) in self.targets[span].iter().enumerate() {
            visit(target, weights.get(at).copied().unwrap_or(1));
        }
    }

    /// Reads both ends of each vertex's list. The cache misses of this short loop overlap, which those of the
    /// branchy loop that follows it would not.
    #[inline]
    pub(crate) fn warm(&self, vertices: &[u32]) {
        let mut seen = 0;
        for &vertex in vertices {
            let (start, end) = (self.offsets[vertex as usize], self.offsets[vertex as usize + 1]);
            for at in [start, end.wrapping_sub(1)] {
                seen ^= self.targets.get(at).copied().unwrap_or(0);
            }
        }
        black_box(seen);
    }

    /// All vertices, in parallel.
    pub(crate) fn par_vertices(&self) -> impl IndexedParallelIterator<Item = u32> + use<> {
        (0..self.len() as u32).into_par_iter().with_min_len(4096)
    }

    /// The weight of the edges whose ends have different labels.
    pub(crate) fn cut(&self, labels: &[u32]) -> Weight {
        let leaving = |vertex: u32| {
            let (own, mut sum) = (labels[vertex as usize], 0);
            self.for_edges(vertex, |other, weight| {
                sum += weight * Weight::from(labels[other as usize] != own)
            });
            sum
        };
        self.par_vertices().map(leaving).sum::<Weight>() / 2
    }

    /// The weight of the vertices under each of `count` labels.
    pub(crate) fn loads(&self, labels: &[u32], count: usize) -> Vec<Weight> {
        let mut loads = vec![0; count];
        labels.iter().zip(&self.weights).for_each(|(&label, weight)| loads[label as usize] += weight);
        loads
    }
}

/// Gives each vertex the value of the coarse vertex that `map` sends it to.
pub(crate) fn project<T: Copy + Send + Sync>(map: &[u32], coarse: &[T]) -> Vec<T> {
    map.par_iter().with_min_len(1 << 14).map(|&vertex| coarse[vertex as usize]).collect()
}

/// Gives each of `count` coarse vertices the label that its members share.
pub(crate) fn restrict(map: &[u32], count: usize, labels: &[u32]) -> Vec<u32> {
    let mut coarse = vec![0; count];
    map.iter().zip(labels).for_each(|(&vertex, &label)| coarse[vertex as usize] = label);
    coarse
}

/// The labels of a graph from those of its [halves](Net::halves), with `offset` added to the second's.
pub(crate) fn interleave(sides: &[u32], low: Vec<u32>, high: Vec<u32>, offset: u32) -> Vec<u32> {
    let mut halves = [low.into_iter(), high.into_iter()];
    sides.iter().filter_map(|&side| Some(side * offset + halves[side as usize].next()?)).collect()
}

/// Pseudo-random bits that depend only on a seed and a key, so that threads need no generator in common.
#[inline]
pub(crate) fn scramble(seed: u64, key: u32) -> u32 {
    let mixed = (seed ^ u64::from(key)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xd1b5_4a32_d192_ed03) >> 32) as u32
}
