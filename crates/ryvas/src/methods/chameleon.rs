use ryvas_core::Result;
use ryvas_io::Tree;
use ryvas_metrics::Metric;
use ryvas_partition::{self as partition, Score, chameleon};
use serde::{Deserialize, Serialize};

use super::{Advice, Procedure, Traits, set};
use crate::Outcome;
use crate::job::Job;
use crate::text::count;

/// Chameleon. Gives labels, and [`Outcome::tree`] over its parts. See [`ryvas_partition::Chameleon`] for the
/// defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Chameleon {
    /// The number of clusters, unless it is to be found.
    pub k: Option<usize>,
    /// The neighbours of each row.
    pub neighbors: Option<usize>,
    /// The most rows in a part.
    pub part_size: Option<usize>,
    /// The power of closeness in the score.
    pub alpha: Option<f64>,
    /// How a pair of clusters is scored.
    pub score: Option<Score>,
    /// Merges in rounds the pairs of at least this relative interconnectivity.
    pub min_interconnectivity: Option<f64>,
    /// Merges in rounds the pairs of at least this relative closeness.
    pub min_closeness: Option<f64>,
}

impl Chameleon {
    fn parameters(&self, k: Option<usize>) -> Result<partition::Chameleon> {
        use partition::Chameleon as P;
        let parameters = set(set(P::default(), k, P::with_k)?, self.neighbors, P::with_neighbors)?;
        let parameters = set(set(parameters, self.part_size, P::with_part_size)?, self.alpha, P::with_alpha)?;
        let parameters = set(parameters, self.min_interconnectivity, P::with_min_interconnectivity)?;
        set(set(parameters, self.min_closeness, P::with_min_closeness)?, self.score, P::with_score)
    }
}

impl Procedure for Chameleon {
    fn traits(&self) -> Traits {
        let advice = Advice {
            for_more_rows: "the graph has no edges",
            for_more_clusters: "give -k, or lower --neighbors",
        };
        Traits {
            approximate: true,
            tree: true,
            advice: self.k.is_none().then_some(advice),
            ..Traits::CLUSTERER
        }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters(self.k).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        job.fit_neighbors(&mut self.neighbors);
        let k = self.k.map(|k| job.clusters(k));
        let found =
            chameleon(job.proximity_of_ties()?, &self.parameters(k)?.with_seed(job.seed), job.control)?;
        if job.graph().is_none() && job.len() > 1 {
            self.neighbors = Some(found.neighbors.max(1));
        }
        self.part_size = Some(found.part_size);
        if let Some(k) = k.filter(|&k| k != found.labels.clusters()) {
            outcome.notice(format!(
                "the graph and its parts allow {}, not k = {k}",
                count(found.labels.clusters(), "cluster")
            ));
        }
        outcome.fact("parts", found.parts.clusters());
        outcome.tree =
            found.tree.map(|tree| Tree { leaf_of_row: Some(found.parts.into()), ..Tree::new(tree) });
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
