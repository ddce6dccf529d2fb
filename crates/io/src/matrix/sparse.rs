//! Sparse rows put together from what the formats give.

use rayon::prelude::*;
use ryvas_core::{Real, Result, Sparse};

use crate::Strings;
use crate::fault::damaged;
use crate::lines::{Lines, Text};

/// Rows that grow a cell at a time. The adjacency lists of an unweighted graph have no values.
pub(crate) struct Lists<T = f64> {
    pub(crate) offsets: Vec<usize>,
    pub(crate) columns: Vec<u32>,
    pub(crate) values: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { offsets: vec![0], columns: Vec::new(), values: Vec::new() }
    }
}

impl<T: Real> Lists<T> {
    pub(crate) fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(crate) fn push(&mut self, column: u32, value: T) {
        self.columns.push(column);
        self.values.push(value);
    }

    pub(crate) fn end_row(&mut self) {
        self.offsets.push(self.columns.len());
    }

    pub(crate) fn append(&mut self, later: &Self) {
        self.offsets.extend(later.offsets[1..].iter().map(|end| end + self.columns.len()));
        self.columns.extend_from_slice(&later.columns);
        self.values.extend_from_slice(&later.values);
    }

    /// Drops empty rows at the end, which blank lines made, until `rows` are left.
    pub(crate) fn trim_to(&mut self, rows: usize) {
        while self.len() > rows && self.offsets[self.len() - 1] == self.columns.len() {
            self.offsets.pop();
        }
    }

    pub(crate) fn finish(self, width: usize) -> Result<Sparse<'static, T>> {
        from_rows(self.offsets, self.columns, self.values, width)
    }
}

impl Lists {
    /// Joins what `parse` makes of each block: its rows, and a class for each.
    pub(crate) fn read_labelled(
        text: &Text,
        start: usize,
        parse: impl Fn(Lines<'_>) -> Result<(Self, Strings)> + Sync,
    ) -> Result<(Self, Strings)> {
        let (mut all, mut all_classes) = (Self::default(), Strings::default());
        text.parse_blocks(start, parse, |(lists, classes)| {
            all.append(&lists);
            all_classes.extend(classes.iter());
            Ok(())
        })?;
        Ok((all, all_classes))
    }
}

/// Rows whose cells are in any order, though seldom out of it.
pub(super) fn from_rows<T: Real>(
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<T>,
    width: usize,
) -> Result<Sparse<'static, T>> {
    let rises =
        |ends: &[usize]| columns.get(ends[0]..ends[1]).is_some_and(|row| row.is_sorted_by(|a, b| a < b));
    match offsets.par_windows(2).with_min_len(1024).all(rises) {
        true => Sparse::new(offsets, columns, values, width),
        false => Sparse::from_unsorted(offsets, columns, values, width),
    }
}

/// A matrix from the row, column and value of each cell. Repeated cells are summed.
pub(super) fn from_cells<T: Real>(
    height: usize,
    width: usize,
    rows: &[u32],
    columns: &[u32],
    values: &[T],
) -> Result<Sparse<'static, T>> {
    if rows.len() != values.len()
        || columns.len() != values.len()
        || rows.iter().any(|&row| row as usize >= height)
    {
        return Err(damaged("its cells do not match its shape"));
    }
    let mut offsets = vec![0; height + 1];
    rows.iter().for_each(|&row| offsets[row as usize] += 1);
    (0..height).for_each(|row| offsets[row + 1] += offsets[row]);
    let (mut sorted_columns, mut sorted_values) = (vec![0; values.len()], vec![T::ZERO; values.len()]);
    for cell in (0..values.len()).rev() {
        let end = &mut offsets[rows[cell] as usize];
        *end -= 1;
        (sorted_columns[*end], sorted_values[*end]) = (columns[cell], values[cell]);
    }
    from_rows(offsets, sorted_columns, sorted_values, width)
}
