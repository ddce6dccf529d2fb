//! Mini-batch k-means.

use rand::RngExt;
use ryvas_core::{Control, Result};

use super::finder::{NONE, nearest};
use super::lloyd::{Solution, Stop, lloyd};
use super::means::Means;
use super::params::KMeans;
use super::points::Points;
use super::sums::{Farthest, Move, Sums};
use crate::Random;

/// A centre is re-seeded if it has got none of this many rows for each centre.
const ROWS_BEFORE_RESEEDING: usize = 10;

/// Makes each centre the mean of all rows that random batches have given it. A round is as many rows as
/// the input has.
pub(super) fn minibatch(
    points: &Points<'_>,
    mut means: Means,
    params: &KMeans,
    stop: Stop,
    random: &mut Random,
    control: &Control,
) -> Result<Solution> {
    let (rows, k) = (points.len(), means.len());
    let size = params.batch_size.unwrap_or((4 * k).max(1024)).min(rows);
    let batches_per_round = rows.div_ceil(size);
    let limit = stop.max_rounds.saturating_mul(batches_per_round);
    let stage = control.stage("reading batches", limit);
    let mut sums = Sums::empty(k, points.width());
    let mut trend = Trend {
        memory: (2.0 * size as f64 / rows as f64).min(1.0),
        smoothed: None,
        least: f64::INFINITY,
        stale: 0,
    };
    let (mut batches, mut converged) = (0, false);
    while batches < limit && !converged {
        batches += 1;
        let batch: Vec<u32> = (0..size).map(|_| random.random_range(0..rows as u32)).collect();
        let best = nearest(points, &means, &batch, None, control)?;
        sums.apply(points, size, |at| Move { row: batch[at], from: NONE, to: best[at].center });
        let mut next = sums.means(&means, points.is_spherical());
        let members = batch.iter().zip(&best).map(|(&row, best)| (row, best.center, best.squared));
        if sums.has_empty_cluster() && batches * size >= ROWS_BEFORE_RESEEDING * k {
            Farthest::new(points, k, members.clone()).reseed(points, &sums, &mut next);
        }
        trend.observe(members.map(|(row, _, squared)| squared * points.weight(row as usize)).sum());
        let is_still = stop.shift > 0.0 && next.shifts(&means).iter().sum::<f64>() <= stop.shift;
        converged = is_still || trend.stale >= params.patience.unwrap_or(10).max(1);
        means = next;
        stage.advance(1)?;
    }
    let assigned = lloyd(points, means, Stop::AT_ONCE, &control.silent())?;
    Ok(Solution { rounds: batches.div_ceil(batches_per_round), converged, ..assigned })
}

/// The batches' errors, smoothed over about one round.
struct Trend {
    memory: f64,
    smoothed: Option<f64>,
    least: f64,
    /// The number of batches since the least.
    stale: usize,
}

impl Trend {
    fn observe(&mut self, error: f64) {
        let smoothed = self.smoothed.map_or(error, |old| old + self.memory * (error - old));
        self.stale = if smoothed < self.least { 0 } else { self.stale + 1 };
        (self.smoothed, self.least) = (Some(smoothed), self.least.min(smoothed));
    }
}
