//! The maximisation step: weighted moments of the rows, and the mixture that fits them best.

use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*};
use rayon::prelude::*;
use ryvas_core::{Control, Dense, Error, Result, vectorized};
use ryvas_metrics::screen::set_bits;

use super::block::{BLOCK, Block, Input, Strip};
use super::mixture::Mixture;
use super::params::Covariance;
use crate::lanes::{LANES, total};

/// A row adds nothing to a component of which it is less likely than this.
const NEGLIGIBLE: f64 = 1e-10;
/// The most parts into which the rows are cut, and the most values that their moments may hold together.
const MAX_PARTS: usize = 64;
const MAX_VALUES: usize = 1 << 23;

/// For each component: its rows' weight, and the weighted sums of their offsets from its present mean and of
/// the offsets' products. Offsets are small, so nothing cancels.
pub(super) struct Moments {
    covariance: Covariance,
    width: usize,
    weights: Vec<f64>,
    offsets: Vec<f64>,
    products: Vec<f64>,
    log_likelihood: f64,
}

/// The rows of one block that count for one component.
struct Members {
    lanes: Vec<usize>,
    offsets: Vec<Strip>,
    weights: Strip,
    weighted: Strip,
}

impl Moments {
    /// With each row wholly in its cluster.
    pub(super) fn of_labels(
        input: Input<'_>,
        means: &Dense<'_, f64>,
        covariance: Covariance,
        labels: &[i32],
        control: &Control,
    ) -> Result<Self> {
        let expect = |block: &mut Block, rows: Range<usize>| {
            block.shares.fill(Strip::ZERO);
            labels[rows]
                .iter()
                .enumerate()
                .for_each(|(lane, &label)| block.shares[label as usize].0[lane] = 1.0);
        };
        Self::gather(input, means, covariance, &expect, control)
    }

    /// With each row shared out by the mixture's probabilities.
    pub(super) fn of_mixture(input: Input<'_>, mixture: &Mixture, control: &Control) -> Result<Self> {
        let gaussians = mixture.gaussians()?;
        let expect = |block: &mut Block, _| vectorized!(simd => block.expect(simd, &gaussians));
        Self::gather(input, mixture.means(), mixture.covariance(), &expect, control)
    }

    fn gather(
        input: Input<'_>,
        means: &Dense<'_, f64>,
        covariance: Covariance,
        expect: &(dyn Fn(&mut Block, Range<usize>) + Sync),
        control: &Control,
    ) -> Result<Self> {
        let (len, k, width) = (input.rows.len(), means.len(), means.width());
        let values = k * covariance.cells(width);
        let share = len
            .div_ceil((MAX_VALUES / values).clamp(2, MAX_PARTS))
            .max(256)
            .max((1 << 16) / values)
            .next_multiple_of(BLOCK);
        let parts = (0..len.div_ceil(share)).into_par_iter().map(|part| {
            let (weights, offsets, products) = (vec![0.0; k], vec![0.0; k * width], vec![0.0; values]);
            let mut moments = Self { covariance, width, weights, offsets, products, log_likelihood: 0.0 };
            let mut members = Members {
                lanes: Vec::new(),
                offsets: vec![Strip::ZERO; width],
                weights: Strip::ZERO,
                weighted: Strip::ZERO,
            };
            let mut block = Block::new(width, k);
            for first in (part * share..len.min((part + 1) * share)).step_by(BLOCK) {
                control.check()?;
                let (rows, mut weights) = (first..len.min(first + BLOCK), Strip::ZERO);
                weights.0.iter_mut().zip(rows.clone()).for_each(|(weight, row)| *weight = input.weight(row));
                block.load(input, rows.clone());
                expect(&mut block, rows);
                vectorized!(simd => {
                    moments.log_likelihood += dot(simd, &weights, &block.log_densities, BLOCK);
                    for (component, mean) in means.iter().enumerate() {
                        members.collect(simd, &block, component, mean, &weights);
                        moments.add(simd, component, &mut members);
                    }
                });
            }
            Ok(moments)
        });
        let parts = parts.collect::<Result<Vec<_>>>()?.into_iter();
        parts.reduce(Self::merged).ok_or_else(|| Error::input("there are no rows"))
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, component: usize, members: &mut Members) {
        let (count, width, cells) = (members.lanes.len(), self.width, self.covariance.cells(self.width));
        if count == 0 {
            return;
        }
        self.weights[component] += members.weights.0[..count].iter().sum::<f64>();
        let products = &mut self.products[component * cells..][..cells];
        for (column, offsets) in members.offsets.iter().enumerate() {
            let mut sum = f64x8::splat(simd, 0.0);
            for vector in 0..count.div_ceil(LANES) {
                let weighted = offsets.get(simd, vector) * members.weights.get(simd, vector);
                members.weighted.set(vector, weighted);
                sum += weighted;
            }
            self.offsets[component * width + column] += total(sum);
            if self.covariance.is_matrix() {
                for (product, others) in
                    products[column * width..].iter_mut().zip(&members.offsets[..=column])
                {
                    *product += dot(simd, &members.weighted, others, count);
                }
            } else {
                products[column] += dot(simd, &members.weighted, offsets, count);
            }
        }
    }

