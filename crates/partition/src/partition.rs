//! Balanced k-way partitions with a small cut.

use rayon::prelude::*;
use ryvas_core::{Control, DEFAULT_SEED, Graph, Labels, Result, require};

use crate::multilevel::{self, Goal};
use crate::net::{Net, Weight};

/// How much time the partitioner spends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Effort {
    /// One pass down and up the levels.
    #[default]
    Fast,
    /// Many partitions, searched longer and combined in pairs.
    Strong,
}

/// The parameters of [`partition`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", deny_unknown_fields)
)]
pub struct Partitioner {
    k: usize,
    #[cfg_attr(feature = "serde", serde(default = "default_imbalance"))]
    imbalance: f64,
    #[cfg_attr(feature = "serde", serde(default))]
    effort: Effort,
    #[cfg_attr(feature = "serde", serde(default))]
    seed: u64,
}

ryvas_core::checked_serde!(Partitioner);

fn default_imbalance() -> f64 {
    0.03
}

impl Partitioner {
    /// Asks for `k` parts.
    pub fn new(k: usize) -> Result<Self> {
        Self { k, imbalance: default_imbalance(), effort: Effort::Fast, seed: DEFAULT_SEED }.checked()
    }

    /// Lets a part be heavier than an even share by this fraction; 0.03 by default.
    pub fn with_imbalance(self, imbalance: f64) -> Result<Self> {
        Self { imbalance, ..self }.checked()
    }

    /// Trades time for a smaller cut.
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Seeds the search.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The number of parts.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The fraction by which a part may exceed an even share.
    pub fn imbalance(&self) -> f64 {
        self.imbalance
    }

    /// How much time is spent.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    fn checked(self) -> Result<Self> {
        require(self.k > 0, "k", "must be at least 1")?;
        let is_usable = (0.0..f64::INFINITY).contains(&self.imbalance);
        require(is_usable, "imbalance", "must be finite and at least 0; 0.03 allows 3%")?;
        Ok(self)
    }
}

/// The result of [`partition`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Partition {
    /// Each vertex's part. No part is empty, and no vertex is noise.
    pub labels: Labels,
    /// The weight of the edges between parts.
    pub cut: f64,
    /// The heaviest part's weight over an even share, which is rounded up if all weights are whole.
    pub balance: f64,
    /// The heaviest part's weight.
    pub heaviest: f64,
    /// The most that a part may weigh.
    pub limit: f64,
    /// Whether every part is within the limit. Only vertex weights that do not pack can make this false.
    pub is_balanced: bool,
}

/// Divides the vertices into k parts of nearly equal weight, with little edge weight between them.
///
/// A directed graph is made undirected, and distances become similarities by [`Graph::to_similarities`].
pub fn partition(graph: &Graph<'_>, parameters: &Partitioner, control: &Control) -> Result<Partition> {
    partition_above(graph, 0.0, parameters, control)
}

/// As [`partition`], and where the weights allow no part is lighter than the fraction `floor` of an even share.
pub(crate) fn partition_above(
    graph: &Graph<'_>,
    floor: f64,
    parameters: &Partitioner,
    control: &Control,
) -> Result<Partition> {
    let Partitioner { k, imbalance, effort, seed } = *parameters;
    require(k <= graph.len(), "k", &format!("is {k}, but there are only {} to divide", graph.len()))?;
    let undirected = graph.to_undirected();
    let graph = undirected.to_similarities();
    let (net, scales) = Net::of(&graph, control)?;

    let total = net.total_weight();
    let is_whole =
        graph.vertex_weights().is_none_or(|weights| weights.iter().all(|weight| weight.fract() == 0.0));
    let even = scales.vertices.undo(total as f64 / k as f64);
    let share = if is_whole { even.ceil() } else { even };
    let limit = (1.0 + imbalance) * share;
    // Fractions such as 0.1 must not miss the limit by their rounding.
    let reachable = if is_whole { limit.floor() } else { limit * (1.0 + 1e-9) };
    let most = (scales.vertices.apply(reachable) as Weight).min(total);
    let least = if is_whole { (floor * even.floor()).ceil() } else { floor * even * (1.0 - 1e-9) };
    let goal = Goal::even(k, most).with_floor(scales.vertices.apply(least) as Weight);

    let parts = multilevel::partition(&net, &goal, effort, seed, control)?;
    let heaviest = net.loads(&parts, k).into_iter().max().unwrap_or(0);
    let is_balanced = heaviest <= most;
    let heaviest = scales.vertices.undo(heaviest as f64);
    Ok(Partition {
        cut: cut(&graph, &parts),
        labels: Labels::from_groups(parts.into_iter().map(Some)),
        balance: if share > 0.0 { heaviest / share } else { 1.0 },
        heaviest,
        limit,
        is_balanced,
    })
}

/// The cut in the caller's own weights, which rounding has not touched.
fn cut(graph: &Graph<'_>, parts: &[u32]) -> f64 {
    const CHUNK: usize = 4096;
    let of_chunk = |(chunk, own): (usize, &[u32])| {
        let mut sum = 0.0;
        for (vertex, &part) in (chunk * CHUNK..).zip(own) {
            let leaving = graph.edges_of(vertex).filter(|&(other, _)| parts[other as usize] > part);
            leaving.for_each(|(_, weight)| sum += weight);
        }
        sum
    };
    parts.par_chunks(CHUNK).enumerate().map(of_chunk).collect::<Vec<f64>>().iter().sum()
}
