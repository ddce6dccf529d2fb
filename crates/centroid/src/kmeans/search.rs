//! The way out of a local minimum: add centres where the error is greatest, then take away the least useful.
//!
//! This is the idea of breathing k-means. Two centres in one group are of little use to each other, and one
//! centre between two groups has a great error, so one breath mends both.

use rand::RngExt;
use ryvas_core::{Control, Result};

use super::finder::nearest;
use super::kernel::add_scaled;
use super::lloyd::Solution;
use super::means::Means;
use super::points::Points;
use crate::Random;

/// A breath counts as a success if it lowers the error by this share.
const MIN_GAIN: f64 = 1e-4;
/// A new centre starts this share of the way from its parent to a row, so that the two split the cluster.
const NUDGE: f64 = 0.01;

/// Improves `best` by at most `breaths` breaths. Each failure makes the next breath shallower.
pub(super) fn search(
    points: &Points<'_>,
    mut best: Solution,
    breaths: usize,
    descend: &dyn Fn(Means, &mut Random) -> Result<Solution>,
    random: &mut Random,
    control: &Control,
) -> Result<Solution> {
    let stage = control.stage("searching", breaths);
    let k = best.means.len();
    let mut depth = if k == 1 { 0 } else { (k / 2).min(5).max(k / 10) };
    for _ in 0..breaths {
        let more = with_splits(points, &best, depth, random);
        if more.len() == k {
            break;
        }
        let crowded = descend(more, random)?;
        let trial = descend(most_useful(points, &crowded, k, control)?, random)?;
        if trial.error > best.error * (1.0 - MIN_GAIN) {
            depth = if depth > 5 { depth / 2 } else { depth - 1 };
        }
        if trial.error < best.error {
            best = trial;
        }
        stage.advance(1)?;
    }
    Ok(best)
}

/// The centres, and one more beside each of those of the `count` clusters of greatest error.
fn with_splits(points: &Points<'_>, solution: &Solution, count: usize, random: &mut Random) -> Means {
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
    worst.sort_by(|&a, &b| errors[b].total_cmp(&errors[a]));
    for &cluster in worst.iter().take(count) {
        let mut center = vec![0.0; means.width()];
        add_scaled(&mut center, means.center(cluster), 1.0 - NUDGE);
        points.add_to(&mut center, toward[cluster], NUDGE);
        if points.is_spherical() {
            let length = super::kernel::squared_length(&center, 1.0).sqrt();
            center.iter_mut().for_each(|value| *value /= length);
        }
        means.push(&center);
    }
    means
}

/// The `k` centres whose loss would raise the error most.
fn most_useful(points: &Points<'_>, solution: &Solution, k: usize, control: &Control) -> Result<Means> {
    let (means, rows): (_, Vec<u32>) = (&solution.means, (0..points.len() as u32).collect());
    let runners_up = nearest(points, means, &rows, Some(&solution.labels), control)?;
    let mut uses = vec![0.0; means.len()];
    for (row, (&label, runner_up)) in solution.labels.iter().zip(&runners_up).enumerate() {
        uses[label as usize] += (runner_up.squared - solution.squared[row]) * points.weight(row);
    }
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
    Ok(means.select((0..means.len()).filter(|&center| !is_dropped[center])))
}
