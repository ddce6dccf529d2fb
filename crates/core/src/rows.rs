mod bits;
mod dense;
mod mixed;
mod sparse;

pub use bits::Bits;
pub use dense::Dense;
pub use mixed::{Column, MISSING_CATEGORY, Mixed};
pub use sparse::Sparse;

use crate::Real;

/// Rows of any kind.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Rows<'a> {
    /// Dense, single precision.
    Dense32(Dense<'a, f32>),
    /// Dense, double precision.
    Dense64(Dense<'a, f64>),
    /// Sparse, single precision. Baskets are sparse rows of ones.
    Sparse32(Sparse<'a, f32>),
    /// Sparse, double precision.
    Sparse64(Sparse<'a, f64>),
    /// Fingerprints and other yes-or-no rows.
    Bits(Bits<'a>),
    /// Categories, or categories and numbers, with missing cells.
    Mixed(Mixed<'a>),
}

macro_rules! any_kind {
    ($rows:expr, $each:ident => $body:expr) => {
        match $rows {
            Rows::Dense32($each) => $body,
            Rows::Dense64($each) => $body,
            Rows::Sparse32($each) => $body,
            Rows::Sparse64($each) => $body,
            Rows::Bits($each) => $body,
            Rows::Mixed($each) => $body,
        }
    };
}

/// Matches numeric [`Rows`] with one body for both precisions:
/// `match_numeric!(&rows, dense => f(dense), sparse => g(sparse), _ => refuse())`.
#[macro_export]
macro_rules! match_numeric {
    ($rows:expr, $dense:pat => $if_dense:expr, $sparse:pat => $if_sparse:expr, $other:pat => $otherwise:expr $(,)?) => {
        match $rows {
            $crate::Rows::Dense32($dense) => $if_dense,
            $crate::Rows::Dense64($dense) => $if_dense,
            $crate::Rows::Sparse32($sparse) => $if_sparse,
            $crate::Rows::Sparse64($sparse) => $if_sparse,
            $other => $otherwise,
        }
    };
}

impl Rows<'_> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        any_kind!(self, rows => rows.len())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        any_kind!(self, rows => rows.width())
    }

    /// Borrows the rows.
    pub fn view(&self) -> Rows<'_> {
        any_kind!(self, rows => rows.view().into())
    }

    /// The same rows, free of any borrow.
    pub fn into_owned(self) -> Rows<'static> {
        any_kind!(self, rows => rows.into_owned().into())
    }

    /// Copies the rows with these numbers, in this order.
    pub fn select(&self, chosen: &[u32]) -> Rows<'static> {
        any_kind!(self, rows => rows.select(chosen).into())
    }
}

impl<'a, T: Real> From<Dense<'a, T>> for Rows<'a> {
    fn from(rows: Dense<'a, T>) -> Self {
        T::dense_rows(rows)
    }
}

impl<'a, T: Real> From<Sparse<'a, T>> for Rows<'a> {
    fn from(rows: Sparse<'a, T>) -> Self {
        T::sparse_rows(rows)
    }
}

impl<'a> From<Bits<'a>> for Rows<'a> {
    fn from(rows: Bits<'a>) -> Self {
        Self::Bits(rows)
    }
}

impl<'a> From<Mixed<'a>> for Rows<'a> {
    fn from(rows: Mixed<'a>) -> Self {
        Self::Mixed(rows)
    }
}

impl<'a> From<&'a Rows<'_>> for Rows<'a> {
    fn from(rows: &'a Rows<'_>) -> Self {
        rows.view()
    }
}

/// Copies the chosen rows of a row-major matrix.
fn gather<T: Copy + Default + Send + Sync>(values: &[T], width: usize, chosen: &[u32]) -> Vec<T> {
    use rayon::prelude::*;

    let mut gathered = vec![T::default(); chosen.len() * width];
    gathered.par_chunks_mut(width).zip(chosen).with_min_len(1024).for_each(|(copy, &row)| {
        copy.copy_from_slice(&values[row as usize * width..][..width]);
    });
    gathered
}
