use ryvas_centroid::{self as centroid, Covariance, gmm};
use ryvas_core::{Result, require};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Procedure, Takes, Traits, set};
use crate::job::Job;
use crate::model::Rule;
use crate::text::count;
use crate::{Outcome, Values};

/// A Gaussian mixture. Gives labels and the array `strength`. See [`ryvas_centroid::Gmm`] for the defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gmm {
    /// The number of components.
    pub k: usize,
    /// The shapes that they may take.
    pub covariance: Option<Covariance>,
    /// The number of starts, of which the likeliest is kept.
    pub restarts: Option<usize>,
    /// The most rounds.
    pub max_rounds: Option<usize>,
    /// Ends once a round raises a row's mean log density by no more than this.
    pub tolerance: Option<f64>,
    /// The share of each column's variance that every component gets on top of its own.
    pub ridge: Option<f64>,
    /// Fits this many random rows, then labels all.
    pub sample: Option<usize>,
}

impl Gmm {
    /// `k` components, with defaults for all else.
    pub fn new(k: usize) -> Self {
        Self {
            k,
            covariance: None,
            restarts: None,
            max_rounds: None,
            tolerance: None,
            ridge: None,
            sample: None,
        }
    }

    fn parameters(&self, k: usize) -> Result<centroid::Gmm> {
        use centroid::Gmm as P;
        let parameters = self.covariance.into_iter().fold(P::new(k)?, P::with_covariance);
        let parameters = self.max_rounds.into_iter().fold(parameters, P::with_max_rounds);
        let parameters = set(set(parameters, self.restarts, P::with_restarts)?, self.ridge, P::with_ridge)?;
        set(set(parameters, self.tolerance, P::with_tolerance)?, self.sample, P::with_sample)
    }
}

impl Procedure for Gmm {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Numbers, weights: true, needs_metric: false, ..Traits::CLUSTERER }
    }

    fn check(&self, metric: Option<Metric>) -> Result<()> {
        let problem = "does not apply to gmm, which fits its own; for cosine, use --scale unit";
        require(matches!(metric, None | Some(Metric::Euclidean)), "metric", problem)?;
        self.parameters(self.k).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let k = job.clusters(self.k);
        let found = gmm(job.rows()?.0, job.weights(), &self.parameters(k)?.with_seed(job.seed), job.control)?;
        if found.labels.clusters() < k {
            outcome.notice(format!(
                "the {k} components give only {}",
                count(found.labels.clusters(), "cluster")
            ));
        }
        outcome.fact("log_likelihood", found.log_likelihood);
        outcome.fact("bic", found.bic);
        outcome.fact("rounds", found.rounds);
        outcome.fact("converged", found.converged);
        outcome.column("strength", Values::F64(found.strength));
        outcome.labels = Some(found.labels);
        outcome.mixture = Some(found.mixture.clone());
        outcome.rule = Some(Rule::Mixture(found.mixture));
        Ok(())
    }
}
