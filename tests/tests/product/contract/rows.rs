//! The inputs of the contract.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use ryvas::{Bits, Dense, Labels, Rows};

use super::clusterers::{Clusterer, NOT_EUCLIDEAN};

fn random() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(2)
}

pub(super) fn dense(
    rows: usize,
    width: usize,
    mut value: impl FnMut(usize, usize) -> f64,
) -> Dense<'static, f64> {
    Dense::new((0..rows * width).map(|at| value(at / width, at % width)).collect::<Vec<_>>(), width).unwrap()
}

/// Three bell-shaped groups, `apart` from each other, with no tied distances. Row r is in group r mod 3.
pub(super) fn points(rows: usize, width: usize, apart: f64) -> Dense<'static, f64> {
    let (mut random, spread) = (random(), 1.4 / (width as f64).sqrt());
    let mut blur = || spread * (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f64>();
    dense(rows, width, |row, column| blur() + if row % 3 == column % 3 { apart } else { 0.0 })
}

/// Three groups of sets, whose distances tie all the time. Row r is in group r mod 3.
pub(super) fn sets(rows: usize) -> Rows<'static> {
    let mut random = random();
    let bits: Vec<bool> = (0..rows * 36)
        .map(|at| random.random_bool(if at / 36 % 3 == at % 3 { 0.85 } else { 0.02 }))
        .collect();
    Bits::from_fn(rows, 36, |row, column| bits[36 * row + column]).unwrap().into()
}

/// Three symmetric integer grids.
pub(super) fn grids(side: usize) -> Rows<'static> {
    let cell =
        |row: usize, column: usize| [row / 3 % side + row % 3 * (side + 2), row / 3 / side][column] as f64;
    dense(3 * side * side, 2, cell).into()
}

pub(super) fn shuffled(rows: usize) -> Vec<u32> {
    let mut order: Vec<u32> = (0..rows as u32).collect();
    order.shuffle(&mut random());
    order
}

/// The labels of these rows, numbered anew, so that equal partitions are equal.
pub(super) fn select(labels: &Labels, rows: &[u32]) -> Labels {
    Labels::renumber(rows.iter().map(|&row| labels.as_slice()[row as usize]).collect()).0
}

impl Clusterer {
    /// `points` if the method takes them, and else as many sets.
    pub(super) fn or_sets(&self, points: impl Into<Rows<'static>>) -> Rows<'static> {
        let points = points.into();
        if self.promises & NOT_EUCLIDEAN == 0 { points } else { sets(points.len()) }
    }

    /// Groups that touch, so that the result depends on every detail.
    pub(super) fn touching(&self, rows: usize) -> Rows<'static> {
        self.or_sets(points(rows, 2, 4.0))
    }
}
