use std::collections::HashSet;

use rayon::prelude::*;
use ryvas_metrics::Space;

/// The groups of identical rows in a space, numbered by their first rows.
pub struct Distinct {
    firsts: Vec<u32>,
    groups: Vec<u32>,
}

impl Distinct {
    /// Groups the rows. A space without content has no identical rows.
    pub fn new(space: &dyn Space) -> Self {
        let entry = |row: usize| space.hash(row) << 32 | row as u64;
        let mut hashed: Vec<u64> = (0..space.len()).into_par_iter().with_min_len(1024).map(entry).collect();
        hashed.par_sort_unstable();
        // Each row's first copy, then its group.
        let mut groups: Vec<u32> = (0..space.len() as u32).collect();
        for run in hashed.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1) {
            let compare = |a: &u64, b: &u64| space.compare(*a as u32 as usize, *b as u32 as usize);
            run.sort_by(compare);
            for copies in run.chunk_by(|a, b| compare(a, b).is_eq()) {
                copies.iter().for_each(|&copy| groups[copy as u32 as usize] = copies[0] as u32);
            }
        }
        let mut firsts = Vec::new();
        for row in 0..groups.len() {
            if groups[row] as usize == row {
                groups[row] = firsts.len() as u32;
                firsts.push(row as u32);
            } else {
                groups[row] = groups[groups[row] as usize];
            }
        }
        Self { firsts, groups }
    }

    /// Groups the rows if a sample shows enough copies to slow a search. A search meets the copies of a row in
    /// all pairs, and so does the sample, which makes it a fair test.
    pub(crate) fn if_worthwhile(space: &dyn Space) -> Option<Self> {
        let (len, mut seen) = (space.len(), HashSet::new());
        let size = (4 * len.isqrt()).min(len);
        let jittered = |nth: usize| {
            (nth * len + (nth as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) as usize % len)
                / size
        };
        let mut rows: Vec<usize> = (0..size).map(jittered).collect();
        rows.dedup();
        let repeats = rows.into_iter().filter(|&row| !seen.insert(space.hash(row))).count();
        (repeats > 4).then(|| Self::new(space))
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.firsts.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.firsts.is_empty()
    }

    /// Whether any row repeats another.
    pub fn has_copies(&self) -> bool {
        self.firsts.len() < self.groups.len()
    }

    /// The first row of each group, in rising order.
    pub fn firsts(&self) -> &[u32] {
        &self.firsts
    }

    /// Each row's group.
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// Each group's total weight, or its number of rows.
    pub fn totals(&self, weights: Option<&[f64]>) -> Vec<f64> {
        let mut totals = vec![0.0; self.len()];
        for (row, &group) in self.groups.iter().enumerate() {
            totals[group as usize] += weights.map_or(1.0, |weights| weights[row]);
        }
        totals
    }

    /// Gives each row its group's value.
    pub fn spread<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.groups.iter().map(|&group| values[group as usize]).collect()
    }

    /// All rows by group, and where each group starts among them.
    pub(crate) fn members(&self) -> (Vec<u32>, Vec<usize>) {
        let (mut members, mut starts) = (vec![0; self.groups.len()], vec![0; self.len() + 1]);
        self.groups.iter().for_each(|&group| starts[group as usize] += 1);
        (0..self.len()).for_each(|group| starts[group + 1] += starts[group]);
        for (row, &group) in self.groups.iter().enumerate().rev() {
            starts[group as usize] -= 1;
            members[starts[group as usize]] = row as u32;
        }
        (members, starts)
    }
}
