//! Work on the blocks of a file, with results and errors in file order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use ryvas_core::Result;

/// Maps items in parallel. Of several errors it gives the first, whichever thread met it.
pub(crate) fn try_map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    map: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let items: Vec<I> = items.into_iter().collect();
    let attempt = |(at, item)| {
        let result = (at < first_failure.load(Relaxed)).then(|| map(item))?;
        if result.is_err() {
            first_failure.fetch_min(at, Relaxed);
        }
        Some(result)
    };
    let results: Vec<_> = items.into_par_iter().enumerate().with_max_len(1).map(attempt).collect();
    results.into_iter().flatten().collect()
}

/// Makes `count` parts in parallel and hands them to `consume` in order, holding only a few at a time.
pub(crate) fn stream<T: Send>(
    count: usize,
    make: impl Fn(usize) -> Result<T> + Sync,
    mut consume: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let wave = 2 * rayon::current_num_threads();
    let mut ready = Vec::new();
    for first in (0..count).step_by(wave) {
        let (consumed, made) = rayon::join(
            || ready.drain(..).try_for_each(&mut consume),
            || try_map(first..count.min(first + wave), &make),
        );
        consumed?;
        ready = made?;
    }
    ready.into_iter().try_for_each(consume)
}

/// Cuts a slice into consecutive pieces of these lengths.
pub(crate) fn pieces<T>(mut all: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| all.split_off_mut(..length).unwrap_or_default()).collect()
}
