use rayon::prelude::*;

use crate::error::check_row_count;
use crate::{Buffer, Error, Real, Result};

/// Numeric rows, stored one after another.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Dense<'a, T> {
    values: Buffer<'a, T>,
    width: usize,
}

crate::checked_serde!(Dense<'_, T>, T: Real);

impl<'a, T: Real> Dense<'a, T> {
    /// Rows of `width` values each. The values are not read: see [`Dense::check_finite`].
    pub fn new(values: impl Into<Buffer<'a, T>>, width: usize) -> Result<Self> {
        Self { values: values.into(), width }.checked()
    }

    fn checked(self) -> Result<Self> {
        if self.width == 0 {
            return Err(Error::input("the rows have no columns"));
        }
        if !self.values.len().is_multiple_of(self.width) {
            let (count, width) = (self.values.len(), self.width);
            return Err(Error::input(format!("{count} values do not make whole rows of {width} columns")));
        }
        check_row_count(self.len())?;
        Ok(self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// All values, row after row.
    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values as a vector, copied unless they are owned already.
    pub fn into_values(self) -> Vec<T> {
        self.values.into_vec()
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.width..][..self.width]
    }

    /// Each row in order.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, T> {
        self.values.chunks_exact(self.width)
    }

    /// Borrows the rows.
    pub fn view(&self) -> Dense<'_, T> {
        Dense { values: self.values.view(), width: self.width }
    }

    /// The same rows, free of any borrow.
    pub fn into_owned(self) -> Dense<'static, T> {
        Dense { values: self.values.into_owned(), width: self.width }
    }

    /// Copies the rows with these numbers, in this order.
    pub fn select(&self, chosen: &[u32]) -> Dense<'static, T> {
        Dense { values: super::gather(&self.values, self.width, chosen).into(), width: self.width }
    }

    /// Fails at the first NaN or infinity. Otherwise gives the greatest magnitude of any value.
    pub fn check_finite(&self) -> Result<f64> {
        greatest_magnitude(&self.values).map_err(|at| not_finite(at / self.width, at % self.width))
    }
}

/// The greatest magnitude, or the position of the first value that is not finite.
pub(super) fn greatest_magnitude<T: Real>(values: &[T]) -> Result<f64, usize> {
    // Magnitudes order as their bit patterns do, with infinity and NaN on top; an integer maximum vectorises.
    let greatest = values.par_chunks(1 << 16).map(|chunk| {
        crate::vectorized!(_ => {
            let mut greatest = 0;
            for value in chunk {
                greatest = value.to_f64().abs().to_bits().max(greatest);
            }
            greatest
        })
    });
    match f64::from_bits(greatest.max().unwrap_or(0)) {
        greatest if greatest.is_finite() => Ok(greatest),
        _ => Err(values.iter().take_while(|value| value.to_f64().is_finite()).count()),
    }
}

pub(super) fn not_finite(row: usize, column: usize) -> Error {
    Error::Cell { row, column, problem: "the value is missing or not finite".into() }
}
