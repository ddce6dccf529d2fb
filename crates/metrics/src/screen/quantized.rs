//! The 8-bit screen for Euclidean coordinates.
//!
//! Each row is rounded as an offset from its block's centre, so precision follows the spread of a block and not
//! of the data. For rounded offsets x and y in blocks whose centres differ by Δ,
//!
//! ‖x − y + Δ‖² = (‖x‖² + 2 x·Δ + ‖Δ‖²) + (‖y‖² − 2 y·Δ) − 2 x·y,
//!
//! which is a term for the row, a term for the column and one integer product. By the triangle inequality its
//! root differs from the true distance by at most the rounding errors of x, y and Δ.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use rayon::prelude::*;
use ryvas_core::{simd::Level, vectorized};

use super::blocks::{self, BLOCK, squared_distance};
use super::{Candidate, CodedRow, Codes, Columns, GROUP, Gate, Layout, Screen};
use crate::{Coordinates, Norm};

/// The rows of one integer product.
const ROWS: usize = 8;

/// Bounds the single-precision rounding of a squared distance, as a share of its terms' size.
const ROUNDING: f32 = 2e-6;

/// A screen for spaces whose [`Coordinates`] sum squares. It measures the distance between coordinates.
pub struct QuantizedScreen<'a> {
    points: Coordinates<'a>,
    layout: Layout,
    blocks: Vec<Block>,
    /// The measure of a distance of 1 between coordinates; it keeps squares within single precision.
    unit: f64,
}

struct Block {
    center: Vec<f64>,
    /// At least the length of any offset, rounded or not.
    radius: f32,
    greatest_error: f32,
    columns: Codes,
    rows: Vec<u32>,
}

impl<'a> QuantizedScreen<'a> {
    /// A screen over these sets of rows, if the coordinates allow one.
    pub fn new(points: Coordinates<'a>, sets: &[&[u32]]) -> Option<Self> {
        if points.norm() != Norm::Squares || points.width() > Codes::MAX_WIDTH {
            return None;
        }
        let layout = Layout::new(sets, |rows| blocks::cut(&points, rows));
        let rows_of = || layout.blocks.par_iter().map(|span| &layout.order[span.clone()]);
        let (centers, magnitudes): (Vec<_>, Vec<_>) =
            rows_of().map(|rows| center_and_magnitude(&points, rows)).unzip();
        let unit = 1e6 / magnitudes.into_iter().fold(1e-200, f64::max);
        let level = ryvas_core::simd::level();
        let blocks = rows_of()
            .zip(centers)
            .map(|(rows, center)| Block::new(level, &points, rows, center, unit))
            .collect();
        Some(Self { points, layout, blocks, unit })
    }
}

fn center_and_magnitude(points: &Coordinates<'_>, rows: &[u32]) -> (Vec<f64>, f64) {
    let [mut point, mut center, mut greatest] =
        [(); 3].map(|()| vec![0.0; points.width().next_multiple_of(16)]);
    let share = 1.0 / rows.len() as f64;
    vectorized!(_ => for (nth, &row) in rows.iter().enumerate() {
        points.prefetch(rows[(nth + 4).min(rows.len() - 1)] as usize);
        points.write(row as usize, &mut point);
        for ((center, greatest), value) in center.iter_mut().zip(&mut greatest).zip(&point) {
            (*center, *greatest) = (*center + value * share, value.abs().max(*greatest));
        }
    });
    (center, greatest.into_iter().fold(0.0, f64::max))
}

impl Block {
    fn new(level: Level, points: &Coordinates<'_>, rows: &[u32], center: Vec<f64>, unit: f64) -> Self {
        let (mut point, mut offset) = (vec![0.0; center.len()], vec![0.0; center.len()]);
        let (quads, mut coded) = (points.width().div_ceil(4), CodedRow::default());
        let columns = Codes::new(level, points.width(), rows.len());
        let mut block = Self {
            center,
            radius: 0.0,
            greatest_error: 0.0,
            columns,
            rows: Vec::with_capacity(rows.len() * quads),
        };
        for &row in rows {
            vectorized!(_ => {
                points.write(row as usize, &mut point);
                write_offset(&point, &block.center, unit, &mut offset);
            });
            block.columns.encode(&mut offset, &mut coded);
            block.columns.push(&coded);
            block.rows.extend_from_slice(&coded.quads[..quads]);
            block.radius = block.radius.max(coded.square.sqrt() + coded.error);
            block.greatest_error = block.greatest_error.max(coded.error);
        }
        block
    }

