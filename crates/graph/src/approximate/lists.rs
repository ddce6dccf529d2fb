//! The nearest rows that are known so far, which many threads improve at once.
//!
//! An entry is a *key* that rises with the distance, then a row, in one word. Leaves round differently, so a row
//! may be offered under several keys. A list holds the rows of least key, whatever the order of the offers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use fearless_simd::{prelude::*, u64x8};
use rayon::prelude::*;
use ryvas_core::vectorized;
use ryvas_metrics::Space;

use crate::index::{Found, NONE, break_tie};

/// The rows under one lock.
const SHELF: usize = 32;

/// Eight entries of a list, in rising order.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Entries([u64; 8]);

#[inline(always)]
pub(super) fn entry(key: i32, row: u32) -> u64 {
    (key as u64) << 32 | u64::from(row)
}

/// The greatest key that may enter a list.
#[inline(always)]
pub(super) fn limit(list: &[Entries]) -> i32 {
    (list[list.len() - 1].0[7] >> 32) as i32
}

/// Puts an entry in its place, unless its row is listed under a smaller key.
#[inline(always)]
pub(super) fn offer<S: Simd>(simd: S, list: &mut [Entries], entry: u64) {
    // Later entries move up one place, as far as the one that the row has already, if any.
    let (mut old, mut before) = (u64x8::splat(simd, u64::MAX), u64x8::splat(simd, 0));
    for entries in &*list {
        let entries = u64x8::load_array_ref(simd, &entries.0);
        old = ((entries ^ entry) << 32).simd_eq(0).select(entries, old);
    }
    let old = old.reduce_min();
    for entries in list {
        let here = u64x8::load_array_ref(simd, &entries.0);
        here.simd_gt(old)
            .select(here, here.min(before.slide::<7>(here).max(entry)))
            .store_array(&mut entries.0);
        before = here;
    }
}

pub(super) struct RoughLists {
    /// The groups of entries in a list.
    pub(super) groups: usize,
    /// Where each row's list lies. Near rows lie together, so threads seldom want the same shelf.
    slots: Vec<u32>,
    shelves: Vec<Mutex<Box<[Entries]>>>,
}

impl RoughLists {
    /// Empty lists for the rows of some cells. `places` is a multiple of 8.
    pub(super) fn new(cells: &[Vec<u32>], places: usize) -> Self {
        let mut slots = vec![0; cells.iter().map(Vec::len).sum()];
        cells.iter().flatten().zip(0..).for_each(|(&row, slot)| slots[row as usize] = slot);
        let (groups, free) = (places / 8, Entries([entry(i32::MAX, NONE); 8]));
        let shelf = |_| Mutex::new(vec![free; SHELF * groups].into());
        Self { groups, shelves: (0..slots.len().div_ceil(SHELF)).into_par_iter().map(shelf).collect(), slots }
    }

    /// The shelf of a row, and where its list lies on it.
    #[inline(always)]
    fn lock(&self, row: u32) -> (MutexGuard<'_, Box<[Entries]>>, std::ops::Range<usize>) {
        let slot = self.slots[row as usize] as usize;
        let (shelf, first) = (self.shelves[slot / SHELF].lock(), slot % SHELF * self.groups);
        (shelf.unwrap_or_else(PoisonError::into_inner), first..first + self.groups)
    }

    /// The lists of some rows, one after another.
    pub(super) fn copy(&self, rows: &[u32]) -> Vec<Entries> {
        let mut lists = Vec::with_capacity(rows.len() * self.groups);
        for &row in rows {
            let (shelf, list) = self.lock(row);
            lists.extend_from_slice(&shelf[list]);
        }
        lists
    }

    /// Takes in what a leaf made of a [copy](Self::copy), which was `before` at first.
    pub(super) fn merge(&self, rows: &[u32], before: &[Entries], after: &[Entries]) {
        let are_equal = |a: &[Entries], b: &[Entries]| a.iter().zip(b).all(|(a, b)| a.0 == b.0);
        let lists = rows.iter().zip(before.chunks(self.groups).zip(after.chunks(self.groups)));
        vectorized!(simd => for (&row, (before, after)) in lists {
            if !are_equal(before, after) {
                let (mut shelf, list) = self.lock(row);
                if are_equal(&shelf[list.clone()], before) {
                    shelf[list].copy_from_slice(after);
                } else {
                    for entry in after.iter().flat_map(|entries| entries.0) {
                        offer(simd, &mut shelf[list.clone()], entry);
                    }
                }
            }
        });
    }

    /// The rows on a list, nearest first.
    pub(super) fn read(&self, row: u32, out: &mut Vec<u32>) {
        let (shelf, list) = self.lock(row);
        out.clear();
        shelf[list].iter().for_each(|entries| out.extend(entries.0.map(|entry| entry as u32)));
        while out.pop_if(|other| *other == NONE).is_some() {}
    }
}

/// Orders lists by their exact distances.
#[derive(Default)]
pub(super) struct Ranker {
    rows: Vec<u32>,
    distances: Vec<f64>,
    found: Vec<Found>,
}

impl Ranker {
    /// The `k` nearest on a row's list.
    pub(super) fn nearest(&mut self, space: &dyn Space, lists: &RoughLists, row: u32, k: usize) -> &[Found] {
        lists.read(row, &mut self.rows);
        self.distances.resize(self.rows.len(), 0.0);
        space.distances(row as usize, &self.rows, &mut self.distances);
        self.found.clear();
        self.found.extend(self.distances.iter().copied().zip(self.rows.iter().copied()));
        self.found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| break_tie(space, a.1, b.1)));
        self.found.truncate(k);
        &self.found
    }
}
