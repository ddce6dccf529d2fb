//! The online and Hartigan variants, which move one row at a time and update both means at once.

mod table;

use fearless_simd::{Simd, f64x8, prelude::*};
use rand::seq::SliceRandom;
use ryvas_core::{Control, Result, vectorized};

use self::table::Table;
use super::kernel::squared_length;
use super::lloyd::{Solution, Stop};
use super::points::Points;
use super::sums::Sums;
use crate::Random;
use crate::lanes::LANES;

/// A move must gain more than this share of the squared lengths involved, or rounding could undo it.
const ROUNDING: f64 = 1e-12;

/// A focused tour revisits one row in this many, at most so often.
const FOCUS: usize = 8;
const REVISITS: usize = 12;

/// What makes a row move.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// Another centre is nearer.
    Nearer,
    /// The error falls, counting how both centres would shift.
    LowerError,
}

/// The rows of a round.
pub(super) enum Tour<'r> {
    /// All, in order.
    Fixed,
    /// All, in a new order each time.
    Shuffled(&'r mut Random),
    /// All in order, then a few times those that came nearest to moving.
    Focused,
}

/// Sweeps over the rows, from the clusters of `start`.
pub(super) fn sweep(
    points: &Points<'_>,
    start: Solution,
    rule: Rule,
    mut tour: Tour<'_>,
    stop: Stop,
    control: &Control,
) -> Result<Solution> {
    let stage = control.stage("moving rows", stop.max_rounds);
    let Solution { means, mut labels, mut error, mut rounds, .. } = start;
    let mut order: Vec<u32> =
        (0..points.len() as u32).filter(|&row| points.weight(row as usize) > 0.0).collect();
    let mut clusters = Clusters::new(points, rule, &order, &labels, means.len());
    let mut converged = false;
    while rounds < stop.max_rounds && !converged {
        rounds += 1;
        if let Tour::Shuffled(random) = &mut tour {
            order.shuffle(random);
        }
        let (mut gain, least_gain) =
            (clusters.sweep(&order, &mut labels, control)?, (stop.gain * error).max(0.0));
        error -= gain;
        converged = gain <= least_gain;
        if matches!(tour, Tour::Focused) && !converged {
            let wavering = clusters.wavering(&order);
            for _ in 0..REVISITS {
                if gain > least_gain / FOCUS as f64 {
                    gain = clusters.sweep(&wavering, &mut labels, control)?;
                    error -= gain;
                }
            }
        }
        stage.advance(1)?;
    }
    let means = Sums::of(points, &labels, means.len()).means(&means, points.is_spherical());
    Ok(Solution::new(points, means, labels, rounds, converged))
}

struct Clusters<'a> {
    points: &'a Points<'a>,
    rule: Rule,
    table: Table<'a>,
    /// For each cluster: its sum's squared length, its weight, and one over its weight or, if spherical,
    /// over its sum's length. All are 0 for an empty cluster, and padded to whole vectors.
    norms: Vec<f64>,
    weights: Vec<f64>,
    inverses: Vec<f64>,
    counts: Vec<u32>,
    /// Each row's squared length.
    lengths: Vec<f64>,
    /// By how much each row's best move missed, or made, a gain when it was last visited.
    margins: Vec<f64>,
    /// For the row in hand, its dot product with each sum and the cost of being in each cluster.
    dots: Vec<f64>,
    costs: Vec<f64>,
}

impl<'a> Clusters<'a> {
    fn new(points: &'a Points<'a>, rule: Rule, rows: &[u32], labels: &[u32], k: usize) -> Self {
        let [norms, weights, inverses, dots, costs] = [(); 5].map(|()| vec![0.0; k.next_multiple_of(LANES)]);
        let [lengths, margins] = [(); 2].map(|()| vec![0.0; points.len()]);
        let (table, counts) = (Table::new(points, k), vec![0; k]);
        let mut clusters =
            Self { points, rule, table, norms, weights, inverses, counts, lengths, margins, dots, costs };
        vectorized!(simd => {
            for row in rows.iter().map(|&row| row as usize) {
                clusters.lengths[row] = squared_length(clusters.table.read(row), 1.0);
                clusters.add(simd, labels[row] as usize, points.weight(row));
            }
            clusters.table.measure(&mut clusters.norms);
        });
        (0..k).for_each(|cluster| clusters.invert(cluster));
        clusters
    }

