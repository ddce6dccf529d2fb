use ryvas_core::{Error, Result, require};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Procedure, Traits};
use crate::Outcome;
use crate::job::Job;

/// Chooses the preparation, metric and method from the data. [`Outcome::recipe`] is the choice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    /// The number of clusters, unless that is to be chosen too.
    pub k: Option<usize>,
}

impl Procedure for Cluster {
    fn traits(&self) -> Traits {
        Traits { weights: true, approximate: true, ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        require(self.k != Some(0), "k", "must be at least 1")
    }

    fn run(&mut self, _: &Job<'_>, _: &mut Outcome) -> Result<()> {
        Err(Error::input(
            "cluster chooses another method while it prepares the rows, and does not run itself",
        ))
    }
}
