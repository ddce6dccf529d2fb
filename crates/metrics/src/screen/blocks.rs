//! Cuts rows into compact blocks, by repeated 2-means on a sample.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;
use ryvas_core::vectorized;

use crate::Coordinates;

/// The most rows in a block.
pub(super) const BLOCK: usize = 512;

const SAMPLE: usize = 96;
const ROUNDS: usize = 3;

/// Reorders `rows`, and gives the size of each block.
pub(super) fn cut(points: &Coordinates<'_>, rows: &mut [u32]) -> Vec<usize> {
    if rows.len() <= BLOCK {
        return vec![rows.len()];
    }
    let (axis, boundary) = vectorized!(simd => dividing_plane(simd, points, rows));
    let mut placed = vec![(0.0, 0); rows.len()];
    placed.par_chunks_mut(BLOCK).zip(rows.par_chunks(BLOCK)).for_each(|(placed, rows)| {
        let mut point = vec![0.0; axis.len()];
        vectorized!(simd => for (nth, (placed, &row)) in placed.iter_mut().zip(rows).enumerate() {
            points.prefetch(rows[(nth + 4).min(rows.len() - 1)] as usize);
            points.write(row as usize, &mut point);
            *placed = (dot(simd, &point, &axis), row);
        });
    });
    // A floor on each side's share keeps the depth logarithmic.
    let least = (rows.len() / 16).max(BLOCK / 8);
    let middle = placed.iter().filter(|placed| placed.0 < boundary).count().clamp(least, rows.len() - least);
    placed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    rows.iter_mut().zip(placed).for_each(|(row, placed)| *row = placed.1);
    let (left, right) = rows.split_at_mut(middle);
    let (left, right) = rayon::join(|| cut(points, left), || cut(points, right));
    [left, right].concat()
}

/// The normal of the plane between two means, and the plane's place along it.
#[inline(always)]
fn dividing_plane<S: Simd>(simd: S, points: &Coordinates<'_>, rows: &[u32]) -> (Vec<f64>, f64) {
    let width = points.width().next_multiple_of(8);
    let mut sample = vec![0.0; SAMPLE * width];
    for (nth, point) in sample.chunks_exact_mut(width).enumerate() {
        points.write(rows[nth * rows.len() / SAMPLE] as usize, point);
    }
    let mut means = [sample[..width].to_vec(), sample[SAMPLE / 2 * width..][..width].to_vec()];
    let (mut axis, mut boundary) = (vec![0.0; width], 0.0);
    for round in 0..=ROUNDS {
        for ((axis, from), to) in axis.iter_mut().zip(&means[0]).zip(&means[1]) {
            *axis = to - from;
        }
        boundary = dot(simd, &means[0], &axis).midpoint(dot(simd, &means[1], &axis));
        if round == ROUNDS {
            break;
        }
        let mut counts = [0.0; 2];
        for point in sample.chunks_exact(width) {
            let side = usize::from(dot(simd, point, &axis) >= boundary);
            counts[side] += 1.0;
            let share = 1.0 / counts[side];
            for (mean, value) in means[side].iter_mut().zip(point) {
                *mean += (value - *mean) * share;
            }
        }
    }
    (axis, boundary)
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        sums += f64x8::load_array_ref(simd, a) * f64x8::load_array_ref(simd, b);
    }
    sums.reduce_sum()
}

/// The squared distance between two points whose width is a multiple of 8.
#[inline(always)]
pub(super) fn squared_distance<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let difference = f64x8::load_array_ref(simd, a) - f64x8::load_array_ref(simd, b);
        sums += difference * difference;
    }
    sums.reduce_sum()
}
