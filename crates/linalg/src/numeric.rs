//! Small helpers on numeric rows that the transforms and the SVD share.

use std::ops::Range;

use ryvas_core::{Error, Real, Result, Rows, Sparse, match_numeric};

/// A power of two that brings `magnitude` near 1. Multiplying by it is exact, and keeps squares in range.
pub(crate) fn unit_for(magnitude: f64) -> f64 {
    if magnitude == 0.0 {
        return 1.0;
    }
    let exponent = (magnitude.to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}

/// The rows as dense or sparse numbers; bits become sparse ones. `job` names the caller in an error.
pub(crate) fn as_numbers<'a>(rows: Rows<'a>, job: &str) -> Result<Rows<'a>> {
    match rows {
        Rows::Bits(bits) => {
            let (mut offsets, mut columns) = (vec![0], Vec::new());
            for row in 0..bits.len() {
                columns.extend((0..bits.width() as u32).filter(|&column| bits.get(row, column as usize)));
                offsets.push(columns.len());
            }
            let ones = vec![1f32; columns.len()];
            Ok(Sparse::new(offsets, columns, ones, bits.width())?.into())
        }
        Rows::Mixed(_) => Err(Error::input(format!(
            "{job} needs numbers, and these rows have categories; choose numeric columns"
        ))),
        numbers => Ok(numbers),
    }
}

/// Fails unless `rows` have the `fitted` columns. Sparse files may leave out trailing empty ones.
pub(crate) fn check_width(rows: &Rows<'_>, fitted: usize) -> Result<()> {
    let (width, is_sparse) = (rows.width(), matches!(rows, Rows::Sparse32(_) | Rows::Sparse64(_)));
    if width == fitted || (is_sparse && width < fitted) {
        return Ok(());
    }
    Err(Error::input(format!("the rows have {width} columns where {fitted} are expected")))
}

/// Calls `visit(row, column, value)` on each stored cell of some rows.
pub(crate) fn for_each_cell(rows: &Rows<'_>, range: Range<usize>, mut visit: impl FnMut(usize, usize, f64)) {
    for row in range {
        match_numeric!(
            rows,
            dense => dense.row(row).iter().enumerate().for_each(|(column, x)| visit(row, column, x.to_f64())),
            sparse => {
                let (columns, values) = sparse.row(row);
                columns.iter().zip(values).for_each(|(&column, x)| visit(row, column as usize, x.to_f64()));
            },
            _ => {},
        );
    }
}
