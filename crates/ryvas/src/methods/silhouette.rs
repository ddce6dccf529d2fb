use ryvas_core::Result;
use ryvas_eval::silhouette;
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Procedure, Traits};
use crate::job::Job;
use crate::{Outcome, Values};

/// How well each row lies in its cluster, from −1 to 1. Gives the array `silhouette`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Silhouette {
    /// The column or file of labels, unless the [`Input`](crate::Input) holds them. By default its last column of clusters.
    pub labels: Option<String>,
}

impl Procedure for Silhouette {
    fn traits(&self) -> Traits {
        Traits::TOOL
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        Ok(())
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let classes = job.prepared.input.labels_or(self.labels.as_deref())?;
        let (labels, former) = job.share_of(&classes)?;
        let found = silhouette(job.space()?, &labels, job.control)?;
        let mut means: Vec<_> = former.into_iter().zip(found.cluster_means).collect();
        means.sort_by_key(|(class, _)| *class);
        let by_name =
            means.into_iter().map(|(class, mean)| (classes.names.get(class as usize).into(), mean.into()));
        outcome.fact("mean_silhouette", found.mean);
        outcome.fact("cluster_means", serde_json::Map::from_iter(by_name));
        if labels.noise() > 0 {
            outcome
                .notice(format!("the mean leaves out {}", crate::text::count(labels.noise(), "noise row")));
        }
        outcome.column("silhouette", Values::F64(found.values));
        Ok(())
    }

    fn label_columns(&self) -> Vec<&str> {
        self.labels.as_deref().into_iter().collect()
    }
}
