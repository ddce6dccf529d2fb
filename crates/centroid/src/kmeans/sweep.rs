//! The online and Hartigan variants, which move one row at a time and update both means at once.

use fearless_simd::{Simd, f64x8, prelude::*};
use rand::seq::SliceRandom;
use ryvas_core::{Control, Real, Result, vectorized};

use super::kernel::{add_scaled, squared_length};
use super::lloyd::{Solution, Stop};
use super::points::{Points, match_rows};
use super::sums::Sums;
use crate::Random;

const LANES: usize = 8;
/// A move must gain more than this share of the squared lengths involved, or rounding could undo it.
const ROUNDING: f64 = 1e-12;

/// What makes a row move.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// Another centre is nearer.
    Nearer,
    /// The error falls, counting how both centres would shift.
    LowerError,
}

/// Sweeps over the rows, from the clusters of `start`; in a new order each time if given `shuffle`.
pub(super) fn sweep(
    points: &Points<'_>,
    start: Solution,
    rule: Rule,
    mut shuffle: Option<&mut Random>,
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
        if let Some(random) = &mut shuffle {
            order.shuffle(random);
        }
        let mut gain = 0.0;
        for rows in order.chunks(1024) {
            control.check()?;
            vectorized!(simd => for &row in rows {
                gain += clusters.visit(simd, row as usize, &mut labels[row as usize]);
            });
        }
        error -= gain;
        converged = gain <= (stop.gain * error).max(0.0);
        stage.advance(1)?;
    }
    let means = Sums::of(points, &labels, means.len()).means(&means, points.is_spherical());
    Ok(Solution::new(points, means, labels, rounds, converged))
}

/// The clusters' sums, laid out so that one pass over a row gives its dot products with all of them.
struct Clusters<'a> {
    points: &'a Points<'a>,
    rule: Rule,
    /// Dense rows are taken relative to this, which is zero if they are spherical.
    origin: Vec<f64>,
    /// For each column, each cluster's sum.
    sums: Vec<[f64; LANES]>,
    /// For each cluster: its sum's squared length, its weight, and one over its weight or, if spherical,
    /// over its sum's length. All are 0 for an empty cluster, and padded to whole vectors.
    norms: Vec<f64>,
    weights: Vec<f64>,
    inverses: Vec<f64>,
    counts: Vec<u32>,
    /// The row in hand: its values, its dot product with each sum, and the cost of joining each cluster.
    values: Vec<f64>,
    dots: Vec<f64>,
    costs: Vec<f64>,
    every_column: Vec<u32>,
}

impl<'a> Clusters<'a> {
    fn new(points: &'a Points<'a>, rule: Rule, rows: &[u32], labels: &[u32], k: usize) -> Self {
        let (padded, dense_width) = (k.next_multiple_of(LANES), points.origin().len());
        let mut clusters = Self {
            points,
            rule,
            origin: if points.is_spherical() { vec![0.0; dense_width] } else { points.origin().to_vec() },
            sums: vec![[0.0; LANES]; points.width() * padded / LANES],
            norms: vec![0.0; padded],
            weights: vec![0.0; padded],
            inverses: vec![0.0; padded],
            counts: vec![0; k],
            values: Vec::new(),
            dots: vec![0.0; padded],
            costs: vec![0.0; padded],
            every_column: (0..dense_width as u32).collect(),
        };
        for &row in rows {
            let columns = clusters.read(row as usize);
            clusters.add(columns, labels[row as usize] as usize, points.weight(row as usize));
        }
        for column in clusters.sums.as_flattened().chunks_exact(padded) {
            clusters.norms.iter_mut().zip(column).for_each(|(norm, sum)| *norm += sum * sum);
        }
        (0..k).for_each(|cluster| clusters.invert(cluster));
        clusters
    }

