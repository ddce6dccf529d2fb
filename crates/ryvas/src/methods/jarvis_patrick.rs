use ryvas_core::Result;
use ryvas_density::{self as density, jarvis_patrick};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Advice, Procedure, Traits, set};
use crate::Outcome;
use crate::job::Job;
use crate::model::Rule;

/// Jarvis-Patrick clustering.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JarvisPatrick {
    /// The length of each row's list of neighbours.
    pub neighbors: Option<usize>,
    /// The least SNN similarity of a link: the neighbours in common, plus 1.
    pub min_shared: Option<usize>,
    /// Smaller clusters become noise; 2 by default.
    pub min_size: Option<usize>,
}

impl JarvisPatrick {
    fn parameters(&self) -> Result<density::JarvisPatrick> {
        use density::JarvisPatrick as P;
        let parameters = set(P::default(), self.neighbors, P::with_neighbors)?;
        set(set(parameters, self.min_shared, P::with_min_shared)?, self.min_size, P::with_min_size)
    }
}

impl Procedure for JarvisPatrick {
    fn traits(&self) -> Traits {
        let advice = Advice {
            for_more_rows: "lower --min-shared or raise --neighbors",
            for_more_clusters: "raise --min-shared or lower --neighbors",
        };
        Traits { weights: true, approximate: true, advice: Some(advice), ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters().map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        job.fit_lists(&mut self.neighbors, &mut self.min_shared);
        let found =
            jarvis_patrick(job.proximity_by_rank()?, job.weights(), &self.parameters()?, job.control)?;
        (self.neighbors, self.min_shared) = (job.listable(found.neighbors), Some(found.min_shared));
        outcome.rule = job.extras.model.then(|| Rule::Anchors(found.anchors()));
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
