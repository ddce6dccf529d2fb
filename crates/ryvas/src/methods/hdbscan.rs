use ryvas_core::Result;
use ryvas_density::{self as density, Select, hdbscan};
use ryvas_io::Tree;
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Advice, Procedure, Traits, set};
use crate::job::Job;
use crate::model::Rule;
use crate::{Distance, Outcome, Values};

/// HDBSCAN. Gives labels and the arrays `strength` and `outlier_score`; with
/// [`Extras::diagnostics`](crate::Extras::diagnostics), also the single-linkage tree of mutual reachability.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hdbscan {
    /// The least size of a cluster.
    pub min_size: Option<usize>,
    /// The rows, itself included, whose distance measures a row's density; by default a given `min_size`.
    pub min_points: Option<usize>,
    /// Which clusters of the hierarchy to report.
    pub select: Select,
    /// The distance below which clusters do not part.
    pub eps: Option<Distance>,
    /// The most rows in a cluster that is selected by mass.
    pub max_size: Option<usize>,
    /// Whether the whole input may be one cluster.
    pub allow_single: bool,
}

impl Hdbscan {
    fn parameters(&self) -> Result<density::Hdbscan> {
        use density::Hdbscan as P;
        let parameters = P::default().with_select(self.select).with_allow_single(self.allow_single);
        let parameters = set(parameters, self.eps.map(|eps| eps.value), P::with_eps)?;
        let parameters = set(parameters, self.min_size, P::with_min_size)?;
        set(set(parameters, self.max_size, P::with_max_size)?, self.min_points, P::with_min_points)
    }
}

impl Procedure for Hdbscan {
    fn traits(&self) -> Traits {
        let advice = Advice {
            for_more_rows: "lower --min-size or --min-points",
            for_more_clusters: "lower --min-size, or try --select leaf",
        };
        let (metric, advice) = (Distance::implied_metric(self.eps), Some(advice));
        Traits { weights: true, approximate: true, tree: true, metric, advice, ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters().map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let found = hdbscan(job.proximity()?, job.weights(), &self.parameters()?, job.control)?;
        (self.min_size, self.min_points) = (Some(found.min_size), Some(found.min_points));
        outcome.rule = job.extras.model.then(|| Rule::Anchors(found.anchors()));
        outcome.tree =
            job.extras.diagnostics.then(|| found.tree.to_dendrogram().map(Tree::new)).transpose()?;
        outcome.column("strength", Values::F64(found.strength));
        outcome.column("outlier_score", Values::F64(found.outlier_score));
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