    /// Each rounded offset's product with the sum of two rounded vectors.
    #[inline(always)]
    fn project(&self, parts: &[CodedRow; 2], along: &mut [f32; BLOCK]) {
        let (coarse_scale, fine_scale) = (parts[0].scale, parts[1].scale);
        let mut products = [[[0; GROUP]; 2]; BLOCK / GROUP];
        self.columns.dots([&parts[0].quads[..], &parts[1].quads[..]], &mut products);
        let groups =
            along.as_chunks_mut::<GROUP>().0.iter_mut().zip(self.columns.scales.as_chunks::<GROUP>().0);
        for ((along, scales), [coarse, fine]) in groups.zip(&products) {
            let (scales, mut sums) = (*scales, [0.0; GROUP]);
            for at in 0..GROUP {
                sums[at] = (coarse[at] as f32 * coarse_scale + fine[at] as f32 * fine_scale) * scales[at];
            }
            *along = sums;
        }
    }
}

#[inline(always)]
fn write_offset(point: &[f64], center: &[f64], unit: f64, offset: &mut [f32]) {
    for ((offset, value), center) in offset.iter_mut().zip(point).zip(center) {
        *offset = ((value - center) * unit) as f32;
    }
}

impl Screen for QuantizedScreen<'_> {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn bracket(&self, distance: f64) -> (f64, f64) {
        let (below, above) = self.points.keys_around(distance);
        (below.sqrt() * self.unit, above.sqrt() * self.unit)
    }

    fn apart(&self, a: usize, b: usize) -> f64 {
        let (a, b) = (&self.blocks[a].center, &self.blocks[b].center);
        vectorized!(simd => squared_distance(simd, a, b)).sqrt() * self.unit * (1.0 - 1e-9)
    }

    fn radius(&self, block: usize) -> f64 {
        self.blocks[block].radius.into()
    }

    fn rows_at_once(&self) -> usize {
        BLOCK
    }

    fn columns(&self, block: usize) -> Box<dyn Columns + '_> {
        Box::new(QuantizedColumns {
            screen: self,
            block,
            shift: vec![0.0; self.blocks[block].center.len()],
            parts: Default::default(),
            open_rows: Vec::new(),
            first_column: self.layout.blocks[block].start as u32,
            terms: Terms::default(),
            products: [[[0; GROUP]; ROWS]; _],
        })
    }
}

#[repr(C, align(64))]
struct QuantizedColumns<'s> {
    products: [[[i32; GROUP]; ROWS]; BLOCK / GROUP],
    terms: Terms,
    screen: &'s QuantizedScreen<'s>,
    block: usize,
    shift: Vec<f32>,
    /// Δ, rounded, and what that left over, rounded again.
    parts: [CodedRow; 2],
    open_rows: Vec<OpenRow>,
    first_column: u32,
}

/// A row that may have a pair with the columns.
#[derive(Clone, Copy)]
struct OpenRow {
    /// Its place in its block, and in the layout.
    row: usize,
    position: u32,
    tag: u32,
    limit: f64,
    term: f32,
    /// What takes its integer products to −2 x·y, with the columns' scales.
    factor: f32,
    cutoff: f32,
    error: f32,
}

/// What a pair of blocks fixes for each of their rows and columns.
#[repr(C, align(64))]
struct Terms {
    rows: [f32; BLOCK],
    columns: [f32; BLOCK],
    column_cutoffs: [f32; BLOCK],
    column_tags: [u32; BLOCK],
    /// The error of Δ, and of single precision in a square.
    shift_error: f32,
    slack: f32,
}

