//! Vectors of doubles, as all exact kernels here use them.

use fearless_simd::{Simd, f64x8, prelude::*};

pub(crate) const LANES: usize = 8;

/// One vector's values, which never straddle two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub(crate) T);

/// The sum of the lanes, in the same order at every SIMD level.
#[inline(always)]
pub(crate) fn total<S: Simd>(lanes: f64x8<S>) -> f64 {
    let (low, high) = lanes.split();
    let (low, high) = (low + high).split();
    let pair = low + high;
    pair[0] + pair[1]
}
