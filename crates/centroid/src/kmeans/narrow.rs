//! Exact distances for rows of few columns, where a filter would cost more than it saves.
//!
//! Each lane holds a row and the centres go by one at a time, so nothing branches and any k fills the lanes.

use fearless_simd::{Simd, f64x8, prelude::*};
use ryvas_core::{Dense, Real};

use super::drifts::{root_above, root_below};
use super::finder::{Best, NONE};
use super::kernel::NARROW;
use super::means::Means;
use super::points::{Points, match_rows};
use crate::lanes::LANES;

const VECTORS: usize = 4;
/// The number of rows in a packet.
pub(super) const PACKET: usize = LANES * VECTORS;

/// Some rows, column by column. Lanes past the last row hold anything.
#[repr(align(64))]
pub(super) struct Packet {
    columns: [[f64; PACKET]; NARROW],
}

/// For each row of a packet, its nearest centre and the squared distances to that and to the next.
pub(super) struct TwoNearest {
    centers: [f64; PACKET],
    first: [f64; PACKET],
    second: [f64; PACKET],
}

impl TwoNearest {
    /// Bounds above each row's distance to its nearest centre, and below that to any other.
    #[inline(always)]
    pub(super) fn bounds(&self) -> ([f32; PACKET], [f32; PACKET]) {
        let (mut upper, mut lower) = ([0.0; PACKET], [0.0; PACKET]);
        for lane in 0..PACKET {
            (upper[lane], lower[lane]) = (root_above(self.first[lane]), root_below(self.second[lane] as f32));
        }
        (upper, lower)
    }

    #[inline(always)]
    pub(super) fn best(&self, lane: usize) -> Best {
        Best { center: self.centers[lane].to_bits() as u32, squared: self.first[lane] }
    }
}

/// A centre's number as the bits of a lane, which are only compared and copied. The exponent keeps it normal.
#[inline(always)]
fn tag(center: u32) -> f64 {
    f64::from_bits(1f64.to_bits() | u64::from(center))
}

impl Packet {
    pub(super) fn new() -> Self {
        Self { columns: [[0.0; PACKET]; NARROW] }
    }

    #[inline(always)]
    pub(super) fn load(&mut self, points: &Points<'_>, rows: &[u32]) {
        match_rows!(points, dense => self.transpose(dense, rows), _ => ());
        if let Some(factors) = points.factors() {
            for column in &mut self.columns[..points.width()] {
                column.iter_mut().zip(rows).for_each(|(value, &row)| *value *= factors[row as usize]);
            }
        }
    }

    #[inline(always)]
    fn transpose<T: Real>(&mut self, dense: &Dense<'_, T>, rows: &[u32]) {
        let (values, width) = (dense.values(), dense.width());
        for (at, column) in self.columns[..width].iter_mut().enumerate() {
            column
                .iter_mut()
                .zip(rows)
                .for_each(|(value, &row)| *value = values[row as usize * width + at].to_f64());
        }
    }

    /// The same bits as [`Points::squared`].
    #[inline(always)]
    fn squared<S: Simd>(&self, simd: S, center: &[f64]) -> [f64x8<S>; VECTORS] {
        let mut sums = [f64x8::splat(simd, 0.0); VECTORS];
        for (vector, sum) in sums.iter_mut().enumerate() {
            let gap = lanes(simd, &self.columns[0], vector) - center[0];
            *sum = gap * gap;
        }
        for (column, &value) in self.columns[1..].iter().zip(&center[1..]) {
            for (vector, sum) in sums.iter_mut().enumerate() {
                let gap = lanes(simd, column, vector) - value;
                *sum += gap * gap;
            }
        }
        sums
    }

    /// Among `centers`, which rise; each row skips the centre that `barred` gives it.
    #[inline(always)]
    pub(super) fn two_nearest<S: Simd>(
        &self,
        simd: S,
        means: &Means,
        centers: &[u32],
        barred: Option<[u32; PACKET]>,
    ) -> TwoNearest {
        let (far, barred) = (f64x8::splat(simd, f64::INFINITY), barred.map(|barred| barred.map(tag)));
        let (mut nearest, mut first, mut second) =
            ([f64x8::splat(simd, tag(NONE)); VECTORS], [far; VECTORS], [far; VECTORS]);
        for &center in centers {
            let (mut squared, center) =
                (self.squared(simd, means.center(center as usize)), f64x8::splat(simd, tag(center)));
            if let Some(barred) = &barred {
                for (vector, squared) in squared.iter_mut().enumerate() {
                    *squared = lanes(simd, barred, vector).simd_eq(center).select(far, *squared);
                }
            }
            for vector in 0..VECTORS {
                nearest[vector] = squared[vector].simd_lt(first[vector]).select(center, nearest[vector]);
                second[vector] = second[vector].min(first[vector].max(squared[vector]));
                first[vector] = first[vector].min(squared[vector]);
            }
        }
        TwoNearest { centers: flatten(nearest), first: flatten(first), second: flatten(second) }
    }

    /// The squared distances to `center`, and a bit for each lane where that is below its ceiling.
    #[inline(always)]
    pub(super) fn within<S: Simd>(
        &self,
        simd: S,
        center: &[f64],
        ceilings: &[f64; PACKET],
    ) -> ([f64; PACKET], u64) {
        let (squared, mut mask) = (self.squared(simd, center), 0);
        for (vector, squared) in squared.iter().enumerate() {
            mask |= squared.simd_lt(lanes(simd, ceilings, vector)).to_bitmask() << (vector * LANES);
        }
        (flatten(squared), mask)
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, values: &[f64; PACKET], vector: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &values[vector * LANES..][..LANES])
}

#[inline(always)]
fn flatten<S: Simd>(vectors: [f64x8<S>; VECTORS]) -> [f64; PACKET] {
    let mut values = [0.0; PACKET];
    for vector in 0..VECTORS {
        vectors[vector].store_slice(&mut values[vector * LANES..][..LANES]);
    }
    values
}