    /// Adds the row in hand to a cluster, or with a negative weight takes it out.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, cluster: usize, weight: f64) {
        self.table.add(simd, cluster, weight);
        self.weights[cluster] += weight;
        self.counts[cluster] = self.counts[cluster].wrapping_add_signed(weight.signum() as i32);
    }

    fn invert(&mut self, cluster: usize) {
        let size =
            if self.points.is_spherical() { self.norms[cluster].sqrt() } else { self.weights[cluster] };
        self.inverses[cluster] = if size > 0.0 { 1.0 / size } else { 0.0 };
    }

    /// Visits `rows`, and gives what their moves gain.
    fn sweep(&mut self, rows: &[u32], labels: &mut [u32], control: &Control) -> Result<f64> {
        let mut gain = 0.0;
        for rows in rows.chunks(1024) {
            control.check()?;
            vectorized!(simd => for &row in rows {
                gain += self.visit(simd, row as usize, &mut labels[row as usize]);
            });
        }
        Ok(gain)
    }

    /// Those of `rows` that have the least margins.
    fn wavering(&self, rows: &[u32]) -> Vec<u32> {
        let mut margins: Vec<f64> = rows.iter().map(|&row| self.margins[row as usize]).collect();
        let limit = *margins.select_nth_unstable_by(rows.len() / FOCUS, f64::total_cmp).1;
        rows.iter().copied().filter(|&row| self.margins[row as usize] <= limit).collect()
    }

    /// Moves a row if the rule says so. Gives what that gains.
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, row: usize, label: &mut u32) -> f64 {
        let (own, weight) = (*label as usize, self.points.weight(row));
        if self.counts[own] == 1 || self.weights[own] <= weight {
            return 0.0;
        }
        self.table.read(row);
        let length = self.lengths[row];
        self.table.multiply(simd, &mut self.dots);
        let mut least = f64x8::splat(simd, f64::INFINITY);
        for first in (0..self.costs.len()).step_by(LANES) {
            // The row leaves its own cluster and joins any other, so one formula serves with two signs.
            let clusters = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + first as f64;
            let is_own = clusters.simd_eq(own as f64);
            let costs = self.costs_at(
                simd,
                first,
                length,
                is_own.select(f64x8::splat(simd, -weight), f64x8::splat(simd, weight)),
            );
            costs.store_slice(&mut self.costs[first..][..LANES]);
            least = (is_own | clusters.simd_ge(self.counts.len() as f64)).select(least, least.min(costs));
        }
        let (least, saving) = (least.reduce_min(), self.costs[own]);
        self.margins[row] = (least - saving).abs();
        if least >= saving - ROUNDING * (length + saving.abs()) {
            return 0.0;
        }
        let target = self.costs.iter().position(|&cost| cost == least).unwrap_or(own);
        for (cluster, weight) in [(own, -weight), (target, weight)] {
            self.add(simd, cluster, weight);
            self.norms[cluster] =
                (self.norms[cluster] + weight * (2.0 * self.dots[cluster] + weight * length)).max(0.0);
            self.invert(cluster);
        }
        *label = target as u32;
        (saving - least) * weight
    }

    /// For one vector of clusters, the error that each unit of `weight` of the row in hand adds on joining;
    /// with a negative weight, what it saves on leaving. Joining an empty cluster costs nothing.
    #[inline(always)]
    fn costs_at<S: Simd>(&self, simd: S, first: usize, length: f64, weight: f64x8<S>) -> f64x8<S> {
        let lanes = first..first + LANES;
        let (dots, norms) = (
            f64x8::from_slice(simd, &self.dots[lanes.clone()]),
            f64x8::from_slice(simd, &self.norms[lanes.clone()]),
        );
        let (weights, inverses) = (
            f64x8::from_slice(simd, &self.weights[lanes.clone()]),
            f64x8::from_slice(simd, &self.inverses[lanes]),
        );
        let (zero, two) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 2.0));
        let costs = match (self.points.is_spherical(), self.rule) {
            (true, Rule::Nearer) => two - dots * inverses * 2.0,
            (true, Rule::LowerError) => {
                // The error is twice the weight less the sum's length; this form of its change cannot cancel.
                let growth = dots * 2.0 + weight;
                two - growth * 2.0 / ((norms + growth * weight).max(zero).sqrt() + norms * inverses)
            }
            (false, rule) => {
                let squared = (norms * inverses - dots * 2.0) * inverses + length;
                if rule == Rule::Nearer { squared } else { squared * weights / (weights + weight) }
            }
        };
        weights.simd_gt(zero).select(costs, zero)
    }
}
