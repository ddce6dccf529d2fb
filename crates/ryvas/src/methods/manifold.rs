use ryvas_core::Result;
use ryvas_metrics::Metric;
use ryvas_partition::manifold::{self as layout, ManifoldClusters, manifold};
use serde::{Deserialize, Serialize};

use super::sample::{self, Follow};
use super::{Procedure, Traits, set};
use crate::job::Job;
use crate::{Curve, Outcome};

/// Clusters in a neighbour-preserving layout of rows or of a graph. Gives labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifold {
    /// The number of clusters; by default the one that scores best.
    pub k: Option<usize>,
    /// The neighbours of each row in the graph that is laid out.
    pub neighbors: Option<usize>,
    /// What the rows hold, by which the borders are redrawn at the end; by default the neighbours redraw them.
    pub content: Option<Content>,
    /// Clusters this many random rows, then gives each other row the commonest cluster among its nearest five, or
    /// among embeddings the cluster of the closest direction.
    pub sample: Option<usize>,
}

/// What rows hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    /// Dense rows whose directions carry meaning.
    Embeddings,
    /// Text, or sparse counts of terms.
    Terms,
}

impl Manifold {
    fn parameters(&self, k: Option<usize>) -> Result<layout::Manifold> {
        set(
            set(layout::Manifold::default(), k, layout::Manifold::with_k)?,
            self.neighbors,
            layout::Manifold::with_neighbors,
        )
    }

    /// Clusters all the rows of a job.
    pub(crate) fn find(&self, job: &Job<'_>) -> Result<ManifoldClusters> {
        let parameters = self.parameters(self.k.map(|k| job.clusters(k)))?.with_seed(job.seed);
        let counts;
        let content = match self.content {
            None => layout::Content::Unknown,
            Some(Content::Embeddings) => layout::Content::Embeddings(job.rows()?.0),
            Some(Content::Terms) => {
                let all = job.prepared.original_rows()?.ok_or_else(|| job.unsuited("counts of terms"))?;
                counts = job.input_rows.map(|rows| all.select(rows)).unwrap_or(all);
                layout::Content::Terms(&counts)
            }
        };
        manifold(job.proximity_of_ties()?, content, &parameters, job.control)
    }
}

impl Procedure for Manifold {
    fn traits(&self) -> Traits {
        Traits { approximate: true, ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters(self.k)?;
        sample::check(self.sample, self.k)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let has_directions = self.content == Some(Content::Embeddings) && job.rows()?.1 == Metric::Cosine;
        let follow = if has_directions { Follow::Directions } else { Follow::Nearest(5) };
        let labels = job.cluster_sample(self.sample, follow, outcome, |job, outcome| {
            let ManifoldClusters { labels, scores } = self.find(job)?;
            let points: Vec<_> = scores.iter().map(|&(k, score)| [k as f64, score]).collect();
            let chosen = points.iter().copied().find(|point| point[0] == labels.clusters() as f64);
            outcome.summary.curve = chosen.map(|chosen| Curve {
                title: "Choosing k by silhouette and modularity".into(),
                axes: ["k".into(), "score".into()],
                points,
                chosen,
            });
            Ok(labels)
        })?;
        sample::settle_k(&mut self.k, &labels, outcome);
        outcome.labels = Some(labels);
        Ok(())
    }
}
