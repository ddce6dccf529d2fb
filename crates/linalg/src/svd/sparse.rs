//! Products with sparse rows. The means come off the product, so the rows stay sparse.

use std::sync::OnceLock;

use rayon::prelude::*;
use ryvas_core::{Control, Real, Result, Sparse, match_numeric};

use super::line::{Line, add_sparse_product};
use super::matrix::{Matrix, Product, Shifted};
use super::tall::{Panel, build, weighted_sums};

pub(super) struct Centered<'a, L: Line> {
    rows: Sparse<'a, L::Real>,
    /// Built on first use: projecting new rows does without it.
    transposed: OnceLock<Result<Sparse<'static, L::Real>>>,
    /// Empty unless the rows are centred.
    means: &'a [f64],
}

impl<'a, L: Line> Centered<'a, L> {
    pub(super) fn new(shifted: &'a Shifted<'a>) -> Result<Self> {
        let rows = match L::sparse(shifted.rows).filter(|_| shifted.unit == 1.0) {
            Some(rows) => rows,
            None => match_numeric!(
                shifted.rows,
                _ => unreachable!("the caller has sparse rows"),
                rows => {
                    let scaled = rows.values().par_iter().map(|value| Real::from_f64(value.to_f64() * shifted.unit));
                    Sparse::new(rows.offsets(), rows.columns(), scaled.collect::<Vec<_>>(), rows.width())?
                },
                _ => unreachable!("the caller has sparse rows"),
            ),
        };
        let means = if shifted.means.iter().any(|&mean| mean != 0.0) { &shifted.means[..] } else { &[] };
        Ok(Self { rows, transposed: OnceLock::new(), means })
    }
}

impl<L: Line> Matrix<L> for Centered<'_, L> {
    fn times<'a>(&'a self, panels: &'a [Panel<L>]) -> Product<'a, L> {
        let shift = |panel: &Panel<L>| {
            let sums = weighted_sums(panel, self.means.iter().copied());
            L::from_fn(|lane| 0.0 - sums[lane])
        };
        let shifts: Vec<L> = panels.iter().map(shift).collect();
        Box::new(move |rows, outs| {
            for ((panel, out), &shift) in panels.iter().zip(outs).zip(&shifts) {
                out.fill(shift);
                add_sparse_product(&self.rows, rows.start, panel, out);
            }
        })
    }

    fn transposed_times(&self, panel: &[L], control: &Control) -> Result<Panel<L>> {
        let transposed =
            self.transposed.get_or_init(|| transpose(&self.rows)).as_ref().map_err(Clone::clone)?;
        let sums = weighted_sums(panel, std::iter::repeat(1.0).take_while(|_| !self.means.is_empty()));
        // Small tasks, as the commonest terms hold much of a vocabulary's cells.
        let product = build(transposed.len(), 16, &|columns, out: &mut [L]| {
            for (out, mean) in out.iter_mut().zip(self.means.get(columns.clone()).unwrap_or_default()) {
                *out = L::from_fn(|lane| -mean * sums[lane]);
            }
            add_sparse_product(transposed, columns.start, panel, out);
        });
        control.check().map(|()| product)
    }
}

/// Each thread takes a range of columns, and finds it in every row by bisection.
fn transpose<T: Real>(rows: &Sparse<'_, T>) -> Result<Sparse<'static, T>> {
    let mut offsets = vec![0; rows.width() + 1];
    rows.columns().iter().for_each(|&column| offsets[column as usize + 1] += 1);
    (0..rows.width()).for_each(|column| offsets[column + 1] += offsets[column]);
    let (cells, parts) = (rows.columns().len(), rayon::current_num_threads());
    let (mut numbers, mut values) = (vec![0u32; cells], vec![T::ZERO; cells]);
    let border = |part: usize| offsets.partition_point(|&offset| offset < cells * part / parts);
    let (mut free_numbers, mut free_values) = (&mut numbers[..], &mut values[..]);
    let tasks = (0..parts).filter_map(|part| {
        let columns = border(part)..border(part + 1);
        let cells = ..offsets[columns.end] - offsets[columns.start];
        Some((columns, free_numbers.split_off_mut(cells)?, free_values.split_off_mut(cells)?))
    });
    tasks.collect::<Vec<_>>().into_par_iter().for_each(|(own, numbers, values)| {
        let mut next: Vec<usize> =
            offsets[own.clone()].iter().map(|offset| offset - offsets[own.start]).collect();
        for row in 0..rows.len() {
            let (columns, stored) = rows.row(row);
            let find = |bound: usize| columns.partition_point(|&column| (column as usize) < bound);
            for cell in find(own.start)..find(own.end) {
                let at = &mut next[columns[cell] as usize - own.start];
                (numbers[*at], values[*at]) = (row as u32, stored[cell]);
                *at += 1;
            }
        }
    });
    Sparse::new(offsets, numbers, values, rows.len())
}
