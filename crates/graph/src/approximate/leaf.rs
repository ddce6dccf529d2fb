//! Compares all pairs of a *leaf*, some hundred or thousand rows, and offers the near ones to their lists.

use fearless_simd::{i32x16, prelude::*};
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::screen::{GROUP, set_bits};

use super::lists::{Entries, RoughLists, entry, limit, offer};
use super::tiles::{COLUMNS, ROWS, Tile, Tiles};

pub(super) fn join(rows: &[u32], tiles: &mut dyn Tiles, lists: &RoughLists, control: &Control) -> Result<()> {
    let (before, groups) = (lists.copy(rows), lists.groups);
    let mut limits: Vec<i32> = before.chunks(groups).map(limit).collect();
    limits.resize(rows.len().next_multiple_of(GROUP), 0);
    let (mut leaf, mut tile) =
        (Leaf { rows, groups, lists: before.clone(), limits }, Tile([[[0; GROUP]; ROWS]; _]));
    // A row meets the columns before it: first those of its own block, which are likely to be the nearest.
    let blocks = rows.len().div_ceil(COLUMNS);
    for (own, block) in (0..blocks).flat_map(|apart| (apart..blocks).zip(0..)) {
        control.check()?;
        for first in (own * COLUMNS..rows.len().min((own + 1) * COLUMNS)).step_by(ROWS) {
            let places = first..rows.len().min(first + ROWS);
            let filled = (places.end - block * COLUMNS).min(COLUMNS).div_ceil(GROUP);
            tiles.fill(places.clone(), block, filled, &mut tile);
            vectorized!(simd => for (nth, place) in places.enumerate() {
                leaf.sift(simd, &tile.0[..filled], nth, place, block * COLUMNS);
            });
        }
    }
    lists.merge(rows, &before, &leaf.lists);
    Ok(())
}

/// A leaf's own copy of its rows' lists.
struct Leaf<'a> {
    rows: &'a [u32],
    groups: usize,
    lists: Vec<Entries>,
    limits: Vec<i32>,
}

impl Leaf<'_> {
    /// Offers the pairs of the tile's `nth` row that are within the limit of their row or their column.
    #[inline(always)]
    fn sift<S: Simd>(
        &mut self,
        simd: S,
        tile: &[[[i32; GROUP]; ROWS]],
        nth: usize,
        place: usize,
        first_column: usize,
    ) {
        for (first, pair) in (first_column..place).step_by(2 * GROUP).zip(tile.chunks(2)) {
            let mut near = 0;
            for (group, keys) in pair.iter().enumerate() {
                for half in [0, 16] {
                    let (keys, lane) =
                        (i32x16::from_slice(simd, &keys[nth][half..half + 16]), group * GROUP + half);
                    let limits = i32x16::from_slice(simd, &self.limits[first + lane..][..16]);
                    near |= keys.simd_le(limits.max(self.limits[place])).to_bitmask() << lane;
                }
            }
            // An offer that is too far changes nothing, and costs less than a branch to tell.
            let earlier = u64::MAX >> (64 - (place - first).min(64));
            for lane in set_bits(near & earlier) {
                let key = pair[lane / GROUP][nth][lane % GROUP];
                self.offer(simd, place, first + lane, key);
                self.offer(simd, first + lane, place, key);
            }
        }
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, place: usize, other: usize, key: i32) {
        let list = &mut self.lists[place * self.groups..][..self.groups];
        offer(simd, list, entry(key, self.rows[other]));
        self.limits[place] = limit(list);
    }
}
