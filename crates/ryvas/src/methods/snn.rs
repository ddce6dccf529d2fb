use ryvas_core::Result;
use ryvas_density::{self as density, snn};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::dbscan::record_roles;
use super::{Advice, Procedure, Traits, set};
use crate::job::Job;
use crate::model::Rule;
use crate::{Outcome, Values};

/// Shared-nearest-neighbour clustering. Gives labels and the arrays `role`, `density` and `scaled_density`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Snn {
    /// The length of each row's list of neighbours.
    pub neighbors: Option<usize>,
    /// The least SNN similarity of an edge: the neighbours in common, plus 1.
    pub min_shared: Option<usize>,
    /// The least density of a core row: its edges, plus 1.
    pub min_points: Option<usize>,
}

impl Snn {
    fn parameters(&self) -> Result<density::Snn> {
        use density::Snn as P;
        let parameters = set(P::default(), self.neighbors, P::with_neighbors)?;
        set(set(parameters, self.min_shared, P::with_min_shared)?, self.min_points, P::with_min_points)
    }
}

impl Procedure for Snn {
    fn traits(&self) -> Traits {
        let advice = Advice {
            for_more_rows: "lower --min-points or --min-shared",
            for_more_clusters: "raise --min-points or --min-shared, or lower --neighbors",
        };
        Traits { weights: true, approximate: true, advice: Some(advice), ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters().map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        job.fit_lists(&mut self.neighbors, &mut self.min_shared);
        let found = snn(job.proximity_by_rank()?, job.weights(), &self.parameters()?, job.control)?;
        *self = Self {
            neighbors: job.listable(found.neighbors),
            min_shared: Some(found.min_shared),
            min_points: Some(found.min_points),
        };
        outcome.rule = job.extras.model.then(|| Rule::Anchors(found.anchors()));
        let scaled_density = found.scaled_density();
        record_roles(found.roles, outcome);
        outcome.column("density", Values::F64(found.density));
        outcome.column("scaled_density", Values::F64(scaled_density));
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
