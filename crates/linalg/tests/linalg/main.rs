//! Scaling and the SVD against their definitions.

mod svd;
mod transform;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, StandardNormal};
use ryvas_core::{Real, match_numeric};
use ryvas_linalg::{Dense, Rows};

fn noise(count: usize, seed: u64) -> Vec<f64> {
    StandardNormal.sample_iter(Xoshiro256PlusPlus::seed_from_u64(seed)).take(count).collect()
}

fn dense(values: &[f64], width: usize) -> Rows<'static> {
    Dense::new(values.to_vec(), width).unwrap().into()
}

/// Every cell, row after row.
fn cells(rows: &Rows<'_>) -> Vec<f64> {
    match_numeric!(
        rows,
        dense => dense.values().iter().map(|value| value.to_f64()).collect(),
        sparse => cells(&sparse.to_dense().unwrap().into()),
        _ => panic!("not numeric"),
    )
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], slack: f64) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= slack, "value {at} is {found}, not {expected}");
    }
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
