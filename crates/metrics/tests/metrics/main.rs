//! Every kernel against its definition, at every SIMD level.

mod definitions;
mod refusals;
mod screens;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_metrics::Space;

/// Rows with many zeros and repeated values, none of them constant.
fn numbers(rows: usize, width: usize, seed: u64) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut cell = |at: usize| match (at % width, rng.random_range(0..4)) {
        (0, _) => 7.0,
        (_, 0 | 1) => 0.0,
        (_, 2) => f64::from(rng.random_range(-2..3)),
        _ => f64::from(rng.random_range(-3.0..3.0f32)),
    };
    let mut values: Vec<f64> = (0..rows * width).map(&mut cell).collect();
    values.copy_within(..width, width);
    values
}

/// Checks a space against `expected`, and that every way to a distance gives the same bits.
fn check(space: &dyn Space, what: &str, expected: impl Fn(usize, usize) -> f64) {
    let all: Vec<u32> = (0..space.len() as u32).collect();
    let pairs = || all.iter().flat_map(|&a| all.iter().map(move |&b| (a as usize, b as usize)));
    let reference: Vec<f64> = pairs().map(|(a, b)| space.distance(a, b)).collect();
    for ((a, b), &found) in pairs().zip(&reference) {
        let expected = expected(a, b);
        assert!(
            (found - expected).abs() <= 1e-9 * expected.max(1.0),
            "{what}: rows {a}, {b}: {found} for {expected}"
        );
        assert_eq!(found.to_bits(), space.distance(b, a).to_bits(), "{what} is not symmetric");
        assert!(
            space.compare(a, b).is_ne() || (found == 0.0 && space.hash(a) == space.hash(b)),
            "{what}: copies"
        );
    }
    ryvas_core::simd::for_each_level(|level| {
        let (mut tile, mut listed) = (vec![f64::NAN; reference.len()], vec![f64::NAN; reference.len()]);
        space.panel(&all).fill(&all, &mut tile);
        listed.chunks_mut(all.len()).enumerate().for_each(|(row, out)| space.distances(row, &all, out));
        assert_eq!(tile, reference, "{what}: tile at {level}");
        assert_eq!(listed, reference, "{what}: pairs at {level}");
    });
}
