use std::ops::Range;

use rayon::prelude::*;

use crate::error::check_row_count;
use crate::{Buffer, Error, Result, check_weights};

mod build;
mod weights;

/// What the weights of a graph, or the values of a matrix, are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Meaning {
    /// Smaller is closer.
    Distance,
    /// Greater is closer.
    Similarity,
    /// Similarities that count shared neighbours, which SNN methods take as they are.
    SharedNeighbors,
}

/// An edge, or a pair of rows and their distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Edge {
    /// One end.
    pub source: u32,
    /// The other end.
    pub target: u32,
    /// The distance or similarity.
    pub weight: f64,
}

/// A graph as adjacency lists in one array. An undirected graph lists each edge at both ends.
///
/// Each list rises strictly and leaves out the vertex itself. An absent edge is not a weight of 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Graph<'a> {
    offsets: Buffer<'a, usize>,
    targets: Buffer<'a, u32>,
    weights: Option<Buffer<'a, f64>>,
    vertex_weights: Option<Buffer<'a, f64>>,
    meaning: Meaning,
    is_directed: bool,
}

crate::checked_serde!(Graph<'_>);

impl<'a> Graph<'a> {
    /// An undirected graph in which vertex `v` has the `targets` at `offsets[v]..offsets[v + 1]`.
    ///
    /// `weights` holds one value for each target and what they mean. Without it every edge has similarity 1.
    pub fn undirected(
        offsets: impl Into<Buffer<'a, usize>>,
        targets: impl Into<Buffer<'a, u32>>,
        weights: Option<(Buffer<'a, f64>, Meaning)>,
    ) -> Result<Self> {
        Self::unchecked(offsets.into(), targets.into(), weights, false).checked()
    }

    /// As [`Graph::undirected`], but an edge need not be listed at its other end.
    pub fn directed(
        offsets: impl Into<Buffer<'a, usize>>,
        targets: impl Into<Buffer<'a, u32>>,
        weights: Option<(Buffer<'a, f64>, Meaning)>,
    ) -> Result<Self> {
        Self::unchecked(offsets.into(), targets.into(), weights, true).checked()
    }

    fn unchecked(
        offsets: Buffer<'a, usize>,
        targets: Buffer<'a, u32>,
        weights: Option<(Buffer<'a, f64>, Meaning)>,
        is_directed: bool,
    ) -> Self {
        let (weights, meaning) = weights.unzip();
        let meaning = meaning.unwrap_or(Meaning::Similarity);
        Self { offsets, targets, weights, vertex_weights: None, meaning, is_directed }
    }

    /// Weighs the vertices.
    pub fn with_vertex_weights(self, weights: impl Into<Buffer<'a, f64>>) -> Result<Self> {
        let graph = Self { vertex_weights: Some(weights.into()), ..self };
        check_weights(graph.vertex_weights(), graph.len())?;
        Ok(graph)
    }

    fn checked(self) -> Result<Self> {
        let (offsets, entries) = (self.offsets(), self.targets.len());
        let weights_fit = self.weights().is_none_or(|weights| weights.len() == entries);
        if offsets.first() != Some(&0)
            || offsets.last() != Some(&entries)
            || !offsets.is_sorted()
            || !weights_fit
        {
            return Err(Error::input(
                "a graph's offsets must rise from 0 to its number of targets and weights",
            ));
        }
        check_row_count(self.len())?;
        check_weights(self.vertex_weights(), self.len())?;
        let vertices = (0..self.len()).into_par_iter().with_min_len(1024);
        if let Some(error) = vertices.clone().find_map_first(|vertex| self.check_list(vertex).err()) {
            return Err(error);
        }
        if self.is_directed
            || vertices.clone().map(|vertex| self.imbalance(vertex)).reduce(|| 0, u64::wrapping_add) == 0
        {
            return Ok(self);
        }
        let one_way = vertices.find_map_first(|vertex| {
            let (other, _) = self
                .edges_of(vertex)
                .find(|&(to, weight)| self.weight(to as usize, vertex) != Some(weight))?;
            let problem = "their edge is missing at one end, or has another weight there".into();
            Some(Error::Pair { first: vertex, second: other as usize, problem })
        });
        one_way.map_or(Ok(self), Err)
    }

    fn check_list(&self, vertex: usize) -> Result<()> {
        let mut next_allowed = 0;
        for (target, weight) in self.edges_of(vertex) {
            let problem = if target as usize >= self.len() {
                "their edge leads past the last vertex"
            } else if target as usize == vertex {
                "a vertex may not be its own neighbour"
            } else if target < next_allowed {
                "their edge is repeated or out of order"
            } else if !weight.is_finite() {
                "the weight of their edge is missing or not finite"
            } else if weight < 0.0 && self.meaning == Meaning::Distance {
                "their distance is negative"
            } else {
                next_allowed = target + 1;
                continue;
            };
            return Err(Error::Pair { first: vertex, second: target as usize, problem: problem.into() });
        }
        Ok(())
    }

    /// A hash of the vertex's edges that cancels over a symmetric graph, sparing a look-up for each edge.
    fn imbalance(&self, vertex: usize) -> u64 {
        let vertex = vertex as u64;
        self.edges_of(vertex as usize).fold(0, |sum: u64, (target, weight)| {
            let target = u64::from(target);
            let ends = (vertex.min(target) << 32 | vertex.max(target)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let product = u128::from(ends) * u128::from((weight + 0.0).to_bits() ^ 0xd1b5_4a32_d192_ed03);
            let hash = (product >> 64) as u64 ^ product as u64;
            if vertex < target { sum.wrapping_add(hash) } else { sum.wrapping_sub(hash) }
        })
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of edges, an undirected one counted once.
    pub fn edge_count(&self) -> usize {
        if self.is_directed { self.targets.len() } else { self.targets.len() / 2 }
    }

    /// Whether an edge may be listed at one end only.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// What the weights are.
    pub fn meaning(&self) -> Meaning {
        self.meaning
    }

    /// Where each vertex's list starts, and where the last one ends.
    #[inline]
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// All lists, one after another.
    #[inline]
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    /// The weight that goes with each target, unless all are 1.
    #[inline]
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Each vertex's weight, unless all are 1.
    pub fn vertex_weights(&self) -> Option<&[f64]> {
        self.vertex_weights.as_deref()
    }

    /// The positions of a vertex's edges in [`Graph::targets`] and [`Graph::weights`].
    #[inline]
    pub fn span(&self, vertex: usize) -> Range<usize> {
        self.offsets[vertex]..self.offsets[vertex + 1]
    }

    /// A vertex's neighbours, in rising order.
    #[inline]
    pub fn neighbors(&self, vertex: usize) -> &[u32] {
        &self.targets[self.span(vertex)]
    }

    /// A vertex's neighbours, each with the weight of its edge.
    #[inline]
    pub fn edges_of(&self, vertex: usize) -> impl ExactSizeIterator<Item = (u32, f64)> + Clone + '_ {
        let weights = self.weights().map(|weights| &weights[self.span(vertex)]);
        let weight = move |at: usize| weights.map_or(1.0, |weights| weights[at]);
        self.neighbors(vertex).iter().enumerate().map(move |(at, &target)| (target, weight(at)))
    }

    /// Every edge in order, an undirected one once, from its lower end.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        (0..self.len() as u32).flat_map(move |source| {
            let edges =
                self.edges_of(source as usize).map(move |(target, weight)| Edge { source, target, weight });
            edges.filter(|edge| self.is_directed || edge.source < edge.target)
        })
    }

    /// The weight of the edge from `source` to `target`, if there is one.
    pub fn weight(&self, source: usize, target: usize) -> Option<f64> {
        let at = self.neighbors(source).binary_search(&(target as u32)).ok()?;
        Some(self.weights().map_or(1.0, |weights| weights[self.offsets[source] + at]))
    }

    /// Borrows the graph.
    pub fn view(&self) -> Graph<'_> {
        Graph {
            offsets: self.offsets.view(),
            targets: self.targets.view(),
            weights: self.weights.as_ref().map(Buffer::view),
            vertex_weights: self.vertex_weights.as_ref().map(Buffer::view),
            ..*self
        }
    }

    /// The same graph, free of any borrow.
    pub fn into_owned(self) -> Graph<'static> {
        Graph {
            offsets: self.offsets.into_owned(),
            targets: self.targets.into_owned(),
            weights: self.weights.map(Buffer::into_owned),
            vertex_weights: self.vertex_weights.map(Buffer::into_owned),
            meaning: self.meaning,
            is_directed: self.is_directed,
        }
    }
}
