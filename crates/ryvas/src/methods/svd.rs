use ryvas_core::Result;
use ryvas_linalg::{self as linalg, svd};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Procedure, Takes, Traits, set};
use crate::job::Job;
use crate::{Array, Outcome};

/// Truncated SVD, or PCA if centred. Gives the array `component` and [`Outcome::projection`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Svd {
    /// The number of singular vectors; by default 50, or as many as there are.
    pub rank: Option<usize>,
    /// Whether to subtract each column's mean first.
    pub center: bool,
    /// The greatest residual of a component, as a share of its squared singular value.
    pub tolerance: Option<f64>,
}

impl Svd {
    fn parameters(&self) -> Result<linalg::Svd> {
        let parameters = linalg::Svd::new(self.rank.unwrap_or(1))?.with_center(self.center);
        set(parameters, self.tolerance, linalg::Svd::with_tolerance)
    }
}

impl Procedure for Svd {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Numbers, needs_metric: false, ..Traits::TOOL }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters().map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let (rows, _) = job.rows()?;
        self.rank.get_or_insert(rows.len().min(rows.width()).min(50));
        let found = svd(rows, &self.parameters()?.with_seed(job.seed), job.control)?;
        outcome.fact("singular_values", found.projection.values());
        outcome.fact("explained", found.projection.explained());
        outcome.fact("frobenius_error", found.projection.error());
        outcome.arrays.extend(Array::of_dense("component", found.scores));
        outcome.projection = Some(found.projection);
        Ok(())
    }
}
