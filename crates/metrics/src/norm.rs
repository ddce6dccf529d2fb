//! The exact kernel for numeric rows: a fold over the differences of their coordinates, in double precision.
//!
//! The order of the fold is fixed, so its bits do not depend on how it is vectorised. Narrow rows fold their
//! columns in order. Wide rows fold every eighth column into one of eight lanes, and then the lanes in order.

use fearless_simd::{f64x8, prelude::*};

/// The most columns that are folded in plain order.
pub(crate) const NARROW: usize = 16;

/// How differences of coordinates fold into a *key*: a number that rises with the distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Norm {
    /// The sum of their squares.
    Squares,
    /// The sum of their magnitudes.
    Magnitudes,
    /// Their greatest magnitude.
    Greatest,
    /// The sum of their magnitudes to this power.
    Powers(f64),
    /// Minkowski's distance itself, for a power so high that the sum would leave the range of `f64`.
    Steep(f64),
    /// How many are not 0.
    Unequal,
}

/// Runs `$body` with `$fixed` a constant for the common norms, so that their kernels hold no branch.
#[macro_export]
#[doc(hidden)]
macro_rules! with_fixed_norm {
    ($norm:expr, $fixed:ident => $body:expr) => {
        match $norm {
            $crate::Norm::Squares => {
                let $fixed = $crate::Norm::Squares;
                $body
            }
            $crate::Norm::Magnitudes => {
                let $fixed = $crate::Norm::Magnitudes;
                $body
            }
            $fixed => $body,
        }
    };
}

impl Norm {
    pub(crate) fn minkowski(p: f64) -> Self {
        if p > 16.0 { Self::Steep(p) } else { Self::Powers(p) }
    }

    /// Folds one more difference into a key.
    #[inline(always)]
    pub fn fold(self, key: f64, difference: f64) -> f64 {
        self.combine(key, self.term(difference))
    }

    #[inline(always)]
    pub(crate) fn term(self, difference: f64) -> f64 {
        match self {
            Self::Squares => difference * difference,
            Self::Magnitudes | Self::Greatest | Self::Steep(_) => difference.abs(),
            Self::Powers(p) => power(difference.abs(), p),
            Self::Unequal => f64::from(difference != 0.0),
        }
    }

    /// Joins the keys of two sets of columns.
    #[inline(always)]
    pub(crate) fn combine(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Greatest => a.max(b),
            Self::Steep(p) => steep_sum(a, b, p),
            _ => a + b,
        }
    }

    /// [`Norm::fold`] in each lane.
    #[inline(always)]
    pub fn fold_lanes<S: Simd>(self, keys: f64x8<S>, differences: f64x8<S>) -> f64x8<S> {
        match self {
            Self::Squares => keys + differences * differences,
            Self::Magnitudes => keys + differences.abs(),
            Self::Greatest => keys.max(differences.abs()),
            Self::Unequal => differences.simd_eq(0.0).select(keys, keys + 1.0),
            Self::Powers(p) if is_in_halves(p) => {
                let magnitudes = differences.abs();
                let mut powers = if p.fract() == 0.0 { magnitudes } else { magnitudes.sqrt() };
                for _ in 1..p.ceil() as u32 {
                    powers *= magnitudes;
                }
                keys + powers
            }
            _ => self.fold_each(*keys, *differences).simd_into(keys.simd),
        }
    }

    /// [`Norm::combine`] in each lane.
    #[inline(always)]
    pub(crate) fn combine_lanes<S: Simd>(self, a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        match self {
            Self::Greatest => a.max(b),
            Self::Steep(_) => self.fold_each(*a, *b).simd_into(a.simd),
            _ => a + b,
        }
    }

    #[inline(never)]
    fn fold_each(self, keys: [f64; 8], differences: [f64; 8]) -> [f64; 8] {
        std::array::from_fn(|lane| self.fold(keys[lane], differences[lane]))
    }
}

/// Whether products and one square root make the power.
#[inline(always)]
fn is_in_halves(p: f64) -> bool {
    (2.0 * p).fract() == 0.0
}

#[inline(always)]
fn power(magnitude: f64, p: f64) -> f64 {
    if !is_in_halves(p) {
        return magnitude.powf(p);
    }
    let first = if p.fract() == 0.0 { magnitude } else { magnitude.sqrt() };
    (1..p.ceil() as u32).fold(first, |power, _| power * magnitude)
}

/// (aᵖ + bᵖ)^(1/p) without forming either power.
fn steep_sum(a: f64, b: f64, p: f64) -> f64 {
    let (small, large) = (a.min(b), a.max(b));
    if small == 0.0 { large } else { large * (1.0 + (small / large).powf(p)).powf(1.0 / p) }
}
