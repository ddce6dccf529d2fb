//! k nearest neighbours by a scan.

use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::screen::{CLOSED, Candidate};

use super::Scan;
use super::join::Reducer;
use crate::index::{Emit, Found, Index, keep_nearest};

pub(super) fn nearest(scan: &Scan<'_>, k: usize, emit: Emit<'_>, control: &Control) -> Result<()> {
    if scan.is_exact { run::<Heap>(scan, k, emit, control) } else { run::<Shortlist>(scan, k, emit, control) }
}

fn run<L: List>(scan: &Scan<'_>, k: usize, emit: Emit<'_>, control: &Control) -> Result<()> {
    let layout = scan.screen.layout();
    let first_query = layout.blocks[layout.sets[layout.sets.len() - 1].start].start;
    // A query's list while it is sought, and as it is found.
    let bytes = ((layout.order.len() - first_query) as u64).saturating_mul(32 * k as u64 + 128);
    control.afford(
        bytes,
        &format!("the search for {k} neighbours of each row"),
        "ask for fewer neighbours",
    )?;
    let limit =
        |position| AtomicU64::new(if position < first_query { CLOSED } else { f64::INFINITY }.to_bits());
    let lists = layout
        .blocks
        .par_iter()
        .map(|span| span.clone().filter(|&at| at >= first_query).map(|_| L::new(k)).collect());
    let nearest = Nearest {
        scan,
        k,
        limits: (0..layout.order.len()).map(limit).collect(),
        lists: lists.map(Mutex::new).collect(),
    };
    scan.join(&nearest, "finding neighbours", control)?;
    nearest.lists.into_par_iter().zip(&layout.blocks).with_max_len(1).try_for_each(|(lists, span)| {
        let mut found = Vec::new();
        for (position, list) in span.clone().zip(lists.into_inner().unwrap_or_else(PoisonError::into_inner)) {
            L::finish(list, Query { scan, k, position }, &mut found);
            emit(position, &found);
        }
        control.check()
    })
}

struct Nearest<'s, L> {
    scan: &'s Scan<'s>,
    k: usize,
    limits: Vec<AtomicU64>,
    /// The lists of each block.
    lists: Vec<Mutex<Vec<L>>>,
}

