use ryvas_core::Result;
use ryvas_linkage::{self as linkage, rock};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Advice, Procedure, Takes, Traits, set};
use crate::Outcome;
use crate::job::Job;
use crate::text::count;

/// ROCK, for categories and baskets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rock {
    /// The least similarity of neighbours.
    pub theta: f64,
    /// The number of clusters at which merging stops; by default it goes on while there are links.
    pub k: Option<usize>,
    /// Smaller clusters become noise.
    pub min_size: Option<usize>,
    /// Clusters this many rows, and gives each other row to the cluster where it has most neighbours.
    pub sample: Option<usize>,
    /// Whether a row is its own neighbour.
    pub count_self: bool,
}

impl Default for Rock {
    fn default() -> Self {
        Self { theta: 0.5, k: None, min_size: None, sample: None, count_self: false }
    }
}

impl Rock {
    fn parameters(&self, k: usize) -> Result<linkage::Rock> {
        let parameters = linkage::Rock::new(self.theta, k)?.with_count_self(self.count_self);
        let parameters = set(parameters, self.min_size, linkage::Rock::with_min_size)?;
        set(parameters, self.sample, linkage::Rock::with_sample)
    }
}

impl Procedure for Rock {
    fn traits(&self) -> Traits {
        let advice =
            Advice { for_more_rows: "lower --theta or --min-size", for_more_clusters: "raise --theta or -k" };
        Traits { takes: Takes::Categories, advice: Some(advice), ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters(self.k.unwrap_or(1)).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let parameters = self.parameters(job.clusters(self.k.unwrap_or(1)))?.with_seed(job.seed);
        let found = rock(job.space()?, &parameters, job.control)?;
        if let Some(k) = self.k.filter(|_| found.ran_out_of_links) {
            let clusters = count(found.labels.clusters(), "cluster");
            outcome.notice(format!("no links remain between {clusters}, so k = {k} is out of reach; lower --theta to merge further"));
        }
        if let Some(rows) = found.sampled {
            outcome.notice(format!(
                "the result is approximate: {} were clustered, and the others placed",
                count(rows, "sampled row")
            ));
        }
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
