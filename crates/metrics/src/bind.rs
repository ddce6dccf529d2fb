//! Binding rows to a metric: the checks, and the choice of kernel.

use rayon::prelude::*;
use ryvas_core::{
    Bits, Column, Dense, Error, MISSING_CATEGORY, Mixed, Real, Result, Rows, Sparse, match_numeric,
};

use crate::bits::BitSpace;
use crate::coordinates::Finish;
use crate::dense::DenseSpace;
use crate::mixed::mixed_space;
use crate::sparse::SparseSpace;
use crate::{Metric, Norm, Space};

/// Binds rows of any kind to a metric. Borrowed rows are not copied.
///
/// Fails on a value that is not finite (Gower takes NaN as missing), on values whose powers would leave the
/// range of `f64`, and on [`undefined_rows`].
pub fn space<'a>(rows: impl Into<Rows<'a>>, metric: Metric) -> Result<Box<dyn Space + 'a>> {
    let (rows, metric) = (rows.into(), metric.checked()?);
    if let Some(&row) = undefined_rows(&rows, metric).first() {
        let cause = match metric {
            Metric::Cosine => "it is all zeros",
            Metric::Correlation => "it is constant",
            _ => "all its cells are missing",
        };
        return Err(Error::Row {
            row: row as usize,
            problem: format!("{cause}, so it has no {metric} distance; leave it out"),
        });
    }
    let compares_equality =
        matches!(metric, Metric::Jaccard | Metric::Hamming | Metric::Matching | Metric::Gower);
    match rows {
        Rows::Dense32(rows) => dense_space(rows, metric),
        Rows::Dense64(rows) => dense_space(rows, metric),
        Rows::Sparse32(rows) => sparse_space(rows, metric),
        Rows::Sparse64(rows) => sparse_space(rows, metric),
        Rows::Bits(_) if compares_equality => Ok(Box::new(BitSpace::new(rows, metric, None))),
        Rows::Bits(bits) => {
            let cells = (0..bits.len() * bits.width())
                .map(|at| f32::from(bits.get(at / bits.width(), at % bits.width())));
            space(Dense::new(cells.collect::<Vec<_>>(), bits.width())?, metric)
        }
        Rows::Mixed(rows) if compares_equality => Ok(mixed_space(rows, metric)),
        Rows::Mixed(rows) => space(numbers_of(&rows, metric)?, metric),
    }
}

/// The rows that have no distance to any other: zeros under cosine, constants under correlation, and rows
/// with every cell missing under Gower.
pub fn undefined_rows(rows: &Rows<'_>, metric: Metric) -> Vec<u32> {
    if !matches!(metric, Metric::Cosine | Metric::Correlation | Metric::Gower) {
        return Vec::new();
    }
    let is_undefined = |row: usize| match rows {
        Rows::Bits(bits) => {
            let set: usize = bits.row(row).iter().map(|word| word.count_ones() as usize).sum();
            metric != Metric::Gower && (set == 0 || (metric == Metric::Correlation && set == bits.width()))
        }
        Rows::Mixed(mixed) => {
            let is_missing = |(column, &weight): (&Column<'_>, &f64)| match column {
                Column::Number(values) => weight == 0.0 || values[row].is_nan(),
                Column::Category(codes) => weight == 0.0 || codes[row] == MISSING_CATEGORY,
            };
            metric == Metric::Gower && mixed.columns().iter().zip(mixed.weights()).all(is_missing)
        }
        _ => match_numeric!(
            rows,
            dense => has_no_direction(dense.row(row), dense.width(), metric),
            sparse => metric != Metric::Gower && has_no_direction(sparse.row(row).1, sparse.width(), metric),
            _ => false,
        ),
    };
    (0..rows.len() as u32)
        .into_par_iter()
        .with_min_len(4096)
        .filter(|&row| is_undefined(row as usize))
        .collect()
}

fn has_no_direction<T: Real>(stored: &[T], width: usize, metric: Metric) -> bool {
    match metric {
        Metric::Gower => stored.iter().all(|value| value.to_f64().is_nan()),
        Metric::Correlation if stored.len() == width => stored.iter().all(|&value| value == stored[0]),
        _ => stored.iter().all(|&value| value == T::ZERO),
    }
}

