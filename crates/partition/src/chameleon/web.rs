//! Chameleon's first step: the similarity graph.

use rayon::prelude::*;
use ryvas_core::{Control, Graph, Meaning, Result};
use ryvas_graph::{Distinct, Proximity, Search, Symmetry};
use ryvas_metrics::Subset;

use super::{Chameleon, Score};
use crate::net::{Net, Weight};

/// The similarity at a gap of two spacings, e^−8. Longer edges get no weaker, or else a few far rows would be the
/// most distinct cluster of all.
const FAINTEST: f64 = 3.35e-4;

/// The similarity graph over distinct rows. An edge stands for all the edges between the copies of its ends.
pub(super) struct Web {
    /// A vertex weighs its number of rows, or 0 if it is an isolated vertex of the caller's graph.
    pub(super) net: Net<'static>,
    /// The weight in `net` of the strongest possible edge, such as one between two copies.
    pub(super) unit: f64,
    /// Each vertex's number of rows.
    pub(super) copies: Vec<f64>,
    /// The logarithm of each vertex's spacing, which falls as the density rises.
    pub(super) sparsities: Vec<f64>,
    pub(super) neighbors: usize,
}

impl Web {
    pub(super) fn of_rows(
        search: Search<'_>,
        distinct: &Distinct,
        parameters: &Chameleon,
        control: &Control,
    ) -> Result<Self> {
        let firsts = Subset::new(search.space(), distinct.firsts());
        let mut neighbors = parameters.neighbors_for(distinct.len());
        // The search refuses a number that was asked for and that the rows cannot give.
        if parameters.given_neighbors().is_none_or(|given| given < search.space().len()) {
            neighbors = neighbors.min(distinct.len() - 1);
        }
        let search = if distinct.has_copies() { search.of(&firsts) } else { search };
        let graph = match neighbors {
            0 => Graph::from_edges(1, &[], None, false)?,
            _ => search.with_distances().knn(neighbors, control)?.to_graph(Symmetry::Union)?,
        };
        Self::new(&graph, distinct.totals(None), neighbors, parameters.score(), control)
    }

    pub(super) fn of_graph(graph: &Graph<'_>, parameters: &Chameleon, control: &Control) -> Result<Self> {
        let thinned = match parameters.given_neighbors() {
            Some(neighbors) => Proximity::from(graph).knn_graph(neighbors, Symmetry::Union, control)?,
            None => graph.to_undirected(),
        };
        let neighbors = parameters.neighbors_for(graph.len());
        let mut web = Self::new(&thinned, vec![1.0; graph.len()], neighbors, parameters.score(), control)?;
        web.net.weights =
            web.net.par_vertices().map(|vertex| Weight::from(web.net.degree(vertex) > 0)).collect();
        Ok(web)
    }

    fn new(
        graph: &Graph<'_>,
        copies: Vec<f64>,
        neighbors: usize,
        score: Score,
        control: &Control,
    ) -> Result<Self> {
        let spacings = spacings(graph, neighbors);
        let is_local =
            graph.meaning() == Meaning::Distance && graph.weights().is_some() && score == Score::Adaptive;
        let graph = if is_local { graph.view() } else { graph.to_similarities() };
        let strongest = match graph.weights() {
            Some(weights) if !is_local => {
                weights.iter().fold(f64::MIN_POSITIVE, |top, &weight| top.max(weight))
            }
            _ => 1.0,
        };
        let weigh = |vertex: usize, other: usize, weight: f64| {
            let edges = copies[vertex] * copies[other];
            if !is_local {
                return edges * (weight / strongest);
            }
            // Measured against the spacing at both ends, a gap counts alike at any density.
            let squared_gap = (weight / spacings[vertex]) * (weight / spacings[other]);
            (edges * (-2.0 * squared_gap).exp()).max(FAINTEST)
        };
        let (mut net, scale) = Net::reweighed(&graph, weigh, control)?;
        net.weights = copies.iter().map(|&rows| rows as Weight).collect();
        let sparsities = spacings.iter().map(|spacing| spacing.ln()).collect();
        Ok(Self { net, unit: scale.apply(1.0), copies, sparsities, neighbors })
    }

    /// The number of edges among a vertex's own copies.
    pub(super) fn loops(&self, vertex: u32) -> f64 {
        let copies = self.copies[vertex as usize];
        copies * (copies - 1.0) / 2.0
    }

    /// Calls `visit(neighbor, similarity, number)` with the sum and the number of the edges to each neighbour.
    pub(super) fn for_edges(&self, vertex: u32, mut visit: impl FnMut(u32, f64, f64)) {
        self.net.for_edges(vertex, |other, weight| {
            visit(
                other,
                weight as f64 / self.unit,
                self.copies[vertex as usize] * self.copies[other as usize],
            );
        });
    }
}

/// Each vertex's mean distance to its nearest `neighbors`, or 1 over its mean similarity to them.
fn spacings(graph: &Graph<'_>, neighbors: usize) -> Vec<f64> {
    let is_distance = graph.meaning() == Meaning::Distance;
    let spacing = |weights: &mut Vec<f64>, vertex: usize| {
        weights.clear();
        weights.extend(graph.edges_of(vertex).map(|(_, weight)| weight));
        if weights.len() > neighbors {
            weights.select_nth_unstable_by(neighbors, |a, b| {
                if is_distance { a.total_cmp(b) } else { b.total_cmp(a) }
            });
            weights.truncate(neighbors);
        }
        let mean: f64 = weights.iter().map(|weight| weight / weights.len() as f64).sum();
        (if is_distance { mean } else { 1.0 / mean }).clamp(0.0, f64::MAX)
    };
    let mut spacings: Vec<f64> =
        (0..graph.len()).into_par_iter().with_min_len(1024).map_init(Vec::new, spacing).collect();
    // Rows that differ may still be at distance 0, as under cosine. They count as the densest of the others.
    let least = spacings
        .iter()
        .filter(|&&spacing| spacing > 0.0)
        .fold(f64::MAX, |least, &spacing| least.min(spacing));
    spacings.iter_mut().for_each(|spacing| *spacing = spacing.max(least));
    spacings
}