impl Default for Terms {
    fn default() -> Self {
        let zeros = [0.0; BLOCK];
        Self {
            rows: zeros,
            columns: zeros,
            column_cutoffs: zeros,
            column_tags: [0; BLOCK],
            shift_error: 0.0,
            slack: 0.0,
        }
    }
}

/// The greatest rounded square that may be within `limit`.
#[inline(always)]
fn cutoff(limit: f32, errors: f32, slack: f32) -> f32 {
    let reach = limit + errors;
    if limit < 0.0 { f32::NEG_INFINITY } else { reach * reach * (1.0 + ROUNDING) + slack }
}

/// `f32::max` without its care for NaN, which costs several instructions.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn greatest<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let ((whole, rest), mut greatest) = (values.as_chunks::<16>(), f32x16::splat(simd, f32::MIN));
    for chunk in whole {
        greatest = greatest.max(f32x16::load_array_ref(simd, chunk));
    }
    rest.iter().copied().fold(greatest.reduce_max(), greater)
}

impl Columns for QuantizedColumns<'_> {
    fn screen(&mut self, gate: &Gate<'_>, passed: &mut Vec<Candidate>) {
        vectorized!(simd => self.prepare(simd, gate));
        let (rows, columns) = (&self.screen.blocks[gate.row_block], &self.screen.blocks[self.block]);
        let quads = self.screen.points.width().div_ceil(4);
        for open in self.open_rows.chunks(ROWS) {
            let codes =
                std::array::from_fn(|nth| &rows.rows[open[nth.min(open.len() - 1)].row * quads..][..quads]);
            columns.columns.dots(codes, &mut self.products);
            vectorized!(simd => self.sift(simd, gate, open, passed));
        }
    }
}

