//! The expectation step on one block of rows. Each lane holds a row, so sums keep their order at every level.

use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*, u64x8};
use ryvas_core::{Error, Real, Result, Rows, match_numeric};

use crate::lanes::LANES;

const VECTORS: usize = 8;
/// The number of rows in a block.
pub(super) const BLOCK: usize = LANES * VECTORS;

/// Dense, finite rows.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub(super) rows: &'a Rows<'a>,
    pub(super) weights: Option<&'a [f64]>,
}

impl<'a> Input<'a> {
    pub(super) fn new(rows: &'a Rows<'a>, weights: Option<&'a [f64]>) -> Result<Self> {
        let refusal =
            || Err(Error::input("a Gaussian mixture needs dense numeric rows; reduce sparse ones first"));
        match_numeric!(rows, dense => dense.check_finite(), _ => refusal(), _ => refusal())?;
        crate::weights::check_weights(weights, rows.len())?;
        Ok(Self { rows, weights })
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}

/// One value for each row of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Strip(pub(super) [f64; BLOCK]);

impl Strip {
    pub(super) const ZERO: Self = Self([0.0; BLOCK]);

    #[inline(always)]
    pub(super) fn get<S: Simd>(&self, simd: S, vector: usize) -> f64x8<S> {
        f64x8::from_slice(simd, &self.0[vector * LANES..][..LANES])
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, vector: usize, values: f64x8<S>) {
        values.store_slice(&mut self.0[vector * LANES..][..LANES]);
    }
}

/// A component, ready to give densities.
pub(super) struct Gaussian<'a> {
    pub(super) mean: &'a [f64],
    /// The lower triangle, row after row, of the matrix that makes offsets from the mean standard normal; or
    /// only its diagonal.
    pub(super) whitening: Vec<f64>,
    /// The logarithm of its weight times its density at the mean.
    pub(super) log_peak: f64,
}

pub(super) struct Block {
    /// The rows, column by column. Lanes past the last row hold earlier rows or zeros.
    pub(super) columns: Vec<Strip>,
    /// For each component, the probability that each row is of it.
    pub(super) shares: Vec<Strip>,
    pub(super) log_densities: Strip,
    offsets: Vec<Strip>,
}

impl Block {
    pub(super) fn new(width: usize, k: usize) -> Self {
        let strips = |count| vec![Strip::ZERO; count];
        Self { columns: strips(width), shares: strips(k), log_densities: Strip::ZERO, offsets: strips(width) }
    }

    pub(super) fn load(&mut self, input: Input<'_>, rows: Range<usize>) {
        match_numeric!(input.rows,
            dense => for (lane, row) in rows.enumerate() {
                self.columns.iter_mut().zip(dense.row(row)).for_each(|(column, value)| column.0[lane] = value.to_f64());
            },
            _ => (),
            _ => (),
        );
    }

    /// Fills the shares and the log densities.
    #[inline(always)]
    pub(super) fn expect<S: Simd>(&mut self, simd: S, gaussians: &[Gaussian<'_>]) {
        let mut greatest = [f64x8::splat(simd, f64::MIN); VECTORS];
        for (component, gaussian) in gaussians.iter().enumerate() {
            for (vector, squared) in self.whitened_squares(simd, gaussian).into_iter().enumerate() {
                // A row so far off that its square overflows still gets a finite density.
                let log_density = squared.simd_lt(1e300).select(squared, f64x8::splat(simd, 1e300)) * -0.5
                    + gaussian.log_peak;
                greatest[vector] = greatest[vector].max(log_density);
                self.shares[component].set(vector, log_density);
            }
        }
        for (vector, greatest) in greatest.into_iter().enumerate() {
            let mut total = f64x8::splat(simd, 0.0);
            for shares in &mut self.shares {
                let odds = exp(simd, shares.get(simd, vector) - greatest);
                shares.set(vector, odds);
                total += odds;
            }
            let inverse = f64x8::splat(simd, 1.0) / total;
            for shares in &mut self.shares {
                shares.set(vector, shares.get(simd, vector) * inverse);
            }
            self.log_densities.set(vector, greatest + f64x8::load_array(simd, total.to_array().map(f64::ln)));
        }
    }

    /// Each row's squared Mahalanobis distance.
    #[inline(always)]
    fn whitened_squares<S: Simd>(&mut self, simd: S, gaussian: &Gaussian<'_>) -> [f64x8<S>; VECTORS] {
        let (is_diagonal, mut whitening) =
            (gaussian.whitening.len() == self.columns.len(), &gaussian.whitening[..]);
        let mut squares = [f64x8::splat(simd, 0.0); VECTORS];
        for (column, (values, &mean)) in self.columns.iter().zip(gaussian.mean).enumerate() {
            let (factors, rest) = whitening.split_at(if is_diagonal { 1 } else { column + 1 });
            let (earlier, own) = (&factors[..factors.len() - 1], factors[factors.len() - 1]);
            let mut whitened = [f64x8::splat(simd, 0.0); VECTORS];
            for (vector, whitened) in whitened.iter_mut().enumerate() {
                let offsets = values.get(simd, vector) - mean;
                self.offsets[column].set(vector, offsets);
                *whitened = offsets * own;
            }
            for (offsets, &factor) in self.offsets.iter().zip(earlier) {
                for (vector, whitened) in whitened.iter_mut().enumerate() {
                    *whitened += offsets.get(simd, vector) * factor;
                }
            }
            for (square, whitened) in squares.iter_mut().zip(whitened) {
                *square += whitened * whitened;
            }
            whitening = rest;
        }
        squares
    }
}

/// e to a power of at most 0, to 13 digits. It is 0 where it could not change a sum that holds 1.
#[inline(always)]
fn exp<S: Simd>(simd: S, power: f64x8<S>) -> f64x8<S> {
    /// Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    let (counts, zero) = (power.simd_gt(-40.0), f64x8::splat(simd, 0.0));
    if counts.all_false() {
        return zero;
    }
    let power = power.max(-40.0);
    let doublings = power * std::f64::consts::LOG2_E + ROUNDER;
    let rest = power - (doublings - ROUNDER) * std::f64::consts::LN_2;
    let mut series = f64x8::splat(simd, 1.0);
    for term in (1..12).rev() {
        series = series * (rest * (1.0 / f64::from(term))) + 1.0;
    }
    let exponent: u64x8<S> = doublings.bitcast();
    counts.select((series.bitcast::<u64x8<S>>() + (exponent << 52)).bitcast(), zero)
}
