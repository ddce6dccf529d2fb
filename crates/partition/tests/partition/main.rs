//! The crate's methods against their definitions.

#[cfg(feature = "rows")]
mod chameleon;
mod graphs;
mod leiden;
#[cfg(feature = "manifold")]
mod manifold;
#[cfg(feature = "rows")]
mod opossum;
mod partition;
#[cfg(feature = "rows")]
mod points;
#[cfg(all(feature = "serde", feature = "rows"))]
mod stored;

/// Checks that `job` gives one result on 1, 2 and 7 threads.
fn assert_same_on_any_threads<T: PartialEq + Send>(job: impl Fn() -> T + Sync) {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&job);
    let alone = on(1);
    assert!(on(2) == alone && on(7) == alone);
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1e-3), "{found} is not {expected}");
}

fn cancelled() -> ryvas_partition::Control {
    let control = ryvas_partition::Control::default();
    control.cancel();
    control
}
