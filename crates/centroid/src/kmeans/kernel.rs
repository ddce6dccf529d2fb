//! The exact arithmetic of k-means: double precision, in one fixed order at every SIMD level.

use fearless_simd::{Simd, f64x8, prelude::*};
use ryvas_core::{Real, vectorized};

use crate::lanes::{LANES, total};

/// Up to this many columns are summed in order, and more in lanes.
pub(super) const NARROW: usize = 16;

/// The squared distance from `row`, times `factor`, to `center`.
#[inline(always)]
pub(super) fn squared_distance<T: Real>(row: &[T], factor: f64, center: &[f64]) -> f64 {
    if row.len() <= NARROW {
        return squared_in_order(row, factor, center);
    }
    squared_in_lanes(row, factor, center)
}

#[inline(always)]
fn squared_in_order<T: Real>(row: &[T], factor: f64, center: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (value, center) in row.iter().zip(center) {
        let gap = value.to_f64() * factor - center;
        sum += gap * gap;
    }
    sum
}

fn squared_in_lanes<T: Real>(row: &[T], factor: f64, center: &[f64]) -> f64 {
    let ((row, row_rest), (center, center_rest)) = (row.as_chunks::<LANES>(), center.as_chunks::<LANES>());
    vectorized!(simd => {
        let mut sums = [f64x8::splat(simd, 0.0); 2];
        for (values, center) in row.iter().zip(center) {
            let gap = widen(simd, values) * factor - f64x8::from_slice(simd, center);
            // Two sums take turns, so that neither waits for the last addition.
            sums = [sums[1], sums[0] + gap * gap];
        }
        total(sums[0] + sums[1]) + squared_in_order(row_rest, factor, center_rest)
    })
}

/// The squared length of `values` times `factor`.
pub(super) fn squared_length<T: Real>(values: &[T], factor: f64) -> f64 {
    let (values, rest) = values.as_chunks::<LANES>();
    vectorized!(simd => {
        let mut sum = f64x8::splat(simd, 0.0);
        for values in values {
            let values = widen(simd, values) * factor;
            sum += values * values;
        }
        total(sum) + squared_in_order(rest, factor, &[0.0; LANES])
    })
}

/// Adds `row`, times `factor`, to `sum`.
#[inline(always)]
pub(super) fn add_scaled<T: Real>(sum: &mut [f64], row: &[T], factor: f64) {
    for (sum, value) in sum.iter_mut().zip(row) {
        *sum += value.to_f64() * factor;
    }
}

#[inline(always)]
fn widen<S: Simd, T: Real>(simd: S, values: &[T; LANES]) -> f64x8<S> {
    let mut wide = [0.0; LANES];
    for lane in 0..LANES {
        wide[lane] = values[lane].to_f64();
    }
    f64x8::load_array(simd, wide)
}
