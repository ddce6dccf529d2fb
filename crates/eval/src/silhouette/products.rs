//! Euclidean distances from dot products, which take two thirds of the arithmetic. Sums of them need not have the
//! space's own bits, but do have the same ones on every processor.

use fearless_simd::{f64x8, prelude::*};
use ryvas_core::simd::has_ample_registers;
use ryvas_core::vectorized;
use ryvas_metrics::{Coordinates, Norm, Panel, Space};

/// With fewer coordinates, little of the time is arithmetic.
const LEAST_WIDTH: usize = 20;
/// A squared distance under this share of the two squared lengths has lost too many digits, and is measured anew.
const TRUSTED: f64 = 1.0 / 1024.0;
/// The columns in a strip.
const STRIP: usize = 16;

/// A panel whose distances are right to about 1e-12 of themselves.
pub(super) fn panel<'s>(space: &'s dyn Space, columns: &'s [u32]) -> Box<dyn Panel + 's> {
    match space.coordinates().filter(|points| points.norm() == Norm::Squares && points.width() >= LEAST_WIDTH)
    {
        Some(points) => Box::new(Products::new(space, points, columns)),
        None => space.panel(columns),
    }
}

/// One value of each column of a strip.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Cells([[f64; 8]; STRIP / 8]);

struct Products<'s> {
    space: &'s dyn Space,
    points: Coordinates<'s>,
    columns: &'s [u32],
    /// The first column. Lengths from it are short where distances are.
    origin: Vec<f64>,
    /// For each strip, its offsets from the origin along each axis, then their squared lengths.
    strips: Vec<Cells>,
}

impl<'s> Products<'s> {
    fn new(space: &'s dyn Space, points: Coordinates<'s>, columns: &'s [u32]) -> Self {
        let (mut origin, mut cells) = (vec![0.0; points.width()], vec![0.0; points.width() + 1]);
        points.write(columns[0] as usize, &mut origin);
        let mut strips = vec![Cells([[0.0; 8]; _]); columns.len().div_ceil(STRIP) * cells.len()];
        for (at, &column) in columns.iter().enumerate() {
            write_cells(&points, column, &origin, &mut cells);
            let strip = strips[at / STRIP * cells.len()..].iter_mut().zip(&cells);
            strip.for_each(|(lanes, &cell)| lanes.0.as_flattened_mut()[at % STRIP] = cell);
        }
        Self { space, points, columns, origin, strips }
    }

    #[inline(always)]
    fn fill_in<S: Simd>(&self, simd: S, rows: &[u32], tile: &mut [f64]) {
        match has_ample_registers::<S>() {
            true => self.fill_by::<S, 4>(simd, rows, tile),
            false => self.fill_by::<S, 2>(simd, rows, tile),
        }
    }

    /// Runs `R` rows at a time against each strip.
    #[inline(always)]
    fn fill_by<S: Simd, const R: usize>(&self, simd: S, rows: &[u32], tile: &mut [f64]) {
        let (width, count) = (self.origin.len(), self.columns.len());
        rows.iter().for_each(|&row| self.points.prefetch(row as usize));
        let mut cells = vec![0.0; rows.len().next_multiple_of(R) * (width + 1)];
        for (&row, cells) in rows.iter().zip(cells.chunks_exact_mut(width + 1)) {
            write_cells(&self.points, row, &self.origin, cells);
        }
        for (start, strip) in (0..).step_by(STRIP).zip(self.strips.chunks_exact(width + 1)) {
            for (first, cells) in (0..).step_by(R).zip(cells.chunks_exact(R * (width + 1))) {
                let dots = dots::<S, R>(simd, cells, &strip[..width]);
                for (nth, dots) in dots.into_iter().enumerate().take(rows.len() - first) {
                    let (row, square) = (rows[first + nth], cells[nth * (width + 1) + width]);
                    let out = &mut tile[(first + nth) * count..][start..count];
                    let (distances, is_sure) = self.distances(simd, dots, square, &strip[width]);
                    match out.first_chunk_mut::<STRIP>() {
                        Some(whole) if is_sure => whole.copy_from_slice(distances.0.as_flattened()),
                        _ => self.mend(row, start, &distances, out),
                    }
                }
            }
        }
    }

    /// The distances, NaN where too few digits are left, and whether none is.
    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, dots: Lanes<S>, square: f64, squares: &Cells) -> (Cells, bool) {
        let (mut distances, mut is_sure) = (*squares, true);
        for (cells, dots) in distances.0.iter_mut().zip(dots) {
            let squares = f64x8::load_array_ref(simd, cells) + square;
            let keys = squares - (dots + dots);
            let is_trusted = (keys - squares * TRUSTED).simd_ge(0.0);
            is_sure &= is_trusted.all_true();
            is_trusted.select(self.points.distances(keys), f64x8::splat(simd, f64::NAN)).store_array(cells);
        }
        (distances, is_sure)
    }

    fn mend(&self, row: u32, start: usize, distances: &Cells, out: &mut [f64]) {
        for ((out, &distance), &column) in
            out.iter_mut().zip(distances.0.as_flattened()).zip(&self.columns[start..])
        {
            *out =
                if distance.is_nan() { self.space.distance(row as usize, column as usize) } else { distance };
        }
    }
}

type Lanes<S> = [f64x8<S>; STRIP / 8];

/// A row's offset from the origin, then its squared length.
#[inline(always)]
fn write_cells(points: &Coordinates<'_>, row: u32, origin: &[f64], cells: &mut [f64]) {
    points.write(row as usize, cells);
    let (offsets, mut squares) = (&mut cells[..origin.len()], [0.0; 8]);
    offsets.iter_mut().zip(origin).for_each(|(offset, origin)| *offset -= origin);
    let (whole, rest) = offsets.as_chunks::<8>();
    for offsets in whole {
        squares.iter_mut().zip(offsets).for_each(|(square, offset)| *square += offset * offset);
    }
    cells[origin.len()] = rest.iter().map(|offset| offset * offset).chain(squares).sum();
}

#[inline(always)]
fn dots<S: Simd, const R: usize>(simd: S, cells: &[f64], strip: &[Cells]) -> [Lanes<S>; R] {
    let mut rows = [&cells[..strip.len()]; R];
    for (nth, row) in rows.iter_mut().enumerate() {
        *row = &cells[nth * (strip.len() + 1)..][..strip.len()];
    }
    let mut dots: [Lanes<S>; R] = [[f64x8::splat(simd, 0.0); _]; R];
    for (axis, columns) in strip.iter().enumerate() {
        for (dots, row) in dots.iter_mut().zip(rows) {
            for (dot, columns) in dots.iter_mut().zip(&columns.0) {
                *dot += f64x8::load_array_ref(simd, columns) * row[axis];
            }
        }
    }
    dots
}

impl Panel for Products<'_> {
    fn fill(&self, rows: &[u32], tile: &mut [f64]) {
        vectorized!(simd => self.fill_in(simd, rows, tile));
    }
}
