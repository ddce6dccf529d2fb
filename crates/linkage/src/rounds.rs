//! From distances alone to the whole tree: rounds of merges on shortlists, and a matrix once it is small.
//!
//! The two cover each other's worst cases. Shortlists halve the clusters when many small ones form, and stall when
//! one cluster takes in the rows one by one. But then most clusters are single rows, which a matrix need not store.

use rayon::prelude::*;
use ryvas_core::{Control, Dense, Error, Result};
use ryvas_graph::knn;
use ryvas_graph::merging::{Step, merge_greedily};
use ryvas_metrics::{Coordinates, Metric, Norm};

use crate::centers::Centers;
use crate::history::History;
use crate::members::Members;
use crate::nearby::{Shortlist, merge_proven};
use crate::rule::Summary;
use crate::{Linkage, matrix};

/// How many clusters are listed for each row of a cluster. Ward's passes are cheap, so short lists do for it.
fn listed(linkage: Linkage) -> usize {
    if linkage == Linkage::Ward { 10 } else { 16 }
}

/// A matrix of this many clusters is quicker than any round.
const FEW: usize = 1500;

/// A larger matrix is slower than more passes over all pairs of rows.
const MATRIX_BYTES: u64 = 640 << 20;

/// With more coordinates, reading a stored distance is quicker than computing it.
const RECOMPUTED_WIDTH: usize = 100;

/// Merges all clusters, and records that in `history`.
pub(crate) fn merge_all(mut members: Members, history: &mut History, control: &Control) -> Result<()> {
    let (linkage, points) = (members.linkage, members.space.coordinates());
    let is_wide = points.is_some_and(|points| points.width() > RECOMPUTED_WIDTH);
    if linkage.is_squared() || linkage == Linkage::GroupAverage {
        check_scale(&members)?;
    }
    if !linkage.is_reducible() {
        let (job, remedy) =
            (format!("the matrix for {linkage} linkage"), "average and ward linkage need none");
        control.afford(matrix::bytes(members.len()), &job, remedy)?;
        let unstored = if is_wide || members.len() <= FEW { 0 } else { members.len() };
        let steps = matrix::merge_closest(&members, unstored, u64::MAX, control)?;
        history.extend(&steps);
        return if steps.len() + 1 == members.len() { Ok(()) } else { Err(out_of_range(linkage)) };
    }
    let mut rounds = Rounds { history, control };
    if members.len() == members.space.len() && members.len() > FEW {
        let shortlists = nearest_rows(&members, control)?;
        rounds.on_shortlists(&mut members, shortlists)?;
    }
    if let Some(points) = points.filter(|points| linkage == Linkage::Ward && is_euclidean(points)) {
        return rounds.on_means(members, points);
    }
    let most_bytes = MATRIX_BYTES.min(control.max_memory());
    while members.len() > 1 {
        let is_stored = matrix::bytes(members.len()) <= most_bytes && (is_wide || members.len() <= FEW);
        let unstored = if is_stored { 0 } else { members.singles() };
        if matrix::bytes(members.len()) - matrix::bytes(unstored) <= most_bytes {
            let steps = matrix::merge_closest(&members, unstored, most_bytes, control)?;
            if steps.len() + 1 == members.len() {
                rounds.history.extend(&steps);
                break;
            }
            for &step in &steps {
                members.merge(step);
            }
            rounds.record(&mut members, &steps);
        }
        rounds.pass(&mut members)?;
    }
    Ok(())
}

struct Rounds<'r> {
    history: &'r mut History,
    control: &'r Control,
}

