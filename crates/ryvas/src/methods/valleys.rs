use ryvas_core::Result;
use ryvas_density::{self as density, ValleyClusters, valleys};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Procedure, Traits, sample};
use crate::job::Job;
use crate::{Curve, Outcome};

/// Clusters of any shape, parted by valleys in the density. Gives labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Valleys {
    /// The number of clusters; by default as many as stand out from chance.
    pub k: Option<usize>,
    /// Clusters this many random rows, then gives each other row the cluster of the nearest of them.
    pub sample: Option<usize>,
}

impl Valleys {
    /// Clusters all the rows of a job.
    pub(crate) fn find(k: Option<usize>, job: &Job<'_>) -> Result<ValleyClusters> {
        let parameters =
            k.map_or(Ok(density::Valleys::default()), |k| density::Valleys::new(job.clusters(k)))?;
        valleys(job.search()?, job.weights(), &parameters, job.control)
    }
}

impl Procedure for Valleys {
    fn traits(&self) -> Traits {
        Traits { weights: true, ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.k.map(density::Valleys::new).transpose()?;
        sample::check(self.sample, self.k)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let labels =
            job.cluster_sample(self.sample, sample::Follow::Nearest(1), outcome, |job, outcome| {
                let ValleyClusters { labels, depths } = Self::find(self.k, job)?;
                let point = |(k, depth): (u32, &f64)| [f64::from(k), depth.log10()];
                let points: Vec<_> = (2..).zip(&depths).take(labels.clusters() + 5).map(point).collect();
                let chosen = labels.clusters().checked_sub(2).and_then(|at| points.get(at).copied());
                outcome.summary.curve = chosen.map(|chosen| {
                    let axes = ["k".into(), "log10 of depth".into()];
                    Curve { title: "The shallowest valley among k clusters".into(), axes, points, chosen }
                });
                Ok(labels)
            })?;
        sample::settle_k(&mut self.k, &labels, outcome);
        outcome.labels = Some(labels);
        Ok(())
    }
}
