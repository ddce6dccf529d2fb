use ryvas_core::Result;
use ryvas_density::{self as density, Select, hdbscan};
use ryvas_io::Tree;
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Advice, Procedure, Traits, set};
use crate::job::Job;
use crate::model::Rule;
use crate::{Outcome, Values};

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
}

impl Hdbscan {
    fn parameters(&self) -> Result<density::Hdbscan> {
        let parameters = set(
            density::Hdbscan::default().with_select(self.select),
            self.min_size,
            density::Hdbscan::with_min_size,
        )?;
        set(parameters, self.min_points, density::Hdbscan::with_min_points)
    }
}

impl Procedure for Hdbscan {
    fn traits(&self) -> Traits {
        let advice = Advice {
            for_more_rows: "lower --min-size or --min-points",
            for_more_clusters: "lower --min-size, or try --select leaf",
        };
        Traits { weights: true, approximate: true, tree: true, advice: Some(advice), ..Traits::CLUSTERER }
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
