//! The filter for sparse rows, and for few or narrow centres: the same distances in single precision.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*};
use rayon::prelude::*;
use ryvas_core::simd::has_ample_registers;
use ryvas_core::{Real, vectorized};

use super::{LANES, ROWS_AT_ONCE, narrow_row};
use crate::kmeans::means::Means;
use crate::kmeans::points::{Points, match_rows};
use crate::lanes::Aligned;

/// A bound gives up this share of a squared distance, so that it need give up little of the row's length:
/// (d − e)² ≥ (1 − SHARE) d² − e² / SHARE.
const SHARE: f32 = 1.0 / 4096.0;
/// More than squares can lose by underflow.
const UNDERFLOW: f32 = 1e-32;

type Lanes = Aligned<[f32; LANES]>;

pub(super) struct SingleCenters {
    /// For each vector of slots, each column's values.
    panel: Vec<Lanes>,
    /// Each slot's squared length, for sparse rows only.
    norms: Vec<f32>,
}

#[derive(Default)]
pub(super) struct SingleBlock {
    /// Sparse rows, which are read in place.
    rows: Vec<u32>,
    /// Dense rows less the origin, and what rounding each can cost a squared distance.
    values: Vec<f32>,
    slack: Vec<f32>,
}

impl SingleCenters {
    pub(super) fn new(points: &Points<'_>, means: &Means, slots: &[u32]) -> Self {
        let (width, vectors, is_sparse) = (means.width(), slots.len().div_ceil(LANES), points.is_sparse());
        let mut panel = vec![Aligned([if is_sparse { 0.0 } else { f32::INFINITY }; LANES]); vectors * width];
        for (columns, slots) in panel.chunks_exact_mut(width).zip(slots.chunks(LANES)) {
            let centers: Vec<&[f64]> = slots.iter().map(|&center| means.center(center as usize)).collect();
            columns.par_iter_mut().enumerate().with_min_len(8192).for_each(|(column, lanes)| {
                let origin = if is_sparse { 0.0 } else { points.origin()[column] };
                for (lane, center) in lanes.0.iter_mut().zip(&centers) {
                    *lane = (center[column] - origin) as f32;
                }
            });
        }
        let mut norms = Vec::new();
        if is_sparse {
            norms.extend(slots.iter().map(|&center| means.norm(center as usize) as f32));
            norms.resize(vectors * LANES, f32::INFINITY);
        }
        Self { panel, norms }
    }

    pub(super) fn load(points: &Points<'_>, rows: &[u32], block: &mut SingleBlock) {
        if points.is_sparse() {
            return rows.clone_into(&mut block.rows);
        }
        block.values.resize(rows.len() * points.width(), 0.0);
        block.slack.resize(rows.len(), 0.0);
        vectorized!(simd => {
            for (&row, copy) in rows.iter().zip(block.values.chunks_exact_mut(points.width())) {
                narrow_row(points, row as usize, copy);
            }
            for (copy, slack) in block.values.chunks_exact(points.width()).zip(&mut block.slack) {
                // Rounding moves the row, and a centre near it, by half an epsilon of its length each.
                *slack = length_squared(simd, copy) * (2.0 * f32::EPSILON * f32::EPSILON / SHARE) + UNDERFLOW;
            }
        });
    }

    pub(super) fn fill(
        &self,
        points: &Points<'_>,
        block: &SingleBlock,
        positions: &[u32],
        slots: Range<usize>,
        tile: &mut [f32],
    ) {
        let width = points.width();
        let panel = &self.panel[slots.start / LANES * width..slots.end / LANES * width];
        match_rows!(points,
            _ => vectorized!(simd => fill_dense(simd, block, positions, panel, tile)),
            sparse => for (&position, lows) in positions.iter().zip(tile.chunks_exact_mut(slots.len())) {
                let row = block.rows[position as usize] as usize;
                let row = SparseRow { cells: sparse.row(row), factor: points.factor(row), norm: points.norm(row) };
                vectorized!(simd => row.fill(simd, panel, &self.norms[slots.clone()], lows));
            },
        );
    }
}

#[inline(always)]
fn length_squared<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let (vectors, rest) = values.as_chunks::<LANES>();
    let mut sum = 0.0;
    if !vectors.is_empty() {
        let mut sums = f32x16::splat(simd, 0.0);
        for values in vectors {
            let values = f32x16::from_slice(simd, values);
            sums = values.mul_add(values, sums);
        }
        sum = sums.reduce_sum();
    }
    rest.iter().fold(sum, |sum, value| sum + value * value)
}

#[inline(always)]
fn fill_dense<S: Simd>(simd: S, block: &SingleBlock, positions: &[u32], panel: &[Lanes], tile: &mut [f32]) {
    match has_ample_registers::<S>() {
        true => fill_by::<S, ROWS_AT_ONCE>(simd, block, positions, panel, tile),
        false => fill_by::<S, { ROWS_AT_ONCE / 2 }>(simd, block, positions, panel, tile),
    }
}

#[inline(always)]
fn fill_by<S: Simd, const R: usize>(
    simd: S,
    block: &SingleBlock,
    positions: &[u32],
    panel: &[Lanes],
    tile: &mut [f32],
) {
    let width = block.values.len() / block.slack.len();
    let vectors = panel.len() / width;
    let kept = (1.0 - SHARE - (width + 8) as f32 * f32::EPSILON).max(f32::MIN_POSITIVE);
    for (positions, tile) in positions.chunks(R).zip(tile.as_chunks_mut::<LANES>().0.chunks_mut(R * vectors))
    {
        let (mut rows, mut slack) = ([&block.values[..width]; R], [0.0; R]);
        for at in 0..R {
            let position = positions[at.min(positions.len() - 1)] as usize;
            (rows[at], slack[at]) = (&block.values[position * width..][..width], block.slack[position]);
        }
        for (vector, columns) in panel.chunks_exact(width).enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); R];
            for column in 0..width {
                let centers = f32x16::from_slice(simd, &columns[column].0);
                for at in 0..R {
                    let gap = centers - rows[at][column];
                    sums[at] = gap.mul_add(gap, sums[at]);
                }
            }
            for at in 0..R {
                if at < positions.len() {
                    sums[at].mul_sub(kept, slack[at]).store_array(&mut tile[at * vectors + vector]);
                }
            }
        }
    }
}

struct SparseRow<'a, T> {
    cells: (&'a [u32], &'a [T]),
    factor: f64,
    norm: f64,
}

impl<T: Real> SparseRow<'_, T> {
    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, panel: &[Lanes], norms: &[f32], lows: &mut [f32]) {
        let (columns, values) = self.cells;
        let kept = (1.0 - (columns.len() + 8) as f32 * f32::EPSILON).max(f32::MIN_POSITIVE);
        let vectors = panel.chunks_exact(panel.len() * LANES / norms.len()).zip(norms.chunks_exact(LANES));
        for ((centers, norms), lows) in vectors.zip(lows.chunks_exact_mut(LANES)) {
            let mut dots = [f32x16::splat(simd, 0.0); 2];
            for (&column, value) in columns.iter().zip(values) {
                let value = (value.to_f64() * self.factor) as f32;
                dots =
                    [dots[1], f32x16::from_slice(simd, &centers[column as usize].0).mul_add(value, dots[0])];
            }
            let norms = (f32x16::from_slice(simd, norms) + self.norm as f32) * kept - UNDERFLOW;
            (norms - (dots[0] + dots[1]) * 2.0).store_slice(lows);
        }
    }
}
