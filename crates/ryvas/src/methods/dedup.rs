use ryvas_core::{Result, Rows, require};
use ryvas_metrics::Metric;
use ryvas_minhash::{self as minhash, dedup, dedup_dense};
use serde::{Deserialize, Serialize};

use super::sets::{DEFAULT_HASHES, check_shingle, with_sets};
use super::{Procedure, Takes, Traits};
use crate::job::{Job, Subject};
use crate::text::count;
use crate::{Outcome, Values};

/// Groups of near-duplicates: by the Jaccard similarity of text, baskets and sparse rows, and by the cosine of
/// dense rows. Gives the arrays `group`, which holds the group's first row, and `keep`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dedup {
    /// The least similarity of duplicates; by default 0.8 for sets and 0.95 for dense rows.
    pub threshold: Option<f64>,
    /// The number of words in a shingle of text; 5 by default.
    pub shingle: Option<usize>,
    /// The length of the fingerprints that find candidates; 128 by default.
    pub hashes: Option<usize>,
}

impl Dedup {
    fn parameters(&self) -> Result<minhash::Dedup> {
        minhash::Dedup::new(self.threshold.unwrap_or(1.0))?.with_hashes(self.hashes.unwrap_or(DEFAULT_HASHES))
    }
}

impl Procedure for Dedup {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Sets, needs_metric: false, ..Traits::TOOL }
    }

    fn check(&self, metric: Option<Metric>) -> Result<()> {
        let is_known = matches!(metric, None | Some(Metric::Jaccard | Metric::Cosine));
        require(is_known, "metric", "must be jaccard or, for dense rows, cosine")?;
        self.parameters().and(check_shingle(self.shingle))
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let by_cosine = match job.subject {
            Subject::Rows(rows, Metric::Cosine) => Some(rows),
            Subject::Rows(rows @ (Rows::Dense32(_) | Rows::Dense64(_)), metric)
                if *metric != Metric::Jaccard =>
            {
                Some(rows)
            }
            _ => None,
        };
        self.threshold.get_or_insert(if by_cosine.is_some() { 0.95 } else { 0.8 });
        let parameters = self.parameters()?.with_seed(job.seed);
        let found = match by_cosine {
            Some(rows) => dedup_dense(rows, &parameters, job.control)?,
            None => with_sets(job, &mut self.shingle, |sets| dedup(sets, &parameters, job.control))?,
        };
        let mut has_copies = vec![false; job.len()];
        (0..)
            .zip(&found.groups)
            .filter(|(row, first)| row != *first)
            .for_each(|(_, &first)| has_copies[first as usize] = true);
        let kept = found.keep.iter().filter(|&&keep| keep).count();
        outcome.fact("similarity", if by_cosine.is_some() { "cosine" } else { "jaccard" });
        outcome.fact("duplicate_groups", has_copies.iter().filter(|&&has_copies| has_copies).count());
        outcome.fact("kept", kept);
        outcome.fact("duplicates", job.len() - kept);
        if found.empty > 0 {
            outcome.notice(format!("kept {}, which cannot match anything", count(found.empty, "empty row")));
        }
        outcome.column("group", Values::Rows(found.groups));
        outcome.column("keep", Values::Keep(found.keep));
        Ok(())
    }
}
