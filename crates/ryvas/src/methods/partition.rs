use ryvas_core::Result;
use ryvas_metrics::Metric;
use ryvas_partition::{Effort, Partitioner, partition};
use serde::{Deserialize, Serialize};

use super::{Procedure, Takes, Traits, set};
use crate::Outcome;
use crate::job::Job;
use crate::text::number;

/// Balanced parts of a graph, with little edge weight between them. Row weights weigh the vertices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Partition {
    /// The number of parts.
    pub k: usize,
    /// The fraction by which a part may exceed an even share; 0.03 by default.
    pub imbalance: Option<f64>,
    /// How much time to spend on a smaller cut.
    pub effort: Option<Effort>,
}

impl Partition {
    /// `k` parts, with defaults for all else.
    pub fn new(k: usize) -> Self {
        Self { k, imbalance: None, effort: None }
    }

    fn parameters(&self, k: usize) -> Result<Partitioner> {
        let parameters = set(Partitioner::new(k)?, self.imbalance, Partitioner::with_imbalance)?;
        Ok(self.effort.into_iter().fold(parameters, Partitioner::with_effort))
    }
}

impl Procedure for Partition {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Graph, weights: true, ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters(self.k).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let mut graph = job.graph().ok_or_else(|| job.unsuited("a graph"))?.view();
        if let Some(weights) = job.weights() {
            graph = graph.with_vertex_weights(weights)?;
        }
        let parameters = self.parameters(job.clusters(self.k))?.with_seed(job.seed);
        record(partition(&graph, &parameters, job.control)?, graph.vertex_weights(), outcome);
        Ok(())
    }
}

pub(super) fn record(found: ryvas_partition::Partition, weights: Option<&[f64]>, outcome: &mut Outcome) {
    if !found.is_balanced {
        let (heaviest, limit) = (number(found.heaviest), number(found.limit));
        // One vertex over the limit proves it; otherwise only the search has failed.
        let verdict = match weights.is_some_and(|weights| weights.iter().any(|&weight| weight > found.limit))
        {
            true => "balance is impossible with these weights",
            false => "no balance was found, and it may be impossible with these weights",
        };
        outcome.notice(format!("{verdict}: the heaviest part weighs {heaviest}, and the limit is {limit}"));
    }
    outcome.fact("cut", found.cut);
    outcome.fact("balance", found.balance);
    outcome.labels = Some(found.labels);
}
