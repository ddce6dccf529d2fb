//! Clustering a random sample, and labelling the other rows from it.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;
use ryvas_core::{Labels, NOISE, Result, require};

use crate::Outcome;
use crate::job::Job;
use crate::text::count;

/// Checks `sample` against the number of clusters.
pub(super) fn check(sample: Option<usize>, k: Option<usize>) -> Result<()> {
    require(
        sample.is_none_or(|size| size >= k.unwrap_or(2)),
        "sample",
        "must hold at least a row for each cluster",
    )
}

impl Job<'_> {
    /// Does `work` on `size` random rows, and gives those too, unless there are no more than that in all.
    pub(crate) fn on_sample<T>(
        &self,
        size: usize,
        work: impl FnOnce(&Job<'_>) -> Result<T>,
    ) -> Result<(T, Option<Vec<u32>>)> {
        if size >= self.len() {
            return Ok((work(self)?, None));
        }
        require(self.graph().is_none(), "sample", "does not apply to a graph")?;
        let drawn =
            rand::seq::index::sample(&mut Xoshiro256PlusPlus::seed_from_u64(self.seed), self.len(), size);
        let mut rows: Vec<u32> = drawn.into_iter().map(|row| row as u32).collect();
        rows.sort_unstable();
        let input_rows: Vec<u32> =
            rows.iter().map(|&row| self.input_rows.map_or(row, |all| all[row as usize])).collect();
        // An error in the rows is found first, where it can name its row.
        self.space()?;
        let subject = self.subject.view().narrowed(Some(&rows));
        let done = work(&Job::new(self.prepared, &subject, Some(&input_rows), self.control))?;
        Ok((done, Some(rows)))
    }

    /// Clusters all rows or a sample. A row outside the sample joins most of its `voters` nearest in it.
    pub(super) fn cluster_sample(
        &self,
        size: Option<usize>,
        voters: usize,
        outcome: &mut Outcome,
        cluster: impl FnOnce(&Job<'_>, &mut Outcome) -> Result<Labels>,
    ) -> Result<Labels> {
        let ((labels, recall), sample) =
            self.on_sample(size.unwrap_or(usize::MAX), |job| Ok((cluster(job, outcome)?, job.recall())))?;
        let Some(sample) = sample else { return Ok(labels) };
        recall.into_iter().for_each(|recall| outcome.fact("recall", recall));
        outcome.notice(format!(
            "a sample of {} was clustered, and each other row follows its nearest there",
            count(sample.len(), "row")
        ));
        let mut all = vec![NOISE; self.len()];
        sample.iter().zip(labels.as_slice()).for_each(|(&row, &label)| all[row as usize] = label);
        if labels.clusters() == 1 {
            return Ok(Labels::renumber(vec![0; self.len()]).0);
        }
        let others: Vec<u32> = (0..self.len() as u32).filter(|&row| all[row as usize] == NOISE).collect();
        let nearest = self.search()?.without_distances().knn_among(
            &others,
            &sample,
            voters.min(sample.len()),
            self.control,
        )?;
        let vote = |voters: &[u32]| {
            let votes = voters.iter().map(|&voter| all[voter as usize]);
            votes
                .clone()
                .rev()
                .max_by_key(|&label| votes.clone().filter(|&vote| vote == label).count())
                .unwrap_or(NOISE)
        };
        let joined: Vec<i32> = nearest.rows().par_chunks(nearest.k()).map(vote).collect();
        others.iter().zip(joined).for_each(|(&row, label)| all[row as usize] = label);
        Ok(Labels::renumber(all).0)
    }
}

/// Tells of a result with fewer clusters than were asked for, or fills in the number that was found.
pub(super) fn settle_k(k: &mut Option<usize>, labels: &Labels, outcome: &mut Outcome) {
    match *k {
        Some(k) if labels.clusters() < k => {
            let clusters = count(labels.clusters(), "cluster");
            outcome.notice(format!(
                "there are too few distinct rows for k = {k}, so the result has only {clusters}"
            ));
        }
        Some(_) => {}
        None => *k = Some(labels.clusters().max(1)),
    }
}
