use ryvas_core::Result;
use ryvas_graph::Weighting;
use ryvas_metrics::Metric;
use ryvas_partition::{self as partition, Objective, leiden, leiden_rows};
use serde::{Deserialize, Serialize};

use super::{Advice, Procedure, Traits, set};
use crate::Outcome;
use crate::job::Job;

/// Leiden communities of a graph, or of the neighbour graph of rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Leiden {
    /// Greater values give more and smaller communities.
    pub resolution: Option<f64>,
    /// What to maximise; modularity by default.
    pub objective: Option<Objective>,
    /// The neighbours of each row in the graph that is built from rows.
    pub neighbors: Option<usize>,
    /// How the shared-neighbour graph that is built from rows weighs its edges.
    pub weighting: Option<Weighting>,
    /// The number of passes over the graph.
    pub iterations: Option<usize>,
}

impl Leiden {
    fn parameters(&self) -> Result<partition::Leiden> {
        use partition::Leiden as P;
        let parameters = self.objective.into_iter().fold(P::default(), P::with_objective);
        let parameters = set(parameters, self.resolution, P::with_resolution)?;
        let parameters = set(parameters, self.iterations, P::with_iterations)?;
        let parameters = self.weighting.into_iter().fold(parameters, P::with_weighting);
        set(parameters, self.neighbors, P::with_neighbors)
    }
}

impl Procedure for Leiden {
    fn traits(&self) -> Traits {
        let advice =
            Advice { for_more_rows: "the graph has no edges", for_more_clusters: "raise --resolution" };
        Traits { approximate: true, advice: Some(advice), ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters().map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        job.fit_neighbors(&mut self.neighbors);
        if job.graph().is_none() && job.len() > 1 {
            self.neighbors.get_or_insert(partition::Leiden::default().neighbors().min(job.len() - 1));
        }
        let parameters = self.parameters()?.with_seed(job.seed);
        let found = match job.graph() {
            Some(graph) if self.neighbors.is_none() && self.weighting.is_none() => {
                leiden(graph, &parameters, job.control)?
            }
            _ => leiden_rows(job.proximity_of_ties()?, &parameters, job.control)?,
        };
        self.resolution = Some(found.resolution);
        outcome.fact("modularity", found.modularity);
        if parameters.objective() == Objective::Cpm {
            outcome.fact("quality", found.quality);
        }
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
