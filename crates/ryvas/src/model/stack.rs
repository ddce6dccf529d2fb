//! New and fitted rows as one set of rows, so that one space measures between them.

use ryvas_core::{Bits, Column, Dense, Error, Mixed, Real, Result, Rows, Sparse, match_numeric};

/// `fitted` and then `new`, in the form of `fitted`: dense or sparse, of its precision, with its ranges.
pub(super) fn stack(fitted: &Rows<'_>, new: &Rows<'_>) -> Result<Rows<'static>> {
    let mismatch = || Error::input("the rows are of another kind than those that the model was fitted to");
    if new.width() != fitted.width() {
        return Err(mismatch());
    }
    match (fitted, new) {
        (Rows::Bits(fitted), Rows::Bits(new)) => {
            Ok(Bits::new([fitted.words(), new.words()].concat(), fitted.width())?.into())
        }
        (Rows::Mixed(fitted), Rows::Mixed(new)) => {
            let column = |pair: (&Column<'_>, &Column<'_>)| match pair {
                (Column::Number(fitted), Column::Number(new)) => {
                    Ok(Column::Number([&**fitted, new].concat().into()))
                }
                (Column::Category(fitted), Column::Category(new)) => {
                    Ok(Column::Category([&**fitted, new].concat().into()))
                }
                _ => Err(mismatch()),
            };
            let both =
                Mixed::new(fitted.columns().iter().zip(new.columns()).map(column).collect::<Result<_>>()?)?;
            Ok(both.with_weights(fitted.weights().to_vec())?.with_ranges(fitted.ranges().to_vec())?.into())
        }
        _ => match_numeric!(
            fitted,
            dense => {
                let values = dense_values(new).ok_or_else(mismatch)??;
                Ok(Dense::new([dense.values(), &values].concat(), dense.width())?.into())
            },
            sparse => {
                let (offsets, columns, values) = sparse_parts(new).ok_or_else(mismatch)?;
                let later = offsets[1..].iter().map(|offset| offset + sparse.columns().len());
                let offsets: Vec<_> = sparse.offsets().iter().copied().chain(later).collect();
                let (columns, values) = ([sparse.columns(), &columns].concat(), [sparse.values(), &values].concat());
                Ok(Sparse::new(offsets, columns, values, sparse.width())?.into())
            },
            _ => Err(mismatch()),
        ),
    }
}

fn cast<T: Real, U: Real>(values: &[T]) -> Vec<U> {
    values.iter().map(|value| U::from_f64(value.to_f64())).collect()
}

/// All cells of numeric rows, row after row.
pub(crate) fn dense_values<T: Real>(rows: &Rows<'_>) -> Option<Result<Vec<T>>> {
    match_numeric!(
        rows,
        dense => Some(Ok(cast(dense.values()))),
        sparse => Some(sparse.to_dense().map(|dense| cast(dense.values()))),
        _ => None,
    )
}

fn sparse_parts<T: Real>(rows: &Rows<'_>) -> Option<(Vec<usize>, Vec<u32>, Vec<T>)> {
    fn parts<T: Real, U: Real>(rows: &Sparse<'_, T>) -> (Vec<usize>, Vec<u32>, Vec<U>) {
        (rows.offsets().to_vec(), rows.columns().to_vec(), cast(rows.values()))
    }
    match_numeric!(rows, dense => Some(parts(&Sparse::from_dense(dense))), sparse => Some(parts(sparse)), _ => None)
}