    /// Takes a row in hand, and gives its columns if it is sparse.
    #[inline(always)]
    fn read(&mut self, row: usize) -> Option<&'a [u32]> {
        let factor = self.points.factor(row);
        self.values.clear();
        match_rows!(self.points,
            dense => {
                self.values.extend(self.origin.iter().map(|origin| -origin));
                add_scaled(&mut self.values, dense.row(row), factor);
                None
            },
            sparse => {
                let (columns, values) = sparse.row(row);
                self.values.extend(values.iter().map(|value| value.to_f64() * factor));
                Some(columns)
            },
        )
    }

    /// Adds the row in hand to a cluster, or with a negative weight takes it out.
    fn add(&mut self, columns: Option<&[u32]>, cluster: usize, weight: f64) {
        let (stride, sums) = (self.norms.len(), self.sums.as_flattened_mut());
        for (&column, value) in columns.unwrap_or(&self.every_column).iter().zip(&self.values) {
            sums[column as usize * stride + cluster] += value * weight;
        }
        self.weights[cluster] += weight;
        self.counts[cluster] = self.counts[cluster].wrapping_add_signed(weight.signum() as i32);
    }

    fn invert(&mut self, cluster: usize) {
        let size =
            if self.points.is_spherical() { self.norms[cluster].sqrt() } else { self.weights[cluster] };
        self.inverses[cluster] = if size > 0.0 { 1.0 / size } else { 0.0 };
    }

    /// Moves a row if the rule says so. Gives what that gains.
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, row: usize, label: &mut u32) -> f64 {
        let (own, weight) = (*label as usize, self.points.weight(row));
        if self.counts[own] == 1 || self.weights[own] <= weight {
            return 0.0;
        }
        let columns = self.read(row);
        let length =
            if columns.is_some() { self.points.norm(row) } else { squared_length(&self.values, 1.0) };
        self.multiply(simd, columns);
        for first in (0..self.costs.len()).step_by(LANES) {
            self.costs_at(simd, first, length, weight).store_slice(&mut self.costs[first..][..LANES]);
        }
        let saving = self.costs_at(simd, own / LANES * LANES, length, -weight)[own % LANES];
        let (mut target, mut least) = (own, saving - ROUNDING * (length + saving.abs()));
        for (cluster, &cost) in self.costs[..self.counts.len()].iter().enumerate() {
            if cost < least && cluster != own {
                (target, least) = (cluster, cost);
            }
        }
        if target == own {
            return 0.0;
        }
        for (cluster, weight) in [(own, -weight), (target, weight)] {
            self.add(columns, cluster, weight);
            self.norms[cluster] =
                (self.norms[cluster] + weight * (2.0 * self.dots[cluster] + weight * length)).max(0.0);
            self.invert(cluster);
        }
        *label = target as u32;
        (saving - least) * weight
    }

    /// Computes the dot products of the row in hand.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S, columns: Option<&[u32]>) {
        let (columns, vectors) = (columns.unwrap_or(&self.every_column), self.norms.len() / LANES);
        for (first, dots) in (0..).step_by(4).zip(self.dots.chunks_mut(4 * LANES)) {
            let cells = columns
                .iter()
                .zip(&self.values)
                .map(|(&column, &value)| (column as usize * vectors + first, value));
            match dots.len() / LANES {
                1 => dot_products::<S, 1>(simd, cells, &self.sums, dots),
                2 => dot_products::<S, 2>(simd, cells, &self.sums, dots),
                3 => dot_products::<S, 3>(simd, cells, &self.sums, dots),
                _ => dot_products::<S, 4>(simd, cells, &self.sums, dots),
            }
        }
    }

    /// For one vector of clusters, the error that each unit of `weight` of the row in hand adds on joining;
    /// with a negative weight, what it saves on leaving. Joining an empty cluster costs nothing.
    #[inline(always)]
    fn costs_at<S: Simd>(&self, simd: S, first: usize, length: f64, weight: f64) -> f64x8<S> {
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

/// Sums, for each cell, its value times the `N` vectors of `sums` that start at its position.
#[inline(always)]
fn dot_products<S: Simd, const N: usize>(
    simd: S,
    cells: impl Iterator<Item = (usize, f64)>,
    sums: &[[f64; LANES]],
    dots: &mut [f64],
) {
    let mut totals = [f64x8::splat(simd, 0.0); N];
    for (position, value) in cells {
        let sums = &sums[position..][..N];
        for vector in 0..N {
            totals[vector] += f64x8::from_slice(simd, &sums[vector]) * value;
        }
    }
    for vector in 0..N {
        totals[vector].store_slice(&mut dots[vector * LANES..][..LANES]);
    }
}
