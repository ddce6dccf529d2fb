use std::f64::consts::FRAC_PI_2;

use fearless_simd::{f64x8, prelude::*};
use ryvas_core::{Real, Rows, match_numeric};

use crate::{Norm, bounded_distance};

/// The Earth's mean radius in metres.
pub const EARTH_RADIUS: f64 = 6_371_008.8;

/// A space's rows as points. Their differences fold into a key under a [`Norm`], and the space's distance is a
/// rising function of that key.
///
/// Under cosine and correlation the points are the rows at unit length; under haversine, points on the unit
/// sphere. For up to [`Coordinates::EXACT_WIDTH`] columns, a fold in plain order gives the space's own bits.
#[derive(Clone, Copy)]
pub struct Coordinates<'a> {
    pub(crate) points: &'a Rows<'a>,
    pub(crate) placements: &'a [Placement],
    pub(crate) subset: Option<&'a [u32]>,
    pub(crate) norm: Norm,
    pub(crate) finish: Finish,
    pub(crate) bound: Option<f64>,
}

/// Takes a row's stored values to its coordinates.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    pub(crate) shift: f64,
    pub(crate) scale: f64,
}

impl Placement {
    pub(crate) const AS_STORED: Self = Self { shift: 0.0, scale: 1.0 };

    #[inline(always)]
    pub(crate) fn of(placements: &[Self], row: usize) -> Self {
        placements.get(row).copied().unwrap_or(Self::AS_STORED)
    }

    #[inline(always)]
    pub(crate) fn apply<T: Real>(self, value: T) -> f64 {
        (value.to_f64() - self.shift) * self.scale
    }
}

/// The processor follows a long row by itself once it has begun.
#[inline(always)]
pub(crate) fn prefetch_start<T>(row: &[T]) {
    ryvas_core::simd::prefetch(&row[..row.len().min(128)]);
}

/// Takes a key to a distance.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    Unchanged,
    SquareRoot,
    Root(f64),
    Share(f64),
    GreatCircle,
}

impl Finish {
    #[inline(always)]
    pub(crate) fn apply(self, key: f64) -> f64 {
        match self {
            Self::Unchanged => key,
            Self::SquareRoot => key.sqrt(),
            Self::Root(p) => key.powf(1.0 / p),
            Self::Share(whole) => key / whole,
            Self::GreatCircle => 2.0 * EARTH_RADIUS * (key.sqrt() / 2.0).min(1.0).asin(),
        }
    }

    #[inline(always)]
    fn invert(self, distance: f64) -> f64 {
        match self {
            Self::Unchanged => distance,
            Self::SquareRoot => distance * distance,
            Self::Root(p) => distance.powf(p),
            Self::Share(whole) => distance * whole,
            Self::GreatCircle => (2.0 * (distance / (2.0 * EARTH_RADIUS)).min(FRAC_PI_2).sin()).powi(2),
        }
    }
}

impl Coordinates<'_> {
    /// The most columns for which a fold in plain order is the exact kernel.
    pub const EXACT_WIDTH: usize = crate::norm::NARROW;

    /// The number of coordinates of a point.
    pub fn width(&self) -> usize {
        self.points.width()
    }

    /// How differences fold into a key.
    pub fn norm(&self) -> Norm {
        self.norm
    }

    /// Writes a row's coordinates.
    #[inline(always)]
    pub fn write(&self, row: usize, point: &mut [f64]) {
        let row = self.subset.map_or(row, |subset| subset[row] as usize);
        let placement = Placement::of(self.placements, row);
        match_numeric!(
            self.points,
            dense => {
                for (coordinate, &value) in point.iter_mut().zip(dense.row(row)) {
                    *coordinate = placement.apply(value);
                }
            },
            _ => (),
            _ => (),
        );
    }

    /// Says that a row will be written soon.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        let row = self.subset.map_or(row, |subset| subset[row] as usize);
        match_numeric!(self.points, dense => prefetch_start(dense.row(row)), _ => (), _ => ());
    }

    /// The space's distance for a key.
    #[inline(always)]
    pub fn distance(&self, key: f64) -> f64 {
        let distance = self.finish.apply(key);
        self.bound.map_or(distance, |bound| bounded_distance(distance, bound))
    }

    /// [`Coordinates::distance`] in each lane.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, keys: f64x8<S>) -> f64x8<S> {
        match (self.finish, self.bound) {
            (Finish::Unchanged, None) => keys,
            (Finish::SquareRoot, None) => keys.sqrt(),
            (Finish::Share(whole), None) => keys / whole,
            _ => keys.to_array().map(|key| self.distance(key)).simd_into(keys.simd),
        }
    }

    /// A key whose distance is at most `distance`, and one that no key within `distance` exceeds. Both are close.
    #[inline(always)]
    pub fn keys_around(&self, distance: f64) -> (f64, f64) {
        let key = |margin: f64| {
            let nudged = distance * margin;
            let unbounded = self.bound.map_or(nudged, |bound| bound * nudged / (1.0 - nudged).max(0.0));
            self.finish.invert(unbounded) * margin
        };
        (key(1.0 - 1e-9), key(1.0 + 1e-9) + f64::MIN_POSITIVE)
    }

    /// The greatest key whose distance is at most `distance`, which must be at least 0.
    pub fn greatest_key(&self, distance: f64) -> f64 {
        let is_within = |bits| self.distance(f64::from_bits(bits)) <= distance;
        let (mut within, mut beyond) = (0, f64::INFINITY.to_bits());
        while beyond - within > 1 {
            let middle = within.midpoint(beyond);
            *(if is_within(middle) { &mut within } else { &mut beyond }) = middle;
        }
        f64::from_bits(within)
    }
}
