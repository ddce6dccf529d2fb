//! Scores against their definitions, worked examples and scikit-learn's values.

mod choose;
mod dbcv;
mod external;
mod internal;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use ryvas_eval::{Dense, Labels};

fn labels(values: impl IntoIterator<Item = i32>) -> Labels {
    Labels::try_from(values.into_iter().collect::<Vec<_>>()).unwrap()
}

/// Unit Gaussians whose centres lie `gap` apart along the diagonal, one for each label.
fn blobs(labels: &[i32], width: usize, gap: f64) -> Dense<'static, f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let centers = labels.iter().flat_map(|&label| vec![f64::from(label) * gap; width]);
    Dense::new(
        centers
            .map(|center| center + random.sample::<f64, _>(rand_distr::StandardNormal))
            .collect::<Vec<_>>(),
        width,
    )
    .unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-11 * expected.abs().max(1.0), "{found} is not {expected}");
}
