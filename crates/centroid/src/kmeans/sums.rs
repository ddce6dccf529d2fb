//! The weighted sum of each cluster's rows, from which its mean follows.

use rayon::prelude::*;
use ryvas_core::vectorized;

use super::finder::NONE;
use super::kernel::{add_scaled, squared_length};
use super::means::Means;
use super::points::Points;

/// A row that changes cluster, or joins its first from [`NONE`].
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) row: u32,
    pub(super) from: u32,
    pub(super) to: u32,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Sums {
    pub(super) values: Vec<f64>,
    pub(super) weights: Vec<f64>,
    /// Each cluster's number of rows that have weight. Unlike the weights, it cannot round.
    pub(super) counts: Vec<u64>,
}

impl Sums {
    pub(super) fn empty(k: usize, width: usize) -> Self {
        Self { values: vec![0.0; k * width], weights: vec![0.0; k], counts: vec![0; k] }
    }

    pub(super) fn of(points: &Points<'_>, labels: &[u32], k: usize) -> Self {
        let mut sums = Self::empty(k, points.width());
        sums.apply(points, labels.len(), |row| Move { row: row as u32, from: NONE, to: labels[row] });
        sums
    }

    /// Applies `count` moves. Threads share out the clusters, so each cluster gets its rows in order.
    pub(super) fn apply(&mut self, points: &Points<'_>, count: usize, moves: impl Fn(usize) -> Move + Sync) {
        let (width, cells) = (points.width(), points.cells_per_row());
        let threads = if cells < 32 || count * cells < 1 << 17 { 1 } else { rayon::current_num_threads() };
        let share = self.counts.len().div_ceil(threads);
        let parts = (
            self.values.par_chunks_mut(share * width),
            self.weights.par_chunks_mut(share),
            self.counts.par_chunks_mut(share),
        );
        parts.into_par_iter().enumerate().for_each(|(part, (values, weights, counts))| {
            vectorized!(_ => for at in 0..count {
                let Move { row, from, to } = moves(at);
                let weight = points.weight(row as usize);
                for (cluster, sign) in [(from, -1), (to, 1)] {
                    let cluster = (cluster as usize).wrapping_sub(part * share);
                    if cluster < counts.len() && weight > 0.0 {
                        let sum = &mut values[cluster * width..][..width];
                        points.add_to(sum, row as usize, weight * sign as f64);
                        weights[cluster] += weight * sign as f64;
                        counts[cluster] = counts[cluster].wrapping_add_signed(sign);
                        if counts[cluster] == 0 {
                            sum.fill(0.0);
                            weights[cluster] = 0.0;
                        }
                    }
                }
            });
        });
    }

    /// Adds the sums of other rows.
    pub(super) fn merge(&mut self, other: &Self) {
        add_scaled(&mut self.values, &other.values, 1.0);
        add_scaled(&mut self.weights, &other.weights, 1.0);
        self.counts
            .iter_mut()
            .zip(&other.counts)
            .for_each(|(count, other)| *count = count.saturating_add(*other));
    }

    /// Each cluster's mean, at length 1 if spherical. A cluster that has none keeps its `earlier` centre.
    pub(super) fn means(&self, earlier: &Means, is_spherical: bool) -> Means {
        let (width, mut values) = (earlier.width(), self.values.clone());
        for (cluster, center) in values.chunks_exact_mut(width).enumerate() {
            let weight = self.weights[cluster];
            let divisor = if is_spherical && weight > 0.0 {
                squared_length(center, 1.0 / weight).sqrt() * weight
            } else {
                weight
            };
            if divisor > 0.0 {
                vectorized!(_ => center.iter_mut().for_each(|value| *value /= divisor));
            } else {
                center.copy_from_slice(earlier.center(cluster));
            }
        }
        Means::new(values, width)
    }

    pub(super) fn has_empty_cluster(&self) -> bool {
        self.counts.contains(&0)
    }

    /// Pairs empty clusters with the clusters whose `farthest` rows, by squared distance, should re-seed them.
    pub(super) fn donors(&self, means: &Means, farthest: &[f64]) -> Vec<(usize, usize)> {
        // The mean of many copies misses them by rounding, which is no reason to split them.
        let rounding = |cluster: usize| {
            (f64::EPSILON * (self.counts[cluster] as f64 + 4.0)).powi(2) * means.norm(cluster)
        };
        let clusters = 0..self.counts.len();
        let mut donors: Vec<usize> =
            clusters.clone().filter(|&cluster| farthest[cluster] > rounding(cluster)).collect();
        donors.sort_by(|&a, &b| farthest[b].total_cmp(&farthest[a]));
        clusters.filter(|&cluster| self.counts[cluster] == 0).zip(donors).collect()
    }
}

/// Each cluster's row that lies farthest from its centre, and its squared distance; 0 if it has none.
pub(super) struct Farthest {
    pub(super) rows: Vec<u32>,
    pub(super) squared: Vec<f64>,
}

impl Farthest {
    /// From rows, their clusters and their squared distances.
    pub(super) fn new(points: &Points<'_>, k: usize, members: impl Iterator<Item = (u32, u32, f64)>) -> Self {
        let mut farthest = Self { rows: vec![0; k], squared: vec![0.0; k] };
        for (row, cluster, squared) in members {
            if squared > farthest.squared[cluster as usize] && points.weight(row as usize) > 0.0 {
                (farthest.rows[cluster as usize], farthest.squared[cluster as usize]) = (row, squared);
            }
        }
        farthest
    }

    /// Moves the centres of empty clusters to the farthest rows. Tells whether any moved.
    pub(super) fn reseed(&self, points: &Points<'_>, sums: &Sums, means: &mut Means) -> bool {
        let donors = sums.donors(means, &self.squared);
        for &(empty, donor) in &donors {
            means.set(empty, &points.point(self.rows[donor] as usize));
        }
        !donors.is_empty()
    }
}
