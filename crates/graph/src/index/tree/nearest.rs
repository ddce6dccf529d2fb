//! k nearest neighbours on the tree.
//!
//! Each lane keeps its k + 1 least keys sorted, with the point's position in their low bits, so that inserting
//! a point is a run of minima and maxima with no branch. Where those shortened keys are too close to tell
//! apart, exact distances decide.

use std::ops::Range;

use fearless_simd::{f64x8, mask64x8, prelude::*, u64x8};
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::screen::{CLOSED, set_bits};

use super::{Tree, widen};
use crate::box_tree::{LANES, Packet};
use crate::index::{Emit, Found, Index, keep_nearest};

/// Above this k, selecting from a list is cheaper than keeping the keys sorted.
const MOST_SORTED: usize = 200;

/// Above every key, and far enough from infinity to be rounded up.
const UNREACHED: f64 = f64::from_bits(0x7fe << 52);

pub(super) fn nearest(
    index: &Tree<'_>,
    k: usize,
    with_distances: bool,
    emit: Emit<'_>,
    control: &Control,
) -> Result<()> {
    let first_query = if index.queries.is_some() { index.tree.len() } else { 0 };
    let task = |packets: &[Range<u32>]| {
        vectorized!(simd => {
            let mut search = Search::new(simd, index, k);
            for span in packets.iter().map(widen) {
                control.check()?;
                search.run(span.clone(), with_distances);
                span.zip(&search.found).for_each(|(query, found)| emit(first_query + query, found));
            }
            Ok(())
        })
    };
    index.for_packets("finding neighbours", control, task).map(drop)
}

impl Tree<'_> {
    /// Whether the tree prunes enough to beat the 8-bit screen, judged by the points that a few searches visit.
    pub(in crate::index) fn beats_screen(&self) -> bool {
        let (width, probes) = (self.tree.width(), 24.min(self.packets.len()));
        if width <= 5 {
            return true;
        }
        let visited: usize = vectorized!(simd => {
            let (mut search, mut visited) = (Search::new(simd, self, 10), 0);
            for probe in 0..probes {
                let span = widen(&self.packets[(2 * probe + 1) * self.packets.len() / (2 * probes)]);
                search.packet.load(self.query_tree(), span.clone());
                visited += search.sort_keys(span.start).1;
            }
            visited
        });
        // A visit costs about `width + 4` times what the screen spends on a pair, and the screen has set-up.
        visited / probes * (width + 4) < self.tree.len() + 8000
    }
}

struct Search<'t, S: Simd> {
    index: &'t Tree<'t>,
    packet: Packet<'t, S>,
    k: usize,
    /// The low bits of a key that hold a position.
    position_mask: u64,
    best: Vec<f64x8<S>>,
    found: [Vec<Found>; LANES],
    pending: Vec<u32>,
}

impl<'t, S: Simd> Search<'t, S> {
    #[inline(always)]
    fn new(simd: S, index: &'t Tree<'t>, k: usize) -> Self {
        Self {
            index,
            packet: Packet::new(simd, &index.tree, index.points.norm()),
            k,
            position_mask: (index.tree.len() as u64).next_power_of_two().max(1 << 16) - 1,
            best: vec![f64x8::splat(simd, UNREACHED); k.min(MOST_SORTED) + 1],
            found: Default::default(),
            pending: Vec::new(),
        }
    }

    /// Fills `found` for the queries at `span`.
    #[inline(always)]
    fn run(&mut self, span: Range<usize>, with_distances: bool) {
        let (simd, k) = (self.packet.simd, self.k);
        self.packet.load(self.index.query_tree(), span.clone());
        if k > MOST_SORTED {
            return self.select(span.start, self.packet.lanes, f64x8::splat(simd, UNREACHED));
        }
        let limits = self.sort_keys(span.start).0;
        let mut unordered = 0;
        for pair in self.best[..k].windows(2) {
            unordered |=
                pair[1].simd_le(round_up(pair[0], self.position_mask)).to_bitmask() & self.packet.lanes;
        }
        self.found.iter_mut().for_each(|found| found.resize(k, (0.0, 0)));
        for (rank, packed) in self.best[..k].iter().enumerate() {
            let positions =
                (packed.to_bits() & self.position_mask).to_array().map(|position| position as usize);
            let mut distances = [0.0; LANES];
            if with_distances || unordered != 0 {
                distances = self.index.points.distances(self.packet.keys_to(positions)).to_array();
            }
            for ((found, distance), position) in self.found.iter_mut().zip(distances).zip(positions) {
                found[rank] = (distance, position as u32);
            }
        }
        let undecided = self.best[k].simd_le(limits).to_bitmask() & self.packet.lanes;
        for lane in set_bits(unordered & !undecided) {
            keep_nearest(self.index.space, self.index.order(), &mut self.found[lane], k);
        }
        if undecided != 0 {
            self.select(span.start, undecided, limits);
        }
    }

