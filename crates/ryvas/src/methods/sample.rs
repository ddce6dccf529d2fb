//! Clustering a random sample, and labelling the other rows from it.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;
use ryvas_centroid::{Centers, KMeans, kmeans};
use ryvas_core::{Dense, Labels, NOISE, Result, require};

use crate::Outcome;
use crate::job::Job;
use crate::text::count;

/// Where a row outside the sample goes.
#[derive(Clone, Copy)]
pub(super) enum Follow {
    /// To the commonest cluster among so many of its nearest in the sample; on a tie, the nearest's.
    Nearest(usize),
    /// To the cluster whose mean direction is closest to its own.
    Directions,
}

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

    /// Clusters all rows, or a sample that the others then follow.
    pub(super) fn cluster_sample(
        &self,
        size: Option<usize>,
        follow: Follow,
        outcome: &mut Outcome,
        cluster: impl FnOnce(&Job<'_>, &mut Outcome) -> Result<Labels>,
    ) -> Result<Labels> {
        let work = |job: &Job<'_>| Ok((cluster(job, outcome)?, job.recall()));
        let ((labels, recall), sample) = self.on_sample(size.unwrap_or(usize::MAX), work)?;
        let Some(sample) = sample else { return Ok(labels) };
        recall.into_iter().for_each(|recall| outcome.fact("recall", recall));
        outcome.notice(format!(
            "a sample of {} was clustered, and the other rows follow it",
            count(sample.len(), "row")
        ));
        let mut all = match follow {
            _ if labels.clusters() == 1 => vec![0; self.len()],
            Follow::Nearest(voters) => self.votes(&sample, &labels, voters)?,
            Follow::Directions => self.directions(&sample, &labels)?.assign(self.rows()?.0, self.control)?,
        };
        sample.iter().zip(labels.as_slice()).for_each(|(&row, &label)| all[row as usize] = label);
        Ok(Labels::renumber(all).0)
    }

    fn votes(&self, sample: &[u32], labels: &Labels, voters: usize) -> Result<Vec<i32>> {
        let mut known = vec![NOISE; self.len()];
        sample.iter().zip(labels.as_slice()).for_each(|(&row, &label)| known[row as usize] = label);
        let all: Vec<u32> = (0..self.len() as u32).collect();
        let nearest = self.search()?.without_distances().knn_among(
            &all,
            sample,
            voters.min(sample.len()),
            self.control,
        )?;
        let vote = |voters: &[u32]| {
            let votes = voters.iter().map(|&voter| known[voter as usize]);
            let support = |label: &i32| votes.clone().filter(|vote| vote == label).count();
            votes.clone().rev().max_by_key(support).unwrap_or(NOISE)
        };
        Ok(nearest.rows().par_chunks(nearest.k()).map(vote).collect())
    }

    fn directions(&self, sample: &[u32], labels: &Labels) -> Result<Centers> {
        let rows = self.rows()?.0;
        let one_center = KMeans::new(1)?.with_spherical(true);
        let center = |members: Vec<u32>| {
            let members: Vec<u32> = members.into_iter().map(|member| sample[member as usize]).collect();
            Ok(kmeans(rows.select(&members), None, &one_center, &self.control.silent())?
                .centers
                .values()
                .values()
                .to_vec())
        };
        let centers = labels.members().into_iter().map(center).collect::<Result<Vec<_>>>()?;
        Centers::new(Dense::new(centers.concat(), rows.width())?, true)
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
