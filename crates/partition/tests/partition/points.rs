//! Points in the plane to test on.

use std::ops::Range;

use rand::RngExt;
use rand_distr::StandardNormal;
use ryvas_partition::{Dense, Labels, Metric, Space, space};

use crate::graphs::rng;

pub(crate) fn euclidean(points: &[[f64; 2]]) -> Box<dyn Space> {
    space(Dense::new(points.concat(), 2).unwrap(), Metric::Euclidean).unwrap()
}

pub(crate) fn blob(rows: usize, center: [f64; 2], spread: f64, seed: u64) -> Vec<[f64; 2]> {
    let mut rng = rng(seed);
    (0..rows).map(|_| center.map(|at| at + spread * rng.sample::<f64, _>(StandardNormal))).collect()
}

/// Points near an arc around the origin, whose angles are in turns.
pub(crate) fn arc(rows: usize, radius: f64, turns: Range<f64>, seed: u64) -> Vec<[f64; 2]> {
    let mut rng = rng(seed);
    let point = |_| {
        let (sin, cos) = (std::f64::consts::TAU * rng.random_range(turns.clone())).sin_cos();
        [cos, sin].map(|unit| radius * unit + rng.random_range(-0.5..0.5))
    };
    (0..rows).map(point).collect()
}

/// Checks that each run of `sizes` rows has a cluster of its own, but for 2% of its rows.
#[track_caller]
pub(crate) fn assert_recovers(labels: &Labels, sizes: &[usize]) {
    let (mut rest, mut seen) = (labels.as_slice(), Vec::new());
    for &size in sizes {
        let mut group = rest.split_off(..size).unwrap().to_vec();
        group.sort_unstable();
        let cluster = group[size / 2];
        assert!(50 * group.iter().filter(|&&label| label != cluster).count() <= size, "{:?}", labels.sizes());
        assert!(!seen.contains(&cluster), "{:?}", labels.sizes());
        seen.push(cluster);
    }
}
