use std::fmt::{Debug, Display};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::{Dense, Rows, Sparse};

/// `f32` or `f64`: the two types in which numeric rows are stored.
pub trait Real:
    Copy
    + Default
    + PartialOrd
    + Debug
    + Display
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + Sum
{
    /// Zero.
    const ZERO: Self;
    /// The gap between 1 and the next larger value.
    const EPSILON: f64;
    /// Widens, exactly.
    fn to_f64(self) -> f64;
    /// Rounds to the nearest value.
    fn from_f64(value: f64) -> Self;
    #[doc(hidden)]
    fn dense_rows(rows: Dense<'_, Self>) -> Rows<'_>;
    #[doc(hidden)]
    fn sparse_rows(rows: Sparse<'_, Self>) -> Rows<'_>;
}

macro_rules! real {
    ($type:ty, $dense:ident, $sparse:ident) => {
        impl Real for $type {
            const ZERO: Self = 0.0;
            const EPSILON: f64 = <$type>::EPSILON as f64;

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $type
            }

            fn dense_rows(rows: Dense<'_, Self>) -> Rows<'_> {
                Rows::$dense(rows)
            }

            fn sparse_rows(rows: Sparse<'_, Self>) -> Rows<'_> {
                Rows::$sparse(rows)
            }
        }
    };
}

real!(f32, Dense32, Sparse32);
real!(f64, Dense64, Sparse64);
