use rayon::prelude::*;

use super::dense::{greatest_magnitude, not_finite};
use crate::error::check_row_count;
use crate::{Buffer, Dense, Error, Real, Result};

/// Numeric rows that store only some cells (compressed sparse rows). The others are 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Sparse<'a, T> {
    offsets: Buffer<'a, usize>,
    columns: Buffer<'a, u32>,
    values: Buffer<'a, T>,
    width: usize,
}

crate::checked_serde!(Sparse<'_, T>, T: Real);

impl<'a, T: Real> Sparse<'a, T> {
    /// Row `i` holds the `columns` and `values` at `offsets[i]..offsets[i + 1]`, its columns rising strictly.
    pub fn new(
        offsets: impl Into<Buffer<'a, usize>>,
        columns: impl Into<Buffer<'a, u32>>,
        values: impl Into<Buffer<'a, T>>,
        width: usize,
    ) -> Result<Self> {
        Self { offsets: offsets.into(), columns: columns.into(), values: values.into(), width }.checked()
    }

    /// As [`Sparse::new`], with each row's cells in any order. Cells that repeat a column are summed.
    pub fn from_unsorted(
        mut offsets: Vec<usize>,
        mut columns: Vec<u32>,
        mut values: Vec<T>,
        width: usize,
    ) -> Result<Self> {
        check_offsets(&offsets, columns.len(), values.len())?;
        let (mut start, mut kept, mut cells) = (0, 0, Vec::new());
        for end in &mut offsets[1..] {
            cells.clear();
            cells.extend((start..*end).map(|at| (columns[at], values[at])));
            cells.sort_by_key(|cell| cell.0);
            for run in cells.chunk_by(|a, b| a.0 == b.0) {
                (columns[kept], values[kept]) = (run[0].0, run.iter().map(|cell| cell.1).sum());
                kept += 1;
            }
            start = std::mem::replace(end, kept);
        }
        columns.truncate(kept);
        values.truncate(kept);
        Self::new(offsets, columns, values, width)
    }

    /// The non-zero cells of dense rows.
    pub fn from_dense(rows: &Dense<'_, T>) -> Self {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in rows.iter() {
            for (column, &value) in (0..).zip(row).filter(|(_, value)| **value != T::ZERO) {
                columns.push(column);
                values.push(value);
            }
            offsets.push(columns.len());
        }
        Self { offsets: offsets.into(), columns: columns.into(), values: values.into(), width: rows.width() }
    }

    fn checked(self) -> Result<Self> {
        check_offsets(&self.offsets, self.columns.len(), self.values.len())?;
        let is_sound = |columns: &[u32]| {
            columns.is_sorted_by(|a, b| a < b)
                && columns.last().is_none_or(|&last| (last as usize) < self.width)
        };
        match (0..self.len()).into_par_iter().with_min_len(1024).find_first(|&row| !is_sound(self.row(row).0))
        {
            Some(row) => Err(Error::Row {
                row,
                problem: format!("its columns must rise and stay below {}", self.width),
            }),
            None => Ok(self),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Where each row starts, and where the last one ends.
    #[inline]
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The column of each stored cell.
    #[inline]
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The value of each stored cell.
    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Offsets, columns and values as vectors, copied unless they are owned already.
    pub fn into_parts(self) -> (Vec<usize>, Vec<u32>, Vec<T>) {
        (self.offsets.into_vec(), self.columns.into_vec(), self.values.into_vec())
    }

    /// One row's columns and values.
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[T]) {
        let cells = self.offsets[row]..self.offsets[row + 1];
        (&self.columns[cells.clone()], &self.values[cells])
    }

    /// Borrows the rows.
    pub fn view(&self) -> Sparse<'_, T> {
        let (offsets, columns, values) = (self.offsets.view(), self.columns.view(), self.values.view());
        Sparse { offsets, columns, values, width: self.width }
    }

    /// The same rows, free of any borrow.
    pub fn into_owned(self) -> Sparse<'static, T> {
        let (offsets, columns) = (self.offsets.into_owned(), self.columns.into_owned());
        Sparse { offsets, columns, values: self.values.into_owned(), width: self.width }
    }

    /// Copies the rows with these numbers, in this order.
    pub fn select(&self, chosen: &[u32]) -> Sparse<'static, T> {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for &row in chosen {
            let cells = self.row(row as usize);
            columns.extend_from_slice(cells.0);
            values.extend_from_slice(cells.1);
            offsets.push(columns.len());
        }
        Sparse { offsets: offsets.into(), columns: columns.into(), values: values.into(), width: self.width }
    }

    /// The rows with every cell stored.
    pub fn to_dense(&self) -> Result<Dense<'static, T>> {
        let mut dense = vec![T::ZERO; self.len() * self.width];
        for row in 0..self.len() {
            let (columns, values) = self.row(row);
            for (&column, &value) in columns.iter().zip(values) {
                dense[row * self.width + column as usize] = value;
            }
        }
        Dense::new(dense, self.width)
    }

    /// Fails at the first NaN or infinity. Otherwise gives the greatest magnitude of any value.
    pub fn check_finite(&self) -> Result<f64> {
        greatest_magnitude(&self.values).map_err(|at| {
            not_finite(self.offsets.partition_point(|&start| start <= at) - 1, self.columns[at] as usize)
        })
    }
}

fn check_offsets(offsets: &[usize], columns: usize, values: usize) -> Result<()> {
    if offsets.first() != Some(&0)
        || offsets.last() != Some(&columns)
        || values != columns
        || !offsets.is_sorted()
    {
        return Err(Error::input(
            "the row offsets of a sparse matrix must rise from 0 to its number of cells",
        ));
    }
    check_row_count(offsets.len() - 1)
}
