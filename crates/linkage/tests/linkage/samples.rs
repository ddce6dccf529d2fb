//! Seeded inputs.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_linkage::{Control, Dendrogram, Dense, Linkage, Metric, linkage, space};

pub(crate) type Points = Dense<'static, f64>;

pub(crate) fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Groups of unequal spread, without ties.
pub(crate) fn groups(rows: usize, width: usize, seed: u64) -> Points {
    let mut random = random(seed);
    let centers: Vec<f64> = (0..7 * width).map(|_| random.random_range(0.0..10.0)).collect();
    let mut values = Vec::new();
    for _ in 0..rows {
        let group = random.random_range(0..7);
        let spread = 0.1 * 2f64.powi(group as i32);
        values.extend(
            centers[group * width..][..width].iter().map(|at| at + random.random_range(-spread..spread)),
        );
    }
    Dense::new(values, width).unwrap()
}

/// Whole numbers below `side`, so that distances tie and rows repeat.
pub(crate) fn lattice(rows: usize, width: usize, side: u32, seed: u64) -> Points {
    let mut random = random(seed);
    let values: Vec<f64> = (0..rows * width).map(|_| random.random_range(0..side).into()).collect();
    Dense::new(values, width).unwrap()
}

pub(crate) fn line(values: &[f64]) -> Points {
    Dense::new(values.to_vec(), 1).unwrap()
}

/// The tree of points under the Euclidean metric.
pub(crate) fn tree(points: &Points, method: Linkage) -> Dendrogram {
    linkage(&*space(points.view(), Metric::Euclidean).unwrap(), method, None, &Control::default()).unwrap()
}

pub(crate) fn heights(tree: &Dendrogram) -> Vec<f64> {
    tree.merges().iter().map(|merge| merge.height).collect()
}

#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= 1e-9 * expected.abs(), "value {at} is {found}, not {expected}");
    }
}