    /// The position that each lane must not find.
    #[inline(always)]
    fn own_positions(&self, first: usize) -> u64x8<S> {
        let first = if self.index.queries.is_some() { 1 << 32 } else { first as u64 };
        u64x8::load_array(self.packet.simd, [0, 1, 2, 3, 4, 5, 6, 7]) + first
    }

    /// Fills `best`. Gives keys that each lane's k nearest do not exceed, and the number of points visited.
    #[inline(always)]
    fn sort_keys(&mut self, first: usize) -> (f64x8<S>, usize) {
        let (packet, tree, mask, own) =
            (&self.packet, &self.index.tree, self.position_mask, self.own_positions(first));
        let (unreached, closed) = (f64x8::splat(packet.simd, UNREACHED), f64x8::splat(packet.simd, CLOSED));
        let (is_query, best) = (mask64x8::from_bitmask(packet.simd, packet.lanes), &mut self.best[..]);
        let (mut limits, mut visited) = (is_query.select(unreached, closed), 0);
        best.fill(unreached);
        packet.walk(
            &mut self.pending,
            #[inline(always)]
            |node| {
                let is_near = packet.near_keys(node).simd_le(limits).any_true();
                if is_near && tree.children(node).is_none() {
                    visited += tree.span(node).len();
                    packet.for_each_point(
                        tree.span(node),
                        #[inline(always)]
                        |position, keys| {
                            if keys.simd_le(limits).any_true() {
                                let packed = f64x8::from_bits(keys.to_bits() & !mask | position as u64);
                                insert(best, own.simd_eq(position as u64).select(unreached, packed));
                            }
                        },
                    );
                    limits = is_query.select(round_up(best[best.len() - 2], mask), closed);
                }
                is_near
            },
        );
        (limits, visited)
    }

    /// Searches again for some lanes, collecting every point within their limits, ties included.
    #[inline(always)]
    fn select(&mut self, first: usize, lanes: u64, limits: f64x8<S>) {
        let (packet, index, k, own) = (&self.packet, self.index, self.k, self.own_positions(first));
        let mut limits =
            mask64x8::from_bitmask(packet.simd, lanes).select(limits, f64x8::splat(packet.simd, CLOSED));
        let (found, mut room) = (&mut self.found, [k + k / 2; LANES]);
        set_bits(lanes).for_each(|lane| found[lane].clear());
        packet.walk(
            &mut self.pending,
            #[inline(always)]
            |node| {
                let is_near = packet.near_keys(node).simd_le(limits).any_true();
                if is_near && index.tree.children(node).is_none() {
                    packet.for_each_point(
                        index.tree.span(node),
                        #[inline(always)]
                        |position, keys| {
                            for lane in
                                set_bits((keys.simd_le(limits) & own.simd_ne(position as u64)).to_bitmask())
                            {
                                found[lane].push((keys[lane], position as u32));
                            }
                        },
                    );
                    for lane in set_bits(lanes) {
                        if found[lane].len() > room[lane].max(2 * k) {
                            limits[lane] = drop_farthest(index, &mut found[lane], k);
                            room[lane] = 2 * found[lane].len();
                        }
                    }
                }
                is_near
            },
        );
        for lane in set_bits(lanes) {
            found[lane].iter_mut().for_each(|found| found.0 = index.points.distance(found.0));
            keep_nearest(index.space, index.order(), &mut found[lane], k);
        }
    }
}

/// Puts `new` into its place in each lane, and drops the greatest.
#[inline(always)]
fn insert<S: Simd>(sorted: &mut [f64x8<S>], new: f64x8<S>) {
    let mut displaced = new;
    for slot in sorted {
        (*slot, displaced) = (slot.min(displaced), slot.max(new));
    }
}

/// A key above all that shorten to the same as `packed`, by a margin for keys that give one distance.
#[inline(always)]
fn round_up<S: Simd>(packed: f64x8<S>, position_mask: u64) -> f64x8<S> {
    f64x8::from_bits((packed.to_bits() | position_mask) + (position_mask + 1))
}

/// Keeps the keys that may be among the `k` nearest, and gives a limit for further ones.
fn drop_farthest(index: &Tree<'_>, keys: &mut Vec<Found>, k: usize) -> f64 {
    let kth = keys.select_nth_unstable_by_key(k - 1, |key| key.0.to_bits()).1.0;
    let limit = index.points.keys_around(index.points.distance(kth)).1;
    keys.retain(|key| key.0 <= limit);
    limit
}