impl QuantizedColumns<'_> {
    /// Fills the terms, and lists the rows that the plane between the blocks does not rule out.
    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, gate: &Gate<'_>) {
        let (screen, terms) = (self.screen, &mut self.terms);
        let (rows, columns, width) =
            (&screen.blocks[gate.row_block], &screen.blocks[self.block], gate.column_limits.len());
        write_offset(&rows.center, &columns.center, screen.unit, &mut self.shift);
        self.parts.iter_mut().for_each(|part| columns.columns.encode(&mut self.shift, part));
        rows.project(&self.parts, &mut terms.rows);
        columns.project(&self.parts, &mut terms.columns);

        let apart = (squared_distance(simd, &rows.center, &columns.center).sqrt() * screen.unit) as f32;
        let size = apart + rows.radius + columns.radius;
        terms.shift_error = self.parts[1].error + apart * 1e-6;
        // The square of Δ is that of the true vector, which the rounded one misses by its error.
        terms.slack = ROUNDING * size * size + (2.0 * apart + terms.shift_error) * terms.shift_error;

        // Every column lies behind this plane across Δ, and the widest limit bounds what any column wants.
        let foremost = greatest(simd, &terms.columns[..width]);
        for (cutoff, &limit) in terms.column_cutoffs.iter_mut().zip(gate.column_limits) {
            *cutoff = limit as f32;
        }
        let widest = greatest(simd, &terms.column_cutoffs[..width]);
        let margin = rows.greatest_error + columns.greatest_error + terms.shift_error;
        let first = screen.layout.blocks[gate.row_block].start;
        self.open_rows.clear();
        for (nth, &limit) in gate.row_limits.iter().enumerate() {
            let (row, reach) = (gate.rows.start - first + nth, greater(limit as f32, widest));
            let (along, error) = (terms.rows[row], rows.columns.errors[row]);
            if reach >= 0.0
                && along + apart * apart - foremost - terms.slack
                    <= (reach + margin) * apart.max(1e-18) * 1.001
            {
                self.open_rows.push(OpenRow {
                    row,
                    position: (first + row) as u32,
                    tag: gate.tags.map_or(u32::MAX, |(tags, _)| tags[nth]),
                    limit,
                    term: rows.columns.squares[row] + 2.0 * along + apart * apart,
                    factor: -2.0 * rows.columns.scales[row],
                    cutoff: cutoff(
                        limit as f32,
                        error + columns.greatest_error + terms.shift_error,
                        terms.slack,
                    ),
                    error,
                });
            }
        }
        let (errors, slack) = (rows.greatest_error + terms.shift_error, terms.slack);
        for (limit, error) in terms.column_cutoffs[..width].iter_mut().zip(&columns.columns.errors) {
            *limit = cutoff(*limit, error + errors, slack);
        }
        for (term, square) in terms.columns.iter_mut().zip(&columns.columns.squares) {
            *term = square - 2.0 * *term;
        }
        terms.columns[width..width.next_multiple_of(GROUP)].fill(f32::MAX);
        match gate.tags {
            Some((_, tags)) => terms.column_tags[..width].copy_from_slice(tags),
            None => terms.column_tags.fill(0),
        }
    }

    /// Passes the pairs of the rows whose products are at hand.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, gate: &Gate<'_>, open: &[OpenRow], passed: &mut Vec<Candidate>) {
        let (terms, columns) = (&self.terms, &self.screen.blocks[self.block].columns);
        let rows: [OpenRow; ROWS] = std::array::from_fn(|nth| open[nth.min(open.len() - 1)]);
        for (half, scales) in columns.scales.as_chunks::<16>().0.iter().enumerate().take(BLOCK / 16) {
            let lanes = 16 * half..16 * half + 16;
            let (scales, column_terms) = (
                f32x16::load_array_ref(simd, scales),
                f32x16::from_slice(simd, &terms.columns[lanes.clone()]),
            );
            let cutoffs = f32x16::from_slice(simd, &terms.column_cutoffs[lanes.clone()]);
            let (mut squares, mut excess) = ([scales; ROWS], f32x16::splat(simd, f32::INFINITY));
            for ((square, row), products) in squares.iter_mut().zip(&rows).zip(&self.products[half / 2]) {
                let products: f32x16<S> =
                    i32x16::from_slice(simd, &products[half % 2 * 16..][..16]).to_float();
                *square = (products * scales).mul_add(row.factor, column_terms + row.term);
                excess = excess.min(*square - cutoffs.max(row.cutoff));
            }
            // Nearly every step ends here, on one test for 128 pairs.
            if !excess.simd_le(0.0).any_true() {
                continue;
            }
            let (tags, mut hits) = (u32x16::from_slice(simd, &terms.column_tags[lanes]), [0u64; 2]);
            for (nth, (square, row)) in squares.iter().zip(&rows).enumerate() {
                let passes = square.simd_le(cutoffs.max(row.cutoff)) & tags.simd_ne(row.tag);
                hits[nth / 4] |= passes.to_bitmask() << (nth % 4 * 16);
            }
            let mut hits =
                (u128::from(hits[1]) << 64 | u128::from(hits[0])) & (u128::MAX >> (16 * (ROWS - open.len())));
            while hits != 0 {
                let (nth, lane) = (hits.trailing_zeros() as usize / 16, hits.trailing_zeros() as usize % 16);
                self.pass(gate, &rows[nth], 16 * half + lane, squares[nth][lane], passed);
                hits &= hits - 1;
            }
        }
    }

    #[inline(always)]
    fn pass(&self, gate: &Gate<'_>, row: &OpenRow, at: usize, square: f32, passed: &mut Vec<Candidate>) {
        let Some(column_limit) = gate.column_limits.get(at) else { return };
        let (terms, column) = (&self.terms, self.first_column + at as u32);
        let errors = row.error + self.screen.blocks[self.block].columns.errors[at] + terms.shift_error;
        let low = f64::from(((square - terms.slack).max(0.0).sqrt() - errors).max(0.0));
        let high = f64::from((square + terms.slack).sqrt() + errors);
        if low <= row.limit.max(*column_limit) && (gate.row_block != self.block || column > row.position) {
            passed.push(Candidate { row: row.position, column, low, high });
        }
    }
}
