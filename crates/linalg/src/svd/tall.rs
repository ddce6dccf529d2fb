//! Threaded products of tall matrices, each a list of panels. Sums do not depend on the number of threads.

use std::ops::Range;

use nalgebra::DMatrix;
use rayon::prelude::*;
use ryvas_core::{Control, Real, Result};

use super::line::{Line, add_combination, add_dots};

/// Rows that are multiplied together: a few panels of them fit the first-level cache.
pub(super) const CHUNK: usize = 128;

/// A matrix of `LANES` columns.
pub(super) type Panel<L> = Vec<L>;

/// Adds what some rows give to a vector of sums.
type AddShare<'a> = dyn Fn(Range<usize>, &mut [f64]) -> Result<()> + Sync + 'a;

/// Splits `range` into pieces of `size`.
pub(super) fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |first| first..range.end.min(first + size))
}

/// Some rows of each panel.
pub(super) fn slices<'a, L>(panels: &'a [Panel<L>], rows: &Range<usize>) -> Vec<&'a [L]> {
    panels.iter().map(|panel| &panel[rows.clone()]).collect()
}

/// Lets `add` sum `len` values over each fixed `share` of the rows, and adds up the shares in order.
pub(super) fn ordered_sum(
    rows: usize,
    share: usize,
    len: usize,
    control: &Control,
    add: &AddShare<'_>,
) -> Result<Vec<f64>> {
    let at_once = rayon::current_num_threads() * ((1 << 18) / len.max(1)).max(1);
    let mut total = vec![0.0; len];
    for wave in pieces(0..rows, share).collect::<Vec<_>>().chunks(at_once) {
        let sum_share = |rows: &Range<usize>| {
            control.check()?;
            let mut sums = vec![0.0; len];
            add(rows.clone(), &mut sums).map(|()| sums)
        };
        for sums in wave.par_iter().map(sum_share).collect::<Result<Vec<_>>>()? {
            total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
    }
    Ok(total)
}

/// A panel of `rows` rows, starting as zeros, of which `fill` writes `chunk` rows at a time.
pub(super) fn build<L: Line>(
    rows: usize,
    chunk: usize,
    fill: &(dyn Fn(Range<usize>, &mut [L]) + Sync),
) -> Panel<L> {
    let mut panel = vec![L::default(); rows];
    panel
        .par_chunks_mut(chunk)
        .enumerate()
        .for_each(|(at, out)| fill(at * chunk..at * chunk + out.len(), out));
    panel
}

/// The sums of [`add_dots`] as a matrix: a row for each column of the right side, a column for each of the left.
pub(super) fn dot_matrix<L: Line>(sums: &[f64]) -> DMatrix<f64> {
    let lanes = L::LANES;
    DMatrix::from_fn(sums.len() / lanes, lanes, |row, left| {
        sums[(row / lanes * lanes + left) * lanes + row % lanes]
    })
}

/// `panels`, transposed, times `panel`.
pub(super) fn dots<L: Line>(panels: &[Panel<L>], panel: &[L], control: &Control) -> Result<DMatrix<f64>> {
    let len = panels.len() * L::LANES * L::LANES;
    let sums = ordered_sum(panel.len(), 16 * CHUNK, len, control, &|share, sums| {
        pieces(share, 2 * CHUNK)
            .for_each(|rows| add_dots(&panel[rows.clone()], &slices(panels, &rows), sums));
        Ok(())
    })?;
    Ok(dot_matrix::<L>(&sums))
}

/// The matrix's columns as panels, the last filled up with zeros.
pub(super) fn to_panels<L: Line>(matrix: &DMatrix<f64>) -> Vec<Panel<L>> {
    let line = |row, first| {
        L::from_fn(|lane| if first + lane < matrix.ncols() { matrix[(row, first + lane)] } else { 0.0 })
    };
    (0..matrix.ncols())
        .step_by(L::LANES)
        .map(|first| (0..matrix.nrows()).map(|row| line(row, first)).collect())
        .collect()
}

/// Subtracts `panels` times `factors` from `panel`.
pub(super) fn subtract<L: Line>(panel: &mut [L], panels: &[Panel<L>], factors: &DMatrix<f64>) {
    let factors = &to_panels::<L>(&-factors)[0];
    panel.par_chunks_mut(4 * CHUNK).enumerate().for_each(|(at, out)| {
        let first = at * 4 * CHUNK;
        add_combination(&slices(panels, &(first..first + out.len())), factors, out);
    });
}

/// `panels` times `factors`.
pub(super) fn multiply<L: Line>(panels: &[Panel<L>], factors: &[Panel<L>]) -> Vec<Panel<L>> {
    let rows = panels[0].len();
    let mut products: Vec<Panel<L>> = factors.par_iter().map(|_| vec![L::default(); rows]).collect();
    let mut tasks: Vec<_> = pieces(0..rows, CHUNK).map(|rows| (rows, Vec::new())).collect();
    for product in &mut products {
        tasks.iter_mut().zip(product.chunks_mut(CHUNK)).for_each(|(task, out)| task.1.push(out));
    }
    tasks.into_par_iter().for_each(|(rows, outs)| {
        let panels = slices(panels, &rows);
        factors.iter().zip(outs).for_each(|(factors, out)| add_combination(&panels, factors, out));
    });
    products
}

/// Each column of `panel`, summed with a weight for each row.
pub(super) fn weighted_sums<L: Line>(panel: &[L], weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; L::LANES];
    for (line, weight) in panel.iter().zip(weights) {
        sums.iter_mut().zip(line.lanes()).for_each(|(sum, value)| *sum += weight * value.to_f64());
    }
    sums
}
