//! The filter for many wide centres: integer products of rows and centres that are rounded to 8 bits.

use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*};
use ryvas_core::vectorized;
use ryvas_metrics::screen::{CodedRow, Codes, GROUP};

use super::{LANES, ROWS_AT_ONCE, narrow, narrow_row};
use crate::kmeans::means::Means;
use crate::kmeans::points::Points;

/// What is left of a sum of squared lengths after the rounding of single precision.
const KEPT: f32 = 1.0 - 2e-6;

pub(super) struct CodedCenters {
    groups: Vec<Codes>,
    /// The number of slots in a group.
    size: usize,
}

#[derive(Default)]
pub(super) struct CodedBlock {
    rows: Vec<u32>,
    /// The rows' codes, unless the points keep them. There may be more, to keep their memory.
    codes: Vec<CodedRow>,
    values: Vec<f32>,
    products: Vec<[[i32; GROUP]; ROWS_AT_ONCE]>,
}

impl CodedCenters {
    pub(super) fn new(points: &Points<'_>, means: &Means, slots: &[u32], size: usize) -> Self {
        let (level, width) = (points.level, means.width());
        let (mut values, mut coded) = (vec![0.0; width.next_multiple_of(LANES)], CodedRow::default());
        let group = |centers: &[u32]| {
            let mut codes = Codes::new(level, width, centers.len());
            for &center in centers {
                vectorized!(_ => narrow(means.center(center as usize), 1.0, points.origin(), &mut values));
                codes.encode(&mut values, &mut coded);
                codes.push(&coded);
            }
            codes.squares[centers.len()..].fill(f32::INFINITY);
            codes
        };
        Self { groups: slots.chunks(size).map(group).collect(), size }
    }

    pub(super) fn load(&self, points: &Points<'_>, rows: &[u32], block: &mut CodedBlock) {
        rows.clone_into(&mut block.rows);
        block.values.resize(points.width().next_multiple_of(LANES), 0.0);
        let mut encode = |row: u32, coded: &mut CodedRow| {
            vectorized!(_ => narrow_row(points, row as usize, &mut block.values));
            self.groups[0].encode(&mut block.values, coded);
        };
        let Some(kept) = points.kept_codes() else {
            block.codes.resize(rows.len().max(block.codes.len()), CodedRow::default());
            return rows.iter().zip(&mut block.codes).for_each(|(&row, coded)| encode(row, coded));
        };
        for &row in rows {
            kept[row as usize].get_or_init(|| {
                let mut coded = CodedRow::default();
                encode(row, &mut coded);
                coded
            });
        }
    }

    /// The distance between the rounded vectors is exact, and misses the true one by at most both their errors.
    pub(super) fn fill(
        &self,
        points: &Points<'_>,
        block: &mut CodedBlock,
        positions: &[u32],
        slots: Range<usize>,
        tile: &mut [f32],
    ) {
        let codes = &self.groups[slots.start / self.size];
        let kept = points.kept_codes();
        let coded = |position: usize| {
            let kept = kept.and_then(|kept| kept[block.rows[position] as usize].get());
            kept.unwrap_or_else(|| &block.codes[position])
        };
        block.products.resize(codes.groups(), [[0; GROUP]; ROWS_AT_ONCE]);
        for (positions, tile) in
            positions.chunks(ROWS_AT_ONCE).zip(tile.chunks_mut(ROWS_AT_ONCE * slots.len()))
        {
            let rows: [&CodedRow; ROWS_AT_ONCE] =
                std::array::from_fn(|at| coded(positions[at.min(positions.len() - 1)] as usize));
            codes.dots(rows.map(|row| &row.quads[..]), &mut block.products);
            vectorized!(simd => for first in (0..slots.len()).step_by(LANES) {
                let lanes = first..first + LANES;
                let (scales, errors) = (f32x16::from_slice(simd, &codes.scales[lanes.clone()]), f32x16::from_slice(simd, &codes.errors[lanes.clone()]));
                let squares = f32x16::from_slice(simd, &codes.squares[lanes.clone()]) * KEPT;
                let products = &block.products[first / GROUP];
                for at in 0..positions.len().min(ROWS_AT_ONCE) {
                    let products: f32x16<_> = i32x16::from_slice(simd, &products[at][first % GROUP..][..LANES]).to_float();
                    let rounded = products.mul_add(scales * (-2.0 * rows[at].scale), squares + rows[at].square * KEPT);
                    let distances = (rounded.max(0.0).sqrt() - (errors + rows[at].error)).max(0.0);
                    (distances * distances).store_slice(&mut tile[at * slots.len()..][lanes.clone()]);
                }
            });
        }
    }
}
