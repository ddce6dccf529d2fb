//! Edits dense or sparse rows of either precision as columns with `f64` values.

use std::ops::Range;

use rayon::prelude::*;
use ryvas_core::{Dense, Error, Real, Result, Rows, Sparse, match_numeric};

const ROWS_PER_TASK: usize = 512;

/// A change to the stored cells of one row.
pub(super) trait RowEdit: Sync {
    /// Fails with the position of a cell that it cannot take, and the cause.
    fn edit(&self, columns: &[u32], values: &mut [f64]) -> Result<(), (usize, &'static str)>;
}

/// Edits every row. The result has `width` columns.
pub(super) fn edit_rows<'a>(rows: Rows<'a>, width: usize, edit: &dyn RowEdit) -> Result<Rows<'a>> {
    let count = rows.len();
    match_numeric!(
        rows,
        dense => {
            let (columns, mut values): (Vec<u32>, _) = ((0..width as u32).collect(), dense.into_values());
            edit_values(&mut values, count, &|_| &columns, edit)?;
            Ok(Dense::new(values, width)?.into())
        },
        sparse => {
            let (offsets, columns, mut values) = sparse.into_parts();
            edit_values(&mut values, count, &|row| &columns[offsets[row]..offsets[row + 1]], edit)?;
            Ok(Sparse::new(offsets, columns, values, width)?.into())
        },
        other => Ok(other),
    )
}

fn edit_values<'c, T: Real>(
    mut values: &mut [T],
    rows: usize,
    columns_of: &(dyn Fn(usize) -> &'c [u32] + Sync),
    edit: &dyn RowEdit,
) -> Result<()> {
    let tasks: Vec<_> = (0..rows)
        .step_by(ROWS_PER_TASK)
        .map(|first| {
            let rows = first..rows.min(first + ROWS_PER_TASK);
            let cells = rows.clone().map(|row| columns_of(row).len()).sum();
            (rows, values.split_off_mut(..cells).unwrap_or_default())
        })
        .collect();
    let edit_task = |(rows, mut values): (Range<usize>, &mut [T])| {
        let mut wide = Vec::new();
        for row in rows {
            let columns = columns_of(row);
            let stored = values.split_off_mut(..columns.len()).unwrap_or_default();
            let fault = |(at, problem): (usize, &str)| Error::Cell {
                row,
                column: columns[at] as usize,
                problem: problem.into(),
            };
            wide.clear();
            wide.extend(stored.iter().map(|value| value.to_f64()));
            edit.edit(columns, &mut wide).map_err(fault)?;
            stored.iter_mut().zip(&wide).for_each(|(value, &new)| *value = T::from_f64(new));
            if let Some(at) = stored.iter().position(|value| value.to_f64().is_infinite()) {
                return Err(fault((at, "the value is infinite, or too large once scaled")));
            }
        }
        Ok(())
    };
    tasks.into_par_iter().find_map_first(|task| edit_task(task).err()).map_or(Ok(()), Err)
}
