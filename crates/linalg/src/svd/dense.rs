//! Products with dense rows, a tile at a time. A tile is centred as it is loaded, so no digits cancel later.

use std::ops::Range;

use ryvas_core::{Control, Dense, Real, Result, match_numeric, vectorized};

use super::line::{Double, Line, add_combination, add_dots};
use super::matrix::{Matrix, Product, Shifted};
use super::tall::{CHUNK, Panel, build, dot_matrix, ordered_sum, pieces, to_panels};

const TILE_COLUMNS: usize = 256;

pub(super) struct Tiles<'a>(pub(super) &'a Shifted<'a>);

impl Tiles<'_> {
    /// Some rows and columns as panels, stored in `buffer`.
    fn load<'b, L: Line>(
        &self,
        rows: &Range<usize>,
        columns: &Range<usize>,
        buffer: &'b mut Vec<L>,
    ) -> Vec<&'b [L]> {
        // An odd stride keeps the same row of every panel out of one cache set.
        let stride = rows.len() | 1;
        buffer.resize(columns.len().div_ceil(L::LANES) * stride, L::default());
        match_numeric!(self.0.rows, dense => self.fill(dense, rows, columns, buffer, stride), _ => {}, _ => {});
        buffer.chunks(stride).map(|panel| &panel[..rows.len()]).collect()
    }

    fn fill<T: Real, L: Line>(
        &self,
        dense: &Dense<'_, T>,
        rows: &Range<usize>,
        columns: &Range<usize>,
        buffer: &mut [L],
        stride: usize,
    ) {
        let (unit, means) = (self.0.unit, self.0.means[columns.clone()].chunks_exact(L::LANES));
        vectorized!(_ => for (at, row) in rows.clone().enumerate() {
            let values = dense.row(row)[columns.clone()].chunks_exact(L::LANES);
            let (last_values, last_means) = (values.remainder(), means.remainder());
            for (panel, (values, means)) in values.zip(means.clone()).enumerate() {
                buffer[panel * stride + at] = L::from_fn(|lane| values[lane].to_f64() * unit - means[lane]);
            }
            if !last_values.is_empty() {
                let cell = |lane| last_values.get(lane).map_or(0.0, |value: &T| value.to_f64() * unit - last_means[lane]);
                buffer[means.len() * stride + at] = L::from_fn(cell);
            }
        });
    }

    /// The matrix, transposed, times itself. Products are taken in the precision of `L` and summed in double.
    pub(super) fn gram<L: Line>(&self, control: &Control) -> Result<Vec<Panel<Double>>> {
        let (count, width, lanes) = (self.0.rows.len(), self.0.rows.width(), L::LANES);
        // Only the squares on and below the diagonal are summed, one row of squares after another.
        let start = |panel: usize| panel * (panel + 1) / 2 * lanes * lanes;
        let stage = control.stage("multiplying columns", count);
        let sums = ordered_sum(count, 32 * CHUNK, start(width.div_ceil(lanes)), control, &|share, sums| {
            let mut buffer = Vec::new();
            for rows in pieces(share, 2 * CHUNK) {
                let tile = self.load::<L>(&rows, &(0..width), &mut buffer);
                for (panel, left) in tile.iter().enumerate() {
                    add_dots(left, &tile[..=panel], &mut sums[start(panel)..start(panel + 1)]);
                }
                stage.advance(rows.len())?;
            }
            Ok(())
        })?;
        Ok(to_panels(&nalgebra::DMatrix::from_fn(width, width, |row, column| {
            let (left, right) = (row.max(column), row.min(column));
            sums[start(left / lanes) + (right / lanes * lanes + left % lanes) * lanes + right % lanes]
        })))
    }
}

impl<L: Line> Matrix<L> for Tiles<'_> {
    fn times<'a>(&'a self, panels: &'a [Panel<L>]) -> Product<'a, L> {
        let width = self.0.rows.width();
        let pad = |panel: &Panel<L>| [panel, &[L::default(); 16][..]].concat();
        let padded: Vec<Panel<L>> = panels.iter().map(pad).collect();
        Box::new(move |rows, outs| {
            let mut buffer = Vec::new();
            for few in pieces(0..rows.len(), 16) {
                for columns in pieces(0..width, 4 * TILE_COLUMNS) {
                    let tile =
                        self.load(&(rows.start + few.start..rows.start + few.end), &columns, &mut buffer);
                    for (panel, out) in padded.iter().zip(&mut *outs) {
                        add_combination(&tile, &panel[columns.start..], &mut out[few.clone()]);
                    }
                }
            }
        })
    }

    fn transposed_times(&self, panel: &[L], control: &Control) -> Result<Panel<L>> {
        let product = build(self.0.rows.width(), TILE_COLUMNS, &|columns, out| {
            let (mut buffer, mut sums) =
                (Vec::new(), vec![0.0; columns.len().next_multiple_of(L::LANES) * L::LANES]);
            for rows in pieces(0..panel.len(), CHUNK).take_while(|_| control.check().is_ok()) {
                add_dots(&panel[rows.clone()], &self.load(&rows, &columns, &mut buffer), &mut sums);
            }
            out.copy_from_slice(&to_panels(&dot_matrix::<L>(&sums))[0][..columns.len()]);
        });
        control.check().map(|()| product)
    }
}
