//! Keys for the pairs of a leaf, a few rows by a block of columns at a time.

use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*};
use ryvas_core::vectorized;
use ryvas_metrics::screen::{CodedRow, Codes, GROUP};
use ryvas_metrics::{Coordinates, Panel, Space};

pub(super) const ROWS: usize = 8;
pub(super) const COLUMNS: usize = 256;

/// For each group of columns, each row's keys. They are at least 0.
#[repr(align(64))]
pub(super) struct Tile(pub(super) [[[i32; GROUP]; ROWS]; COLUMNS / GROUP]);

pub(super) trait Tiles {
    /// Fills the first `groups` groups for at most [`ROWS`] places of the leaf, against one of its blocks.
    fn fill(&mut self, rows: Range<usize>, block: usize, groups: usize, tile: &mut Tile);
}

/// Keys in any space: the leading bits of the exact distances.
pub(super) struct ExactTiles<'a> {
    leaf: &'a [u32],
    panels: Vec<Box<dyn Panel + 'a>>,
    distances: Vec<f64>,
}

impl<'a> ExactTiles<'a> {
    pub(super) fn new(space: &'a dyn Space, leaf: &'a [u32]) -> Self {
        let panels = leaf.chunks(COLUMNS).map(|columns| space.panel(columns)).collect();
        Self { leaf, panels, distances: vec![0.0; ROWS * COLUMNS] }
    }
}

impl Tiles for ExactTiles<'_> {
    fn fill(&mut self, rows: Range<usize>, block: usize, groups: usize, tile: &mut Tile) {
        let width = COLUMNS.min(self.leaf.len() - block * COLUMNS);
        let distances = &mut self.distances[..rows.len() * width];
        self.panels[block].fill(&self.leaf[rows], distances);
        vectorized!(_ => for (row, distances) in distances.chunks(width).enumerate() {
            for (group, distances) in tile.0[..groups].iter_mut().zip(distances.chunks(GROUP)) {
                for (key, distance) in group[row].iter_mut().zip(distances) {
                    *key = (distance.abs().to_bits() >> 32) as i32;
                }
            }
        });
    }
}

/// Keys for Euclidean coordinates: squared distances between rows rounded to 8 bits. Rows are rounded as offsets
/// from the middle of the leaf, so precision follows the leaf's spread and not that of the data.
pub(super) struct RoundedTiles {
    quads: usize,
    rows: Vec<u32>,
    blocks: Vec<Codes>,
}

impl RoundedTiles {
    /// `unit` brings the distances between neighbours near 1, so that their squares fit single precision.
    pub(super) fn new(points: &Coordinates<'_>, unit: f64, leaf: &[u32]) -> Self {
        const FOR_MIDDLE: usize = 16;
        let (width, quads, level) = (points.width(), points.width().div_ceil(4), ryvas_core::simd::level());
        let [mut point, mut middle] = [(); 2].map(|()| vec![0.0; width.next_multiple_of(16)]);
        let (mut offset, mut coded) = (vec![0.0; point.len()], CodedRow::default());
        let mut tiles = Self { quads, rows: Vec::with_capacity(leaf.len() * quads), blocks: Vec::new() };
        vectorized!(_ => {
            for nth in 0..FOR_MIDDLE {
                points.write(leaf[nth * leaf.len() / FOR_MIDDLE] as usize, &mut point);
                middle.iter_mut().zip(&point).for_each(|(middle, value)| *middle += value / FOR_MIDDLE as f64);
            }
            for rows in leaf.chunks(COLUMNS) {
                let mut codes = Codes::new(level, width, rows.len()).with_common_range();
                for (nth, &row) in rows.iter().enumerate() {
                    if let Some(&coming) = rows.get(nth + 4) {
                        points.prefetch(coming as usize);
                    }
                    points.write(row as usize, &mut point);
                    for ((offset, value), middle) in offset.iter_mut().zip(&point).zip(&middle) {
                        *offset = (((value - middle) * unit) as f32).clamp(-1e15, 1e15);
                    }
                    codes.encode(&mut offset, &mut coded);
                    // A list keeps a pair's least key, so a row that rounds badly must come out too far.
                    coded.square += 4.0 * coded.error * coded.error + 1e-6 * coded.square;
                    codes.push(&coded);
                    tiles.rows.extend_from_slice(&coded.quads[..quads]);
                }
                tiles.blocks.push(codes);
            }
        });
        tiles
    }
}

impl Tiles for RoundedTiles {
    fn fill(&mut self, rows: Range<usize>, block: usize, groups: usize, tile: &mut Tile) {
        let (own, columns, tile) =
            (&self.blocks[rows.start / COLUMNS], &self.blocks[block], &mut tile.0[..groups]);
        let codes =
            |nth: usize| &self.rows[(rows.start + nth).min(rows.end - 1) * self.quads..][..self.quads];
        columns.dots::<ROWS>(std::array::from_fn(codes), tile);
        let (own_scales, own_squares) =
            (&own.scales[rows.start % COLUMNS..][..ROWS], &own.squares[rows.start % COLUMNS..][..ROWS]);
        vectorized!(simd => for (group, products) in tile.iter_mut().enumerate() {
            for half in [0, 16] {
                let scales = f32x16::from_slice(simd, &columns.scales[group * GROUP + half..][..16]) * 2.0;
                let squares = f32x16::from_slice(simd, &columns.squares[group * GROUP + half..][..16]);
                for row in 0..ROWS {
                    let slots = &mut products[row][half..half + 16];
                    let products: f32x16<_> = i32x16::from_slice(simd, slots).to_float();
                    let keys = (squares + own_squares[row]) - products * own_scales[row] * scales;
                    keys.to_bits().cast_signed().max(0).store_slice(slots);
                }
            }
        });
    }
}
