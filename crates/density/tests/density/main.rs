//! Each method against a naive version of its definition, and the inputs that break other tools.

mod hard_cases;
mod hdbscan;
mod neighborhoods;
mod valleys;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_density::*;

/// Three groups of unequal density and some noise in the plane, rounded to `step` to make ties and copies.
fn plane(rows: usize, step: f64, seed: u64) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let cell = |at: usize| {
        let (start, spread) =
            [(0.0, 1.0), (3.0, 2.0), (8.0, 0.5), (0.0, 1.0), (3.0, 2.0), (-2.0, 12.0)][at / 2 % 6];
        ((start + spread * rng.random::<f64>()) / step).round() * step
    };
    (0..2 * rows).map(cell).collect()
}

fn euclidean(values: &[f64], width: usize) -> Box<dyn Space + '_> {
    space(Dense::new(values, width).unwrap(), Metric::Euclidean).unwrap()
}

/// For each row, the least row that `is_linked` connects it with.
fn connect(len: usize, is_linked: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut groups = vec![usize::MAX; len];
    for first in 0..len {
        let mut pending = vec![first];
        while let Some(row) = pending.pop() {
            if groups[row] == usize::MAX {
                groups[row] = first;
                pending.extend((0..len).filter(|&other| is_linked(row, other)));
            }
        }
    }
    groups
}
