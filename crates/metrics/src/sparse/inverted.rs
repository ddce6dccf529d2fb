//! The panel of sparse rows: for each term, the panel's columns that have it.

use ryvas_core::{Real, Sparse, vectorized};

use super::{CANCELLATION, SparseSpace, angular};
use crate::coordinates::Finish;
use crate::dense::extended_jaccard;
use crate::{Metric, Panel};

/// A term that one column in this many has is quicker as a dense vector than as a list.
const COMMON: usize = 8;

pub(super) struct Inverted<'s, T> {
    space: &'s SparseSpace<'s>,
    rows: &'s Sparse<'s, T>,
    columns: Vec<u32>,
    /// Open addressing, from a term to its postings.
    terms: Vec<Term>,
    postings: Vec<(u32, T)>,
    /// The values of each common term in all columns.
    common: Vec<T>,
    totals: Vec<f64>,
    centers: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Term {
    term: u32,
    /// The number of columns that have it; 0 in an empty slot.
    count: u32,
    /// Where its values start, in the postings or among the common terms.
    start: usize,
}

impl<'s, T: Real> Inverted<'s, T> {
    pub(super) fn new(space: &'s SparseSpace<'s>, rows: &'s Sparse<'s, T>, columns: &[u32]) -> Self {
        let cells: usize = columns.iter().map(|&column| rows.row(column as usize).0.len()).sum();
        let gather = |values: &[f64]| columns.iter().map(|&column| values[column as usize]).collect();
        let mut panel = Self {
            space,
            rows,
            columns: columns.to_vec(),
            terms: vec![Term::default(); (rows.width() + 1).min(2 * cells + 1).next_power_of_two()],
            postings: Vec::new(),
            common: Vec::new(),
            totals: gather(&space.totals),
            centers: gather(&space.centers),
        };
        for &term in columns.iter().flat_map(|&column| rows.row(column as usize).0) {
            let slot = panel.slot(term);
            panel.terms[slot] = Term { term, count: panel.terms[slot].count + 1, start: 0 };
        }
        let (mut listed, mut dense) = (0, 0);
        for slot in 0..panel.terms.len() {
            // Lists are filled from their ends.
            panel.terms[slot].start = if panel.is_common(panel.terms[slot]) {
                dense += columns.len();
                dense - columns.len()
            } else {
                listed += panel.terms[slot].count as usize;
                listed
            };
        }
        (panel.postings, panel.common) = (vec![(0, T::ZERO); listed], vec![T::ZERO; dense]);
        for (at, &column) in columns.iter().enumerate().rev() {
            let (terms, values) = rows.row(column as usize);
            for (&term, &value) in terms.iter().zip(values) {
                let (slot, value) = (panel.slot(term), T::from_f64(space.entered(value)));
                if panel.is_common(panel.terms[slot]) {
                    panel.common[panel.terms[slot].start + at] = value;
                } else {
                    panel.terms[slot].start -= 1;
                    panel.postings[panel.terms[slot].start] = (at as u32, value);
                }
            }
        }
        panel
    }

    /// The slot that holds `term`, or the empty one where it would go.
    #[inline(always)]
    fn slot(&self, term: u32) -> usize {
        if self.terms.len() > self.rows.width() {
            return term as usize;
        }
        let mask = self.terms.len() - 1;
        let mut slot = (u64::from(term).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        while self.terms[slot].count != 0 && self.terms[slot].term != term {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline(always)]
    fn is_common(&self, term: Term) -> bool {
        term.count as usize * COMMON > self.columns.len() && self.space.sums_products()
    }

    /// Terms are added in rising order, as for a single pair; adding a zero changes no bit.
    #[inline(always)]
    fn sum_shared(&self, row: usize, found: &mut Vec<Term>, sums: &mut [f64]) {
        let (terms, values) = self.rows.row(row);
        // Looking all terms up first lets their cache misses overlap.
        found.clear();
        found.extend(terms.iter().map(|&term| self.terms[self.slot(term)]));
        sums.fill(0.0);
        let sums_products = self.space.sums_products();
        for (&term, &value) in found.iter().zip(values) {
            let x = self.space.entered(value);
            if self.is_common(term) {
                for (sum, y) in sums.iter_mut().zip(&self.common[term.start..]) {
                    *sum += x * y.to_f64();
                }
            } else if sums_products {
                for &(at, y) in &self.postings[term.start..][..term.count as usize] {
                    sums[at as usize] += x * y.to_f64();
                }
            } else {
                for &(at, y) in &self.postings[term.start..][..term.count as usize] {
                    sums[at as usize] += self.space.shared_term(x, y.to_f64());
                }
            }
        }
    }

    /// [`SparseSpace::finish`] for a whole row, in loops that vectorise.
    #[inline(always)]
    fn finish(&self, row: usize, sums: &mut [f64]) {
        let (total, center) = (self.space.totals[row], self.space.centers[row]);
        match self.space.metric {
            Metric::Cosine | Metric::Correlation => {
                for ((sum, other_total), other_center) in sums.iter_mut().zip(&self.totals).zip(&self.centers)
                {
                    *sum = angular(*sum - center * other_center, total * other_total);
                }
            }
            Metric::Jaccard => {
                for (sum, other_total) in sums.iter_mut().zip(&self.totals) {
                    *sum = (total + other_total - 2.0 * *sum) / (total + other_total - *sum).max(1.0);
                }
            }
            _ => {
                let mut has_cancelled = false;
                for (sum, other_total) in sums.iter_mut().zip(&self.totals) {
                    *sum = total + other_total - 2.0 * *sum;
                    has_cancelled |= *sum < CANCELLATION * (total + other_total);
                }
                if has_cancelled {
                    for (key, &column) in sums.iter_mut().zip(&self.columns) {
                        *key = self.space.trusted_key(row, column as usize, *key);
                    }
                }
                match self.space.finish {
                    _ if self.space.metric == Metric::ExtendedJaccard => {
                        for (key, other_total) in sums.iter_mut().zip(&self.totals) {
                            *key = extended_jaccard(*key, total + other_total);
                        }
                    }
                    Finish::SquareRoot => sums.iter_mut().for_each(|key| *key = key.sqrt()),
                    finish => sums.iter_mut().for_each(|key| *key = finish.apply(*key)),
                }
            }
        }
    }
}

impl<T: Real> Panel for Inverted<'_, T> {
    fn fill(&self, rows: &[u32], tile: &mut [f64]) {
        let mut found = Vec::new();
        for (&row, sums) in rows.iter().zip(tile.chunks_exact_mut(self.columns.len().max(1))) {
            vectorized!(_ => {
                self.sum_shared(row as usize, &mut found, sums);
                self.finish(row as usize, sums);
            });
        }
    }
}