impl<L: List> Reducer for Nearest<'_, L> {
    #[inline]
    fn limit(&self, position: usize) -> f64 {
        f64::from_bits(self.limits[position].load(Relaxed))
    }

    fn take(&self, pairs: &mut [Candidate]) -> Result<()> {
        let (blocks, mut wanted) = (&self.scan.screen.layout().blocks, [0; 256]);
        for _side in 0..2 {
            let block = blocks.partition_point(|span| span.end <= pairs[0].row as usize);
            let mut lists = self.lists[block].lock().unwrap_or_else(PoisonError::into_inner);
            vectorized!(simd => for pairs in pairs.chunks_mut(wanted.len()) {
                // Whether a side wants a pair is a coin toss, so it is counted and not branched on.
                let mut count = 0;
                for (at, pair) in pairs.iter().enumerate() {
                    wanted[count] = at;
                    count += usize::from(pair.low <= self.limit(pair.row as usize));
                }
                for pair in wanted[..count].iter().map(|&at| &pairs[at]) {
                    let query = Query { scan: self.scan, k: self.k, position: pair.row as usize };
                    let limit = lists[query.position - blocks[block].start].offer(simd, query, pair);
                    self.limits[query.position].store(limit.to_bits(), Relaxed);
                }
                pairs.iter_mut().for_each(|pair| std::mem::swap(&mut pair.row, &mut pair.column));
            });
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Query<'s> {
    scan: &'s Scan<'s>,
    k: usize,
    position: usize,
}

/// What one query has found so far.
trait List: Send {
    fn new(k: usize) -> Self;

    /// Takes the pair's column, and gives the query's new limit.
    fn offer<S: Simd>(&mut self, simd: S, query: Query<'_>, pair: &Candidate) -> f64;

    fn finish(self, query: Query<'_>, found: &mut Vec<Found>);
}

/// The k nearest under an exact screen, whose positions break ties. Distances order as their bits do.
struct Heap(BinaryHeap<(u64, u32)>);

impl List for Heap {
    fn new(k: usize) -> Self {
        Self(BinaryHeap::with_capacity(k))
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, _: S, query: Query<'_>, pair: &Candidate) -> f64 {
        let entry = (pair.low.to_bits(), pair.column);
        if self.0.len() < query.k {
            self.0.push(entry);
        } else if let Some(mut farthest) = self.0.peek_mut().filter(|farthest| entry < **farthest) {
            *farthest = entry;
        }
        self.0
            .peek()
            .filter(|_| self.0.len() == query.k)
            .map_or(f64::INFINITY, |farthest| f64::from_bits(farthest.0))
    }

    fn finish(self, _: Query<'_>, found: &mut Vec<Found>) {
        found.clear();
        found.extend(
            self.0.into_sorted_vec().into_iter().map(|(bits, position)| (f64::from_bits(bits), position)),
        );
    }
}

/// The candidates whose brackets may be among the k nearest. Exact distances wait until the end, when few are
/// left. The rounded screen's bounds are single-precision values.
struct Shortlist {
    /// The k least upper bounds, greatest first, then negative infinity to the end of a vector.
    highs: Box<[[f32; 16]]>,
    /// The bits of a lower bound, above a position.
    entries: Vec<u64>,
}

fn entry(low: f32, position: u32) -> u64 {
    u64::from(low.to_bits()) << 32 | u64::from(position)
}

impl List for Shortlist {
    fn new(k: usize) -> Self {
        let mut highs = vec![[f32::NEG_INFINITY; 16]; k.div_ceil(16)];
        highs.as_flattened_mut()[..k].fill(f32::INFINITY);
        Self { highs: highs.into(), entries: Vec::with_capacity(2 * k + 8) }
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, query: Query<'_>, pair: &Candidate) -> f64 {
        // Puts the new bound in its place and drops the greatest, with no branch to mispredict.
        let mut following = f32x16::splat(simd, f32::NEG_INFINITY);
        for highs in self.highs.iter_mut().rev() {
            let current = f32x16::load_array_ref(simd, highs);
            current.min(pair.high as f32).max(current.slide::<1>(following)).store_array(highs);
            following = current;
        }
        if self.entries.len() == self.entries.capacity() {
            self.make_room(query);
        }
        self.entries.push(entry(pair.low as f32, pair.column));
        self.limit().into()
    }

    fn finish(mut self, query: Query<'_>, found: &mut Vec<Found>) {
        self.drop_beaten();
        self.settle(query, found);
    }
}

impl Shortlist {
    #[inline]
    fn limit(&self) -> f32 {
        self.highs[0][0]
    }

    fn drop_beaten(&mut self) {
        let (mut kept, last) = (0, entry(self.limit(), u32::MAX));
        for at in 0..self.entries.len() {
            self.entries[kept] = self.entries[at];
            kept += usize::from(self.entries[at] <= last);
        }
        self.entries.truncate(kept);
    }

    #[cold]
    fn make_room(&mut self, query: Query<'_>) {
        self.drop_beaten();
        // Brackets that will not separate, as with ties, must not grow the list without end.
        let width = query.scan.space.coordinates().map_or(0, |points| points.width());
        if self.entries.len() > 4 * query.k + 64 + width / 4 {
            let mut found = Vec::new();
            self.settle(query, &mut found);
            let bracket = |found: &Found| query.scan.screen.bracket(found.0);
            self.entries = found
                .iter()
                .map(|found| entry((bracket(found).0 as f32).next_down().max(0.0), found.1))
                .collect();
            for (high, found) in self.highs.as_flattened_mut().iter_mut().zip(found.iter().rev()) {
                *high = (bracket(found).1 as f32).next_up();
            }
        }
        self.entries.reserve_exact(self.entries.len() / 3 + 1);
    }

    /// The k nearest entries by exact distance. The most promising go first, and their distances rule out others.
    fn settle(&mut self, Query { scan, k, position }: Query<'_>, found: &mut Vec<Found>) {
        const BATCH: usize = 32;
        self.entries.sort_unstable();
        found.clear();
        let (order, mut pending, mut wanted) = (scan.order(), &self.entries[..], k);
        while !pending.is_empty() {
            let (next, rest) = pending.split_at(wanted.min(pending.len()));
            for entries in next.chunks(BATCH) {
                let (mut rows, mut distances) = ([0; BATCH], [0.0; BATCH]);
                rows.iter_mut().zip(entries).for_each(|(row, &entry)| *row = order[entry as u32 as usize]);
                scan.space.distances(
                    order[position] as usize,
                    &rows[..entries.len()],
                    &mut distances[..entries.len()],
                );
                found.extend(distances.into_iter().zip(entries.iter().map(|&entry| entry as u32)));
            }
            keep_nearest(scan.space, order, found, k);
            let last = entry((scan.screen.bracket(found[found.len() - 1].0).1 as f32).next_up(), u32::MAX);
            (pending, wanted) = (&rest[..rest.partition_point(|&entry| entry <= last)], k.max(8));
        }
    }
}
