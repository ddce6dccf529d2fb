use ryvas_centroid::{self as centroid, kmedoids};
use ryvas_core::Result;
use ryvas_graph::Anchors;
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Choose, Procedure, Traits, choice, set};
use crate::job::Job;
use crate::model::Rule;
use crate::text::count;
use crate::{Clusters, Outcome};

/// k-medoids. Gives labels and [`Outcome::medoids`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KMedoids {
    /// The number of clusters, or a range of them.
    pub k: Clusters,
    /// How to choose from a range; by default the silhouette.
    pub choose: Option<Choose>,
    /// Whether the loss sums squared distances.
    #[serde(default)]
    pub squared: bool,
    /// Finds the medoids among this many rows.
    pub sample: Option<usize>,
    /// The number of starts, of which the best is kept.
    pub restarts: Option<usize>,
}

impl KMedoids {
    /// `k` clusters, with defaults for all else.
    pub fn new(k: usize) -> Self {
        Self { k: k.into(), choose: None, squared: false, sample: None, restarts: None }
    }

    fn parameters(&self, k: usize) -> Result<centroid::KMedoids> {
        let parameters = centroid::KMedoids::new(k)?.with_squared(self.squared);
        let parameters = set(parameters, self.sample, centroid::KMedoids::with_sample)?;
        set(parameters, self.restarts, centroid::KMedoids::with_restarts)
    }
}

impl Procedure for KMedoids {
    fn traits(&self) -> Traits {
        Traits { weights: true, ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        choice::check(self.k, self.choose)?;
        self.parameters(self.k.most).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        if self.k.exactly().is_none() {
            self.choose.get_or_insert(Choose::Silhouette);
        }
        let (space, weights, seed, quiet) = (job.space()?, job.weights(), job.seed, job.control.silent());
        let fit = |k, control: &_| kmedoids(space, weights, &self.parameters(k)?.with_seed(seed), control);
        let choose = self.choose.unwrap_or(Choose::Silhouette);
        let k = choice::number_of_clusters(self.k, choose, job, outcome, &|k| Ok(fit(k, &quiet)?.labels))?;
        let found = fit(k, job.control)?;
        if found.labels.clusters() < k {
            let clusters = count(found.labels.clusters(), "cluster");
            outcome.notice(format!(
                "there are too few distinct rows for k = {k}, so the result has only {clusters}"
            ));
        }
        outcome.fact("loss", found.loss);
        let is_medoid =
            |row: usize| found.labels.cluster_of(row).is_some_and(|at| found.medoids[at] as usize == row);
        let medoids = || Anchors::new(&found.labels, |row| is_medoid(row).then_some(f64::MAX));
        outcome.rule = job.extras.model.then(|| Rule::Anchors(medoids()));
        outcome.medoids = Some(found.medoids);
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
