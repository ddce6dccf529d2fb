//! Fingerprints, duplicates and the index against their definitions.

mod dedup;
mod fingerprint;
mod index;

use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn random_set(size: usize, random: &mut Xoshiro256PlusPlus) -> Vec<u64> {
    (0..size).map(|_| random.random()).collect()
}

/// A copy with up to `edits` elements replaced.
fn edited(set: &[u64], edits: usize, random: &mut Xoshiro256PlusPlus) -> Vec<u64> {
    let mut copy = set.to_vec();
    (0..edits).for_each(|_| copy[random.random_range(0..set.len())] = random.random());
    copy
}

/// New sets of 40 elements, among edited copies of earlier ones and some empty ones.
fn families(count: usize, seed: u64) -> Vec<Vec<u64>> {
    let mut random = generator(seed);
    let mut sets = vec![random_set(40, &mut random)];
    while sets.len() < count {
        let parent = &sets[random.random_range(0..sets.len())];
        sets.push(match random.random_range(0..40) {
            0 => Vec::new(),
            kind if kind < 8 || parent.is_empty() => random_set(40, &mut random),
            _ => edited(parent, random.random_range(0..8), &mut random),
        });
    }
    sets
}

fn jaccard(a: &[u64], b: &[u64]) -> f64 {
    let (a, b): (HashSet<_>, HashSet<_>) = (a.iter().collect(), b.iter().collect());
    a.intersection(&b).count() as f64 / a.union(&b).count().max(1) as f64
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
