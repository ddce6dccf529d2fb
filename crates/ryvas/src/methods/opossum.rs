use ryvas_core::Result;
use ryvas_metrics::Metric;
use ryvas_partition::{self as partition, Balance, Effort, opossum, row_values};
use serde::{Deserialize, Serialize};

use super::{Procedure, Traits, set};
use crate::Outcome;
use crate::job::Job;

/// OPOSSUM: clusters of equal size or value, by partitioning the similarity graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Opossum {
    /// The number of clusters.
    pub k: usize,
    /// What the clusters have equal amounts of: rows, or the sums of their values before scaling.
    #[serde(default)]
    pub balance: Balance,
    /// The edges that each row keeps.
    pub neighbors: Option<usize>,
    /// The fraction by which a cluster may exceed an even share; 0.05 by default.
    pub imbalance: Option<f64>,
    /// How much time to spend on a smaller cut.
    pub effort: Option<Effort>,
}

impl Opossum {
    /// `k` clusters, with defaults for all else.
    pub fn new(k: usize) -> Self {
        Self { k, balance: Balance::Rows, neighbors: None, imbalance: None, effort: None }
    }

    fn parameters(&self, k: usize) -> Result<partition::Opossum> {
        use partition::Opossum as P;
        let parameters = self.effort.into_iter().fold(P::new(k)?.with_balance(self.balance), P::with_effort);
        set(set(parameters, self.neighbors, P::with_neighbors)?, self.imbalance, P::with_imbalance)
    }
}

/// The value of each row in the input's own units, times its weight.
fn original_values(job: &Job<'_>) -> Result<Option<Vec<f64>>> {
    let Some(rows) = job.prepared.original_rows()? else { return Ok(None) };
    let rows = job.input_rows.map_or(rows.view(), |chosen| rows.select(chosen));
    let mut values = row_values(&rows)?;
    values.iter_mut().zip(job.weights().unwrap_or_default()).for_each(|(value, weight)| *value *= weight);
    Ok(Some(values))
}

impl Procedure for Opossum {
    fn traits(&self) -> Traits {
        Traits {
            weights: true,
            approximate: true,
            numeric_metric: Metric::ExtendedJaccard,
            ..Traits::CLUSTERER
        }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters(self.k).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        job.fit_neighbors(&mut self.neighbors);
        let mut parameters = self.parameters(job.clusters(self.k))?.with_seed(job.seed);
        let is_scaled = self.balance == Balance::Values && !job.prepared.steps.is_empty();
        let values = if is_scaled { original_values(job)? } else { None };
        if values.is_some() {
            parameters = parameters.with_balance(Balance::Rows);
        }
        let found =
            opossum(job.proximity_of_ties()?, values.as_deref().or(job.weights()), &parameters, job.control)?;
        if job.graph().is_none() && job.len() > 1 {
            self.neighbors = Some(parameters.neighbors(job.len()).max(1));
        }
        super::partition::record(found, values.as_deref().or(job.weights()), outcome);
        Ok(())
    }
}