    fn merged(mut self, other: Self) -> Self {
        let ours = self.weights.iter_mut().chain(&mut self.offsets).chain(&mut self.products);
        ours.zip(other.weights.iter().chain(&other.offsets).chain(&other.products))
            .for_each(|(sum, term)| *sum += term);
        self.log_likelihood += other.log_likelihood;
        self
    }

    pub(super) fn mean_log_density(&self) -> f64 {
        self.log_likelihood / self.weights.iter().sum::<f64>()
    }

    /// Where a component stores a column's variance.
    fn diagonal(&self, column: usize) -> usize {
        if self.covariance.is_matrix() { column * (self.width + 1) } else { column }
    }

    /// The `share` of each column's variance over all rows; for a constant column, of the greatest.
    pub(super) fn ridges(&self, means: &Dense<'_, f64>, share: f64) -> Result<Vec<f64>> {
        let (total, cells) = (self.weights.iter().sum::<f64>(), self.covariance.cells(self.width));
        let variance = |column: usize| {
            let places = || means.iter().map(|mean| mean[column] - means.row(0)[column]).zip(&self.weights);
            let middle = places().map(|(place, weight)| place * weight).sum::<f64>() / total;
            let between: f64 = places().map(|(place, weight)| (place - middle).powi(2) * weight).sum();
            let variance = (between
                + self.products.iter().skip(self.diagonal(column)).step_by(cells).sum::<f64>())
                / total;
            // The mean of copies misses them by rounding.
            if variance > 1e-26 * means.row(0)[column].powi(2) { variance } else { 0.0 }
        };
        let variances: Vec<f64> = (0..self.width).map(variance).collect();
        let greatest = match variances.iter().copied().fold(0.0, f64::max) {
            0.0 if means.len() == 1 => 1.0,
            greatest @ 1e-250.. => greatest,
            _ => {
                return Err(Error::input(
                    "the rows differ too little to be squared; scale the columns first",
                ));
            }
        };
        Ok(variances
            .iter()
            .map(|&variance| share * if variance > 1e-250 { variance } else { greatest })
            .collect())
    }

    /// The likeliest mixture. The offsets were taken from `means`.
    pub(super) fn mixture(&self, means: &Dense<'_, f64>, ridges: &[f64]) -> Result<Mixture> {
        let (width, cells, total) =
            (self.width, self.covariance.cells(self.width), self.weights.iter().sum::<f64>());
        let shares: Vec<f64> = self.weights.iter().map(|weight| weight / total).collect();
        let (mut shifts, mut covariances) = (self.offsets.clone(), self.products.clone());
        for ((shift, covariance), weight) in
            shifts.chunks_exact_mut(width).zip(covariances.chunks_exact_mut(cells)).zip(&self.weights)
        {
            let weight = weight.max(f64::MIN_POSITIVE);
            shift.iter_mut().for_each(|shift| *shift /= weight);
            for column in 0..width {
                for other in (0..column).filter(|_| self.covariance.is_matrix()) {
                    let value = covariance[column * width + other] / weight - shift[column] * shift[other];
                    (covariance[column * width + other], covariance[other * width + column]) = (value, value);
                }
                let variance = &mut covariance[self.diagonal(column)];
                *variance = (*variance / weight - shift[column].powi(2)).max(0.0) + ridges[column];
            }
            if self.covariance == Covariance::Spherical {
                covariance.fill(covariance.iter().sum::<f64>() / width as f64);
            }
        }
        if self.covariance == Covariance::Tied {
            let pooled = |cell| {
                covariances
                    .chunks_exact(cells)
                    .zip(&shares)
                    .map(|(own, share): (&[f64], _)| own[cell] * share)
                    .sum()
            };
            covariances = (0..cells).map(pooled).collect::<Vec<f64>>().repeat(shares.len());
        }
        shifts.iter_mut().zip(means.values()).for_each(|(shift, mean)| *shift += mean);
        Mixture::new(self.covariance, shares, Dense::new(shifts, width)?, Dense::new(covariances, cells)?)
    }
}

impl Members {
    /// Lanes past the last member get no weight.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, block: &Block, component: usize, mean: &[f64], weights: &Strip) {
        let (shares, mut mask) = (&block.shares[component], 0);
        for vector in 0..BLOCK / LANES {
            let counts =
                shares.get(simd, vector).simd_gt(NEGLIGIBLE) & weights.get(simd, vector).simd_gt(0.0);
            mask |= counts.to_bitmask() << (vector * LANES);
        }
        self.lanes.clear();
        self.lanes.extend(set_bits(mask));
        self.weights = Strip::ZERO;
        self.weights
            .0
            .iter_mut()
            .zip(&self.lanes)
            .for_each(|(weight, &lane)| *weight = shares.0[lane] * weights.0[lane]);
        for ((offsets, values), mean) in self.offsets.iter_mut().zip(&block.columns).zip(mean) {
            offsets.0.iter_mut().zip(&self.lanes).for_each(|(offset, &lane)| *offset = values.0[lane] - mean);
        }
    }
}

/// Over the vectors that hold the first `count` lanes.
#[inline(always)]
fn dot<S: Simd>(simd: S, a: &Strip, b: &Strip, count: usize) -> f64 {
    let mut sum = f64x8::splat(simd, 0.0);
    for vector in 0..count.min(BLOCK).div_ceil(LANES) {
        sum += a.get(simd, vector) * b.get(simd, vector);
    }
    total(sum)
}
