use ryvas_core::Result;
use ryvas_metrics::Metric;
use ryvas_minhash::{MinHash, fingerprints};
use serde::{Deserialize, Serialize};

use super::sets::{DEFAULT_HASHES, check_shingle, with_sets};
use super::{Procedure, Takes, Traits};
use crate::job::Job;
use crate::{Array, Outcome, Values};

/// MinHash fingerprints of text, baskets or sparse rows. Gives the array `hash`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fingerprint {
    /// The length of a fingerprint.
    pub hashes: usize,
    /// The number of words in a shingle of text; 5 by default.
    pub shingle: Option<usize>,
}

impl Default for Fingerprint {
    fn default() -> Self {
        Self { hashes: DEFAULT_HASHES, shingle: None }
    }
}

impl Procedure for Fingerprint {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Sets, needs_metric: false, ..Traits::TOOL }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        MinHash::new(self.hashes).and(check_shingle(self.shingle))
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let minhash = MinHash::new(self.hashes)?.with_seed(job.seed);
        let found = with_sets(job, &mut self.shingle, |sets| fingerprints(sets, &minhash, job.control))?;
        outcome.arrays.push(Array {
            name: "hash",
            width: self.hashes,
            values: Values::U32(found.into_values()),
        });
        Ok(())
    }
}
