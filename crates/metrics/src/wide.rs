//! The panel of wide dense rows, whose strips would overflow the first-level cache. Rows stay whole, and a few
//! meet a few columns at a time, so that each value that is loaded serves several pairs.

use fearless_simd::{f64x8, prelude::*};
use ryvas_core::simd::has_ample_registers;
use ryvas_core::vectorized;

use crate::{Coordinates, Norm, Panel, with_fixed_norm};

/// Whether summing the lanes of each pair costs less than strips do, which a few columns would leave half empty.
pub(crate) fn suits(width: usize, columns: usize) -> bool {
    width >= 200 || width >= 48 && columns <= 16
}

/// Rows that are run against some columns while those are in cache.
const ROW_GROUP: usize = 16;

pub(crate) struct Wide<'s> {
    points: Coordinates<'s>,
    columns: Vectors,
}

/// Points, each padded with zeros to whole vectors.
struct Vectors {
    values: Vec<Vector>,
    stride: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Vector([f64; 8]);

impl Vectors {
    fn new(points: &Coordinates<'_>, rows: &[u32]) -> Self {
        let stride = points.width().div_ceil(8);
        let (mut values, mut point) = (Vec::with_capacity(rows.len() * stride), vec![[0.0; 8]; stride]);
        vectorized!(_ => for &row in rows {
            points.write(row as usize, point.as_flattened_mut());
            values.extend(point.iter().copied().map(Vector));
        });
        Self { values, stride }
    }

    fn len(&self) -> usize {
        self.values.len() / self.stride
    }

    /// `N` points from the `first` on. The last stands in for those past the end.
    #[inline(always)]
    fn some<const N: usize>(&self, first: usize) -> [&[Vector]; N] {
        let last = self.len() - 1;
        std::array::from_fn(|nth| &self.values[(first + nth).min(last) * self.stride..][..self.stride])
    }
}

impl<'s> Wide<'s> {
    pub(crate) fn new(points: Coordinates<'s>, columns: &[u32]) -> Self {
        Self { columns: Vectors::new(&points, columns), points }
    }

    #[inline(always)]
    fn fill_group<S: Simd>(&self, simd: S, rows: &Vectors, tile: &mut [f64]) {
        match (rows.len(), has_ample_registers::<S>()) {
            (1, _) => self.fill_by::<S, 1, 4>(simd, rows, tile),
            (_, false) => self.fill_by::<S, 2, 2>(simd, rows, tile),
            (_, true) => self.fill_by::<S, 4, 4>(simd, rows, tile),
        }
    }

    #[inline(always)]
    fn fill_by<S: Simd, const R: usize, const C: usize>(&self, simd: S, rows: &Vectors, tile: &mut [f64]) {
        let (width, norm) = (self.columns.len(), self.points.norm());
        for first_column in (0..width).step_by(C) {
            let columns = self.columns.some::<C>(first_column);
            for (first_row, tile) in (0..).step_by(R).zip(tile.chunks_mut(R * width)) {
                let keys =
                    with_fixed_norm!(norm, norm => lane_keys(simd, norm, rows.some::<R>(first_row), columns));
                for (keys, distances) in keys.iter().zip(tile.chunks_exact_mut(width)) {
                    for (lanes, distance) in keys.iter().zip(&mut distances[first_column..]) {
                        let key = lanes.iter().fold(0.0, |key, &lane| norm.combine(key, lane));
                        *distance = self.points.distance(key);
                    }
                }
            }
        }
    }
}

/// For each pair, its keys over every eighth coordinate.
#[inline(always)]
fn lane_keys<'v, S: Simd, const R: usize, const C: usize>(
    simd: S,
    norm: Norm,
    mut rows: [&'v [Vector]; R],
    mut columns: [&'v [Vector]; C],
) -> [[f64x8<S>; C]; R] {
    // Slices of one known length need no checks in the loop.
    let stride = rows[0].len();
    for point in rows.iter_mut().chain(&mut columns) {
        *point = &point[..stride];
    }
    let mut keys = [[f64x8::splat(simd, 0.0); C]; R];
    for at in 0..stride {
        for (keys, row) in keys.iter_mut().zip(rows) {
            let row = f64x8::load_array_ref(simd, &row[at].0);
            for (key, column) in keys.iter_mut().zip(columns) {
                *key = norm.fold_lanes(*key, row - f64x8::load_array_ref(simd, &column[at].0));
            }
        }
    }
    keys
}

impl Panel for Wide<'_> {
    fn fill(&self, rows: &[u32], tile: &mut [f64]) {
        let width = self.columns.len();
        let tiles = tile[..rows.len() * width].chunks_mut((ROW_GROUP * width).max(1));
        for (rows, tile) in rows.chunks(ROW_GROUP).zip(tiles) {
            let rows = Vectors::new(&self.points, rows);
            vectorized!(simd => self.fill_group(simd, &rows, tile));
        }
    }
}
