//! The panel of every space whose rows have a fixed number of cells: the columns are transposed in strips, so
//! that one vector instruction serves eight pairs.

use fearless_simd::{f64x8, prelude::*};
use ryvas_core::vectorized;

use crate::Panel;

/// The columns in a strip.
const STRIP: usize = 32;

/// Rows that are run against a strip while it is in the first-level cache.
const ROW_GROUP: usize = 16;

/// One cell of each column of a strip.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Cells<T>(pub(crate) [[T; 8]; STRIP / 8]);

/// A value for each column of a strip.
pub(crate) type Lanes<S> = [f64x8<S>; STRIP / 8];

/// A space's part in its panel.
pub(crate) trait StripKernel: Sync {
    type Cell: Copy + Default + Send + Sync;

    fn cells_per_row(&self) -> usize;

    fn write_cells(&self, row: usize, cells: &mut [Self::Cell]);

    /// The distances from one row to the columns of a strip.
    fn strip_distances<S: Simd>(&self, simd: S, row: &[Self::Cell], strip: &[Cells<Self::Cell>]) -> Lanes<S>;
}

pub(crate) struct Strips<'s, K: StripKernel> {
    kernel: &'s K,
    columns: usize,
    cells: Vec<Cells<K::Cell>>,
}

impl<'s, K: StripKernel> Strips<'s, K> {
    pub(crate) fn new(kernel: &'s K, columns: &[u32]) -> Self {
        let (width, blank) = (kernel.cells_per_row(), K::Cell::default());
        let mut cells = vec![Cells([[blank; 8]; STRIP / 8]); columns.len().div_ceil(STRIP) * width];
        let mut row = vec![blank; width];
        for (strip, columns) in cells.chunks_exact_mut(width).zip(columns.chunks(STRIP)) {
            for (at, &column) in columns.iter().enumerate() {
                kernel.write_cells(column as usize, &mut row);
                strip.iter_mut().zip(&row).for_each(|(cells, &cell)| cells.0[at / 8][at % 8] = cell);
            }
        }
        Self { kernel, columns: columns.len(), cells }
    }

    #[inline(always)]
    fn fill_group<S: Simd>(&self, simd: S, rows: &[u32], scratch: &mut [K::Cell], tile: &mut [f64]) {
        let width = self.kernel.cells_per_row();
        for (&row, cells) in rows.iter().zip(scratch.chunks_exact_mut(width)) {
            self.kernel.write_cells(row as usize, cells);
        }
        for (number, strip) in self.cells.chunks_exact(width).enumerate() {
            for (row, out) in scratch.chunks_exact(width).zip(tile.chunks_exact_mut(self.columns)) {
                let [a, b, c, d] = self.kernel.strip_distances(simd, row, strip);
                let (distances, out) = ([*a, *b, *c, *d], &mut out[number * STRIP..]);
                match out.first_chunk_mut::<STRIP>() {
                    Some(whole) => whole.copy_from_slice(distances.as_flattened()),
                    None => out.copy_from_slice(&distances.as_flattened()[..out.len()]),
                }
            }
        }
    }
}

impl<K: StripKernel> Panel for Strips<'_, K> {
    fn fill(&self, rows: &[u32], tile: &mut [f64]) {
        if self.columns == 0 {
            return;
        }
        let mut scratch = vec![K::Cell::default(); rows.len().min(ROW_GROUP) * self.kernel.cells_per_row()];
        let tile = &mut tile[..rows.len() * self.columns];
        for (rows, tile) in rows.chunks(ROW_GROUP).zip(tile.chunks_mut(ROW_GROUP * self.columns)) {
            vectorized!(simd => self.fill_group(simd, rows, &mut scratch, tile));
        }
    }
}
