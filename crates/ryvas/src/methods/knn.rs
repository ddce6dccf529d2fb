use ryvas_core::{Result, require};
use ryvas_graph::Proximity;
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Procedure, Traits};
use crate::job::Job;
use crate::{Array, NO_ROW, Outcome, Values};

/// Each row's nearest other rows, nearest first. Gives the array `neighbors`, and `distances` if
/// [`Extras::distances`](crate::Extras::distances) asks for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    /// How many; by default 15, or as many as there are.
    pub neighbors: Option<usize>,
}

pub(super) fn check_neighbors(neighbors: Option<usize>) -> Result<()> {
    require(neighbors != Some(0), "neighbors", "must be at least 1")
}

/// The number of neighbours to find, filled in if it was left open.
pub(super) fn neighbor_count(neighbors: &mut Option<usize>, job: &Job<'_>) -> usize {
    job.neighbor_count(*neighbors.get_or_insert((job.len() - 1).clamp(1, 15)))
}

impl Procedure for Knn {
    fn traits(&self) -> Traits {
        Traits { approximate: true, ..Traits::TOOL }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        check_neighbors(self.neighbors)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let width = neighbor_count(&mut self.neighbors, job);
        let proximity = match job.proximity()? {
            Proximity::Space(search) if !job.extras.distances => search.without_distances().into(),
            other => other,
        };
        let (rows, distances) = match job.is_lone_row() {
            true => (vec![NO_ROW], vec![f64::NAN]),
            false => proximity.knn(width, job.control)?.into_parts(),
        };
        outcome.arrays.push(Array { name: "neighbors", width, values: Values::Rows(rows) });
        if job.extras.distances {
            outcome.arrays.push(Array { name: "distances", width, values: Values::F64(distances) });
        }
        Ok(())
    }
}