impl Rounds<'_> {
    /// Ward's clusters can be replaced by their means, so that its passes get ever shorter and need no matrix.
    fn on_means(&mut self, members: Members, points: Coordinates) -> Result<()> {
        let (mut before, (mut rows, mut sizes)) = (members.space.len(), means(members, points)?);
        loop {
            let space = ryvas_metrics::space(rows, Metric::Euclidean)?;
            let (points, count) = (space.coordinates().expect("dense rows have coordinates"), sizes.len());
            let is_last = count <= FEW || count > before - before / 6;
            // A matrix that takes no more room than a few copies of wide means spares measuring them again.
            let room =
                matrix::bytes(FEW).max(24 * (count * points.width()) as u64).min(self.control.max_memory());
            let is_stored = points.width() > RECOMPUTED_WIDTH && matrix::bytes(count) <= room;
            if is_last && !is_stored {
                let mut centers = Centers::new(Linkage::Ward, points, Norm::Squares, &sizes);
                self.history.extend(&merge_greedily(&mut centers, count, 1, self.control)?);
                return Ok(());
            }
            let mut members = Members::new(&*space, Linkage::Ward, (0..).zip(sizes));
            if is_stored {
                let steps = matrix::merge_closest(&members, 0, u64::MAX, self.control)?;
                self.history.extend(&steps);
                return if steps.len() + 1 == count { Ok(()) } else { Err(out_of_range(Linkage::Ward)) };
            }
            self.pass(&mut members)?;
            (before, (rows, sizes)) = (count, means(members, points)?);
        }
    }

    /// Measures all pairs of clusters, and merges what their shortlists prove.
    fn pass(&mut self, members: &mut Members) -> Result<()> {
        let before = members.len();
        let stage = self.control.stage("listing near clusters", members.space.len());
        let shortlists = members.scan(false, &stage, |cluster, values| {
            Shortlist::least(&values, cluster, listed(members.linkage) * members.rows(cluster as u32).len())
        })?;
        self.on_shortlists(members, shortlists)?;
        // The closest pair is always proven, unless its value has overflowed.
        if members.len() == before {
            return Err(out_of_range(members.linkage));
        }
        Ok(())
    }

    fn on_shortlists(&mut self, members: &mut Members, shortlists: Vec<Shortlist>) -> Result<()> {
        let steps = merge_proven(members, shortlists, self.control)?;
        self.record(members, &steps);
        Ok(())
    }

    fn record(&mut self, members: &mut Members, steps: &[Step]) {
        self.history.extend(steps);
        self.history.renumber(&members.renumber());
    }
}

/// Refuses distances whose squares or sums would leave the range of `f64`.
fn check_scale(members: &Members) -> Result<()> {
    let greatest = (1..members.space.len()).map(|row| members.space.distance(0, row)).fold(0.0, f64::max);
    if greatest == 0.0 || (1e-135..1e135).contains(&greatest) {
        Ok(())
    } else {
        Err(out_of_range(members.linkage))
    }
}

fn out_of_range(linkage: Linkage) -> Error {
    Error::input(format!("the distances are too large or too small for {linkage} linkage; scale them first"))
}

fn is_euclidean(points: &Coordinates) -> bool {
    points.norm() == Norm::Squares && points.distance(4.0) == 2.0
}

/// The mean and the size of each cluster.
fn means(members: Members, points: Coordinates) -> Result<(Dense<'static, f64>, Vec<f64>)> {
    let mut means = vec![0.0; members.len() * points.width()];
    means.par_chunks_mut(points.width()).enumerate().for_each_init(
        || vec![0.0; points.width()],
        |point, (cluster, mean)| {
            for &(row, share) in members.rows(cluster as u32) {
                points.write(row as usize, point);
                mean.iter_mut().zip(&*point).for_each(|(mean, coordinate)| *mean += share * coordinate);
            }
        },
    );
    Ok((Dense::new(means, points.width())?, members.summaries().iter().map(|summary| summary.size).collect()))
}

/// The shortlists of clusters that are still single rows, from a neighbour search.
fn nearest_rows(members: &Members, control: &Control) -> Result<Vec<Shortlist>> {
    let (linkage, least) = (members.linkage, Summary::point(members.least_size()));
    // Longer lists repay where each later pass is over all pairs of rows.
    let listed = listed(linkage) * if linkage == Linkage::Ward { 1 } else { 3 };
    let neighbors = knn(members.space, listed, control)?;
    let shortlist = |row: usize| {
        let value = |d: f64, other| {
            linkage.value(if linkage.is_squared() { d * d } else { d }, members.summary(row as u32), other)
        };
        let near = neighbors.of(row).iter().zip(neighbors.distances_of(row));
        Shortlist {
            near: near.map(|(&other, &distance)| (other, value(distance, members.summary(other)))).collect(),
            floor: value(neighbors.distances_of(row)[listed - 1], least),
        }
    };
    Ok((0..members.len()).into_par_iter().map(shortlist).collect())
}
