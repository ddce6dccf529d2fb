//! The way out of a local minimum: add centres where the error is greatest, then take away the least useful.
//!
//! This is the idea of breathing k-means. Two centres in one group are of little use to each other, and one
//! centre between two groups has a great error, so one breath mends both.

use rand::RngExt;
use ryvas_core::{Control, Result};

use super::finder::nearest;
use super::kernel::{add_scaled, squared_length};
use super::lloyd::Solution;
use super::means::Means;
use super::points::Points;
use crate::Random;

/// A breath counts as a success if it lowers the error by this share.
const MIN_GAIN: f64 = 5e-4;
/// A new centre starts this share of the way from its parent to a row, so that the two split the cluster.
const NUDGE: f64 = 0.01;
/// Once a breath has failed, rankings count each cluster at a random share of its worth, from this to 1.
const DOUBT: f64 = 0.35;

type Descent<'a> = &'a dyn Fn(Means, &mut Random) -> Result<Solution>;

pub(super) struct Search<'a> {
    pub(super) points: &'a Points<'a>,
    /// The most breaths, and the most that may fail.
    pub(super) breaths: usize,
    pub(super) patience: usize,
    /// The descents after adding centres and after taking them away.
    pub(super) spread_out: Descent<'a>,
    pub(super) descend: Descent<'a>,
}

impl Search<'_> {
    /// Each failure makes the next breath shallower.
    pub(super) fn improve(
        &self,
        mut best: Solution,
        random: &mut Random,
        control: &Control,
    ) -> Result<Solution> {
        let (stage, k) = (control.stage("searching", self.breaths), best.means.len());
        let (deepest, patience) = ((k / 2).min(4).max(k / 10), self.patience);
        let mut failures = 0;
        for _ in 0..self.breaths {
            if failures == patience {
                break;
            }
            let least_share = if failures == 0 { 1.0 } else { DOUBT };
            let depth = (deepest * (patience - failures)).div_ceil(patience);
            let more = with_splits(self.points, &best, depth, least_share, random);
            if more.len() == k {
                break;
            }
            let crowded = (self.spread_out)(more, random)?;
            let mut uses = uses(self.points, &crowded, control)?;
            uses.iter_mut().for_each(|worth| *worth *= random.random_range(least_share..=1.0));
            let trial = (self.descend)(most_useful(&crowded.means, &uses, k), random)?;
            failures += usize::from(trial.error > best.error * (1.0 - MIN_GAIN));
            if trial.error < best.error {
                best = trial;
            }
            stage.advance(1)?;
        }
        Ok(best)
    }
}

/// The centres, and one more beside each of those of the `count` clusters of greatest error.
fn with_splits(
    points: &Points<'_>,
    solution: &Solution,
    count: usize,
    least_share: f64,
    random: &mut Random,
) -> Means {
    let mut means = solution.means.clone();
    let mut errors = vec![0.0; means.len()];
    for (row, &label) in solution.labels.iter().enumerate() {
        errors[label as usize] += solution.squared[row] * points.weight(row);
    }
    // Each cluster splits toward one of its rows, drawn by its share of the error.
    let mut left: Vec<f64> = errors.iter().map(|error| error * random.random::<f64>()).collect();
    let mut toward = vec![0; means.len()];
    for (row, &label) in solution.labels.iter().enumerate() {
        if left[label as usize] >= 0.0 {
            left[label as usize] -= solution.squared[row] * points.weight(row);
            toward[label as usize] = row;
        }
    }
    let mut worst: Vec<usize> = (0..means.len()).filter(|&cluster| errors[cluster] > 0.0).collect();
    errors.iter_mut().for_each(|error| *error *= random.random_range(least_share..=1.0));
    worst.sort_by(|&a, &b| errors[b].total_cmp(&errors[a]));
    for &cluster in worst.iter().take(count) {
        let mut center = vec![0.0; means.width()];
        add_scaled(&mut center, means.center(cluster), 1.0 - NUDGE);
        points.add_to(&mut center, toward[cluster], NUDGE);
        if points.is_spherical() {
            let length = squared_length(&center, 1.0).sqrt();
            center.iter_mut().for_each(|value| *value /= length);
        }
        means.push(&center);
    }
    means
}

/// How much the error would rise without each centre.
fn uses(points: &Points<'_>, solution: &Solution, control: &Control) -> Result<Vec<f64>> {
    let (means, rows): (_, Vec<u32>) = (&solution.means, (0..points.len() as u32).collect());
    let runners_up = nearest(points, means, &rows, Some(&solution.labels), control)?;
    let mut uses = vec![0.0; means.len()];
    for (row, (&label, runner_up)) in solution.labels.iter().zip(&runners_up).enumerate() {
        uses[label as usize] += (runner_up.squared - solution.squared[row]) * points.weight(row);
    }
    Ok(uses)
}

fn most_useful(means: &Means, uses: &[f64], k: usize) -> Means {
    let mut order: Vec<usize> = (0..means.len()).collect();
    order.sort_by(|&a, &b| uses[a].total_cmp(&uses[b]));
    let (mut is_dropped, mut is_needed) = (vec![false; means.len()], vec![false; means.len()]);
    let mut surplus = means.len() - k;
    for center in order {
        if surplus > 0 && !is_needed[center] {
            is_dropped[center] = true;
            surplus -= 1;
            // Each of two near centres is useless only while the other stays.
            let others = (0..means.len()).filter(|&other| !is_dropped[other]);
            let others = others.map(|other| (means.squared(other, means.center(center)), other));
            if let Some((_, heir)) = others.min_by(|a, b| a.0.total_cmp(&b.0)) {
                is_needed[heir] = true;
            }
        }
    }
    means.select((0..means.len()).filter(|&center| !is_dropped[center]))
}
