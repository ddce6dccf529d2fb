//! The exact Jaccard similarity of sets, and the prefix filter that takes a crowded bucket apart.

use std::collections::HashMap;

use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::measure::{Measure, Part, SAMPLE, spread};
use crate::Sets;

pub(super) struct Jaccard<'a> {
    pub(super) sets: &'a dyn Sets,
    pub(super) threshold: f64,
}

impl Measure for Jaccard<'_> {
    type Value = u64;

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
        let mut frequencies = HashMap::<u64, u32>::new();
        for row in spread(bucket, SAMPLE) {
            self.load(row)?.into_iter().for_each(|element| *frequencies.entry(element).or_default() += 1);
        }
        let early_elements = |&row: &u32| {
            control.check()?;
            let rank = |element| (frequencies.get(&element).copied().unwrap_or(0), element);
            let mut elements: Vec<(u32, u64)> = self.load(row)?.into_iter().map(rank).collect();
            elements.sort_unstable();
            // How many come no later than the first shared one, if this share of the set is shared.
            let early = |share: f64| (elements.len() as f64 * (1.0 - share) + 1e-6) as usize + 1;
            let (leading, following) =
                (early(2.0 * self.threshold / (1.0 + self.threshold)), early(self.threshold));
            Ok(elements
                .iter()
                .take(following)
                .enumerate()
                .map(|(at, ranked)| (ranked.1, at >= leading, row))
                .collect())
        };
        let mut entries = bucket.par_iter().map(early_elements).collect::<Result<Vec<Vec<_>>>>()?.concat();
        entries.par_sort_unstable();
        let parts = entries.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1 && !run[0].1).map(|run| {
            let rows =
                |follows: bool| run.iter().filter(|entry| entry.1 == follows).map(|entry| entry.2).collect();
            Part { leaders: rows(false), followers: rows(true) }
        });
        Ok(parts.collect())
    }
}
