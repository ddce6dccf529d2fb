//! The exact Jaccard similarity of sets, and the prefix filter that takes a crowded bucket apart.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::measure::{Measure, Part, Signature, differing};
use crate::Sets;
use crate::sets::mix;

pub(super) struct Jaccard<'a> {
    sets: &'a dyn Sets,
    threshold: f64,
    /// The greatest share of two similar sets' elements that only one of them has.
    unshared: f64,
    /// Made only for the rows of crowds, which are compared many times.
    outlines: OnceLock<Vec<OnceLock<Box<Outline>>>>,
}

/// Each element flips one bit, so two sets differ in at least as many elements as bits.
struct Outline {
    parities: Signature,
    size: usize,
}

impl<'a> Jaccard<'a> {
    pub(super) fn new(sets: &'a dyn Sets, threshold: f64) -> Self {
        Self { sets, threshold, unshared: (1.0 - threshold) / (1.0 + threshold), outlines: OnceLock::new() }
    }

    fn outline(&self, row: u32, elements: &[u64]) {
        let outlines = self.outlines.get_or_init(|| (0..self.sets.len()).map(|_| OnceLock::new()).collect());
        outlines[row as usize].get_or_init(|| {
            let mut parities = Signature::default();
            for hash in elements.iter().map(|&element| mix(element)) {
                parities[(hash >> 6) as usize % parities.len()] ^= 1 << (hash % 64);
            }
            Box::new(Outline { parities, size: elements.len() })
        });
    }
}

impl Measure for Jaccard<'_> {
    const SPLITS: bool = true;

    type Value = u64;

    #[inline]
    fn may_be_similar(&self, a: u32, b: u32) -> bool {
        let outline = |row: u32| self.outlines.get()?[row as usize].get();
        let (Some(a), Some(b)) = (outline(a), outline(b)) else { return true };
        f64::from(differing(&a.parities, &b.parities)) <= self.unshared * (a.size + b.size) as f64 + 1e-6
    }

    /// The distinct elements in rising order.
    fn load(&self, row: u32) -> Result<Vec<u64>> {
        let mut elements = Vec::new();
        self.sets.read(row as usize, &mut elements)?;
        elements.sort_unstable();
        elements.dedup();
        Ok(elements)
    }

    fn are_similar(&self, a: &[u64], b: &[u64]) -> bool {
        let reaches = |shared: usize| shared as f64 / (a.len() + b.len() - shared) as f64 >= self.threshold;
        if !reaches(a.len().min(b.len())) {
            return false;
        }
        let (mut i, mut j) = (0, 0);
        let mut shared = 0;
        while i < a.len() && j < b.len() {
            let (x, y) = (a[i], b[j]);
            shared += usize::from(x == y);
            i += usize::from(x <= y);
            j += usize::from(y <= x);
        }
        reaches(shared)
    }

    /// With each set's elements in one order, rarest first, the first element that two similar sets share
    /// comes early in both, and earlier still in the smaller. So there is a part for each early element, and
    /// boilerplate, which comes last, makes none.
    fn split(&self, bucket: &[u32], control: &Control) -> Result<Vec<Part>> {
        // Any order is correct, so elements may share a counter.
        let slots = (256 * bucket.len()).next_power_of_two().min(1 << 22);
        let counters: Vec<AtomicU32> = (0..slots).map(|_| AtomicU32::new(0)).collect();
        let counter = |element: u64| &counters[(mix(element) >> 32) as usize & (slots - 1)];
        bucket.par_iter().try_for_each(|&row| {
            let elements = self.load(row)?;
            self.outline(row, &elements);
            elements.into_iter().for_each(|element| _ = counter(element).fetch_add(1, Relaxed));
            control.check()
        })?;
        let early_elements = |(member, &row): (usize, &u32)| {
            let rank = |element| (counter(element).load(Relaxed), element);
            let mut elements: Vec<(u32, u64)> = self.load(row)?.into_iter().map(rank).collect();
            elements.sort_unstable();
            // How many come no later than the first shared one, if this share of the set is not shared.
            let early = |unshared: f64| (elements.len() as f64 * unshared + 1e-6) as usize + 1;
            let (leading, following) = (early(self.unshared), early(1.0 - self.threshold));
            let repeated = elements.iter().take(following).enumerate().filter(|(_, ranked)| ranked.0 > 1);
            control
                .check()
                .map(|()| repeated.map(|(at, ranked)| (ranked.1, at >= leading, member as u32)).collect())
        };
        let mut entries =
            bucket.par_iter().enumerate().map(early_elements).collect::<Result<Vec<Vec<_>>>>()?.concat();
        entries.par_sort_unstable();
        let mut runs: Vec<_> =
            entries.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1 && !run[0].1).collect();
        // Rows that share a rare element are the likeliest pairs, and come while the judge is patient.
        runs.sort_by_key(|run| run.len());
        let members = |run: &[(u64, bool, u32)], follows| {
            run.iter().filter(|entry| entry.1 == follows).map(|entry| entry.2).collect()
        };
        Ok(runs
            .into_iter()
            .map(|run| Part { leaders: members(run, false), followers: members(run, true) })
            .collect())
    }
}