pub(crate) fn norm_of(metric: Metric, width: usize) -> (Norm, Finish) {
    match metric {
        Metric::Euclidean => (Norm::Squares, Finish::SquareRoot),
        Metric::SquaredEuclidean | Metric::ExtendedJaccard => (Norm::Squares, Finish::Unchanged),
        // Between rows of unit length, half the squared distance is 1 less the cosine, and cancels nothing.
        Metric::Cosine | Metric::Correlation => (Norm::Squares, Finish::Share(2.0)),
        Metric::Haversine => (Norm::Squares, Finish::GreatCircle),
        Metric::Manhattan => (Norm::Magnitudes, Finish::Unchanged),
        Metric::Chebyshev => (Norm::Greatest, Finish::Unchanged),
        Metric::Minkowski(p) => match Norm::minkowski(p) {
            steep @ Norm::Steep(_) => (steep, Finish::Unchanged),
            powers => (powers, Finish::Root(p)),
        },
        Metric::Jaccard | Metric::Hamming | Metric::Matching | Metric::Gower => {
            (Norm::Unequal, Finish::Share(width.max(1) as f64))
        }
    }
}

fn dense_space<'a, T: Real>(rows: Dense<'a, T>, metric: Metric) -> Result<Box<dyn Space + 'a>> {
    if metric == Metric::Gower {
        let column = |at| {
            Column::Number(rows.iter().map(|row: &[T]| row[at]).map(T::to_f64).collect::<Vec<_>>().into())
        };
        return Ok(mixed_space(Mixed::new((0..rows.width()).map(column).collect())?, metric));
    }
    check_range(rows.check_finite()?, rows.width(), metric)?;
    let is_binary = || rows.values().iter().all(|value| matches!(value.to_f64(), 0.0 | 1.0));
    if metric == Metric::Jaccard || (matches!(metric, Metric::Hamming | Metric::Matching) && is_binary()) {
        let (values, width) = (rows.values(), rows.width());
        let bits = Bits::from_fn(rows.len(), width, |row, column| values[row * width + column] != T::ZERO)?;
        return Ok(Box::new(BitSpace::new(rows.into(), metric, Some(bits))));
    }
    Ok(Box::new(DenseSpace::new(rows, metric)?))
}

fn sparse_space<'a, T: Real>(rows: Sparse<'a, T>, metric: Metric) -> Result<Box<dyn Space + 'a>> {
    if matches!(metric, Metric::Haversine | Metric::Gower) {
        return Err(Error::parameter("metric", format!("{metric} needs dense rows, and these are sparse")));
    }
    check_range(rows.check_finite()?, rows.width(), metric)?;
    Ok(Box::new(SparseSpace::new(rows, metric)))
}

/// Refuses values whose keys would overflow, or would all round to 0.
fn check_range(greatest: f64, width: usize, metric: Metric) -> Result<()> {
    let power = match (metric, norm_of(metric, width).0) {
        (Metric::Haversine, _) | (_, Norm::Unequal) => return Ok(()),
        (Metric::Minkowski(p), _) if (width as f64).log10() / p > 100.0 => {
            return Err(Error::parameter(
                "metric",
                format!("{metric} has too small a power for {width} columns"),
            ));
        }
        (Metric::Cosine | Metric::Correlation, _) => 4.0,
        (_, Norm::Powers(p)) => p.max(2.0),
        _ => 2.0,
    };
    if greatest != 0.0 && greatest.log10().abs() * power > 240.0 {
        let size = if greatest > 1.0 { "large" } else { "small" };
        return Err(Error::input(format!(
            "values that reach {greatest:e} are too {size} for {metric} distances; scale them first"
        )));
    }
    Ok(())
}

fn numbers_of(rows: &Mixed<'_>, metric: Metric) -> Result<Dense<'static, f64>> {
    let mut values = vec![0.0; rows.len() * rows.width()];
    for (at, column) in rows.columns().iter().enumerate() {
        let Column::Number(numbers) = column else {
            let problem = format!("{metric} needs numbers, but column {at} holds categories; use gower");
            return Err(Error::parameter("metric", problem));
        };
        values
            .iter_mut()
            .skip(at)
            .step_by(rows.width())
            .zip(numbers.iter())
            .for_each(|(cell, &number)| *cell = number);
    }
    Dense::new(values, rows.width())
}
