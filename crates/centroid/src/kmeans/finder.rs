//! The nearest centre of each row: the filter proposes, and the exact distance decides.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, f32x16, prelude::*};
use rayon::prelude::*;
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::screen::set_bits;

use super::drifts::{lesser, root_below};
use super::filter::{Block, Filter, LANES};
use super::groups::Groups;
use super::kernel::NARROW;
use super::means::Means;
use super::narrow::{PACKET, Packet};
use super::points::Points;

/// No centre.
pub(super) const NONE: u32 = u32::MAX;
/// The number of bounds that are computed at once and read while they are in cache.
const TILE: usize = 4096;

/// The most centres for which a filter costs more than it saves.
const FEW_CENTERS: usize = 4;

/// The nearest centre that a row has met. Of equally near ones, it is the first.
#[derive(Clone, Copy)]
pub(super) struct Best {
    pub(super) center: u32,
    pub(super) squared: f64,
}

impl Best {
    pub(super) const NONE: Self = Self { center: NONE, squared: f64::INFINITY };
}

/// Finds centres for rows.
pub(super) struct Finder<'a> {
    points: &'a Points<'a>,
    means: &'a Means,
    groups: &'a Groups,
    way: Way<'a>,
}

enum Way<'a> {
    /// Narrow rows are measured many at a time.
    Packets,
    /// Against so few centres, wide rows are measured outright.
    Outright,
    Filtered(Filter<'a>),
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Scratch {
    block: Block,
    positions: Vec<u32>,
    tile: Vec<f32>,
}

/// Rows in search of their centres.
pub(super) struct Quest<'q> {
    pub(super) rows: &'q [u32],
    /// Each row's nearest centre so far.
    pub(super) best: &'q mut [Best],
    /// For each row and group, a lower bound on the distance to the group's centres, the best one apart.
    pub(super) lower: &'q mut [f32],
    /// For each row of the input, a centre that it may not choose.
    pub(super) barred: Option<&'q [u32]>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(points: &'a Points<'a>, means: &'a Means, groups: &'a Groups) -> Self {
        let is_narrow =
            !points.is_sparse() && points.width() <= if means.len() > 64 { NARROW / 2 } else { NARROW };
        let way = match (is_narrow, means.len()) {
            (true, _) => Way::Packets,
            (false, ..=FEW_CENTERS) => Way::Outright,
            (false, _) => Way::Filtered(Filter::new(points, means, groups)),
        };
        Self { points, means, groups, way }
    }

    /// Whether knowing a row's distance to its own centre can spare much of a scan.
    pub(super) fn can_skip(&self) -> bool {
        !matches!(self.way, Way::Packets) || self.groups.len() > 1
    }

    /// How many of `rows` rows make one task. No result depends on it.
    pub(super) fn chunk(&self, rows: usize) -> usize {
        let cells = self.points.cells_per_row();
        let worth_a_task = (1 << 16) / ((cells + 8) * self.means.len().div_ceil(LANES) + 32);
        let fits_in_cache = ((1 << 17) / cells).clamp(256, 2048);
        rows.div_ceil(2 * rayon::current_num_threads())
            .clamp(worth_a_task.clamp(64, fits_in_cache), fits_in_cache)
    }

    /// Scans all centres for each row, where that [spares nothing](Finder::can_skip). Passes each row, its best
    /// centre and the bounds above that and below the others.
    pub(super) fn scan_all(&self, rows: &[u32], mut found: impl FnMut(u32, u32, f32, f32)) {
        let mut packet = Packet::new();
        vectorized!(simd => for (at, chunk) in rows.chunks(PACKET).enumerate() {
            packet.load(self.points, chunk);
            rows.iter().skip((at + 1) * PACKET).take(PACKET).for_each(|&row| self.points.prefetch(row as usize));
            let nearest = packet.two_nearest(simd, self.means, self.groups.centers(), None);
            let (upper, lower) = nearest.bounds();
            for (lane, &row) in chunk.iter().enumerate().take(PACKET) {
                found(row, nearest.best(lane).center, upper[lane], lower[lane]);
            }
        });
    }

    /// Scans, for each row, the groups that its bounds leave open, and tightens those bounds.
    pub(super) fn improve(&self, mut quest: Quest<'_>, scratch: &mut Scratch) {
        let Scratch { block, positions, tile } = scratch;
        if let Way::Filtered(filter) = &self.way {
            filter.load(quest.rows, block);
        }
        for group in 0..self.groups.len() {
            positions.resize(quest.rows.len(), 0);
            let mut open = 0;
            let bounds = quest.lower.chunks_exact(self.groups.len()).zip(&*quest.best);
            for (position, (lower, best)) in (0..).zip(bounds) {
                let lower = f64::from(lower[group].max(0.0));
                positions[open] = position;
                open += usize::from(lower * lower <= best.squared);
            }
            let (positions, slots) = (&positions[..open], self.groups.slots(group));
            match &self.way {
                Way::Packets => vectorized!(simd => self.scan_narrow(simd, &mut quest, group, positions)),
                Way::Outright => positions.iter().for_each(|&at| self.judge_all(&mut quest, at as usize)),
                Way::Filtered(filter) => {
                    for positions in positions.chunks(rows_per_tile(slots.len())) {
                        tile.resize(positions.len() * slots.len(), 0.0);
                        filter.fill(block, positions, slots.clone(), tile);
                        vectorized!(simd => self.settle_tile(simd, &mut quest, group, positions, tile));
                    }
                }
            }
        }
    }

    /// For centres that are one group.
    fn judge_all(&self, quest: &mut Quest<'_>, position: usize) {
        let (row, best) = (quest.rows[position] as usize, &mut quest.best[position]);
        let spared = [best.center, quest.barred.map_or(NONE, |barred| barred[row])];
        quest.lower[position] = f32::INFINITY;
        for &center in self.groups.centers().iter().filter(|center| !spared.contains(center)) {
            self.judge(row, center, best, &mut quest.lower[position..]);
        }
    }

    #[inline(always)]
    fn scan_narrow<S: Simd>(&self, simd: S, quest: &mut Quest<'_>, group: usize, positions: &[u32]) {
        let (mut packet, mut rows, groups) = (Packet::new(), [0; PACKET], self.groups.len());
        for positions in positions.chunks(PACKET) {
            rows.iter_mut().zip(positions).for_each(|(row, &position)| *row = quest.rows[position as usize]);
            packet.load(self.points, &rows);
            let barred = quest.barred.map(|barred| rows.map(|row| barred[row as usize]));
            let found = packet.two_nearest(simd, self.means, self.groups.members(group), barred);
            for (lane, (&position, second)) in positions.iter().zip(found.bounds().1).enumerate() {
                let (best, position) = (found.best(lane), position as usize);
                quest.lower[position * groups + group] = second;
                if best.center != quest.best[position].center {
                    self.rank(
                        best,
                        &mut quest.best[position],
                        &mut quest.lower[position * groups..][..groups],
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn settle_tile<S: Simd>(
        &self,
        simd: S,
        quest: &mut Quest<'_>,
        group: usize,
        positions: &[u32],
        tile: &mut [f32],
    ) {
        let (slots, groups) = (self.groups.slots(group), self.groups.len());
        let centers = &self.groups.centers()[slots.start..];
        // All rows are masked before any is read, as a vector load stalls on a fresh scalar store.
        for (&position, lows) in positions.iter().zip(tile.chunks_exact_mut(slots.len())) {
            self.mask(quest.best[position as usize].center, slots.start, lows);
            if let Some(barred) = quest.barred {
                self.mask(barred[quest.rows[position as usize] as usize], slots.start, lows);
            }
        }
        // Most rows have no rival here. The others are listed first, so that neither loop mispredicts.
        let (mut contested, mut count) = ([(0, 0.0); TILE / LANES], 0);
        for (at, (&position, lows)) in (0u32..).zip(positions.iter().zip(tile.chunks_exact(slots.len()))) {
            let least = least_of(simd, lows);
            quest.lower[position as usize * groups + group] = root_below(least);
            contested[count] = (at, least);
            count += usize::from(
                (f64::from(least) <= quest.best[position as usize].squared) & (least < f32::INFINITY),
            );
        }
        for &(at, least) in &contested[..count] {
            let (position, lows) =
                (positions[at as usize] as usize, &tile[at as usize * slots.len()..][..slots.len()]);
            let (row, best) = (quest.rows[position] as usize, &mut quest.best[position]);
            let lower = &mut quest.lower[position * groups..][..groups];
            lower[group] = f32::INFINITY;
            // The likeliest centre goes first, so that its distance rules most others out.
            let (likeliest, mut others) = locate(simd, lows, least);
            self.judge(row, centers[likeliest], best, lower);
            if f64::from(others) <= best.squared {
                others = self.judge_others(simd, row, (lows, centers), likeliest, best, lower);
            }
            lower[group] = lesser(lower[group], root_below(others));
        }
    }

    /// Rules a centre out, if it is among the slots from `first` on that `lows` holds.
    #[inline(always)]
    fn mask(&self, center: u32, first: usize, lows: &mut [f32]) {
        let at = self.groups.place(center).map_or(usize::MAX, |(slot, _)| slot.wrapping_sub(first));
        let mut elsewhere = 0.0;
        let is_here = at < lows.len();
        *select_unpredictable(is_here, &mut lows[at.min(lows.len() - 1)], &mut elsewhere) = f32::INFINITY;
    }

    /// Judges every centre, the one at `done` apart, that its bound leaves open. Gives the least other bound.
    #[inline(always)]
    fn judge_others<S: Simd>(
        &self,
        simd: S,
        row: usize,
        (lows, centers): (&[f32], &[u32]),
        done: usize,
        best: &mut Best,
        lower: &mut [f32],
    ) -> f32 {
        let ceiling = (best.squared as f32).next_up().min(f32::MAX);
        let far = f32x16::splat(simd, f32::INFINITY);
        let mut least = far;
        for (vector, lows) in lows.chunks_exact(LANES).enumerate() {
            let lows = f32x16::from_slice(simd, lows);
            let is_open = lows.simd_le(ceiling);
            least = least.min(is_open.select(far, lows));
            for at in
                set_bits(is_open.to_bitmask()).map(|lane| vector * LANES + lane).filter(|&at| at != done)
            {
                self.judge(row, centers[at], best, lower);
            }
        }
        least.reduce_min()
    }

    #[inline(always)]
    fn judge(&self, row: usize, center: u32, best: &mut Best, lower: &mut [f32]) {
        self.rank(
            Best { center, squared: self.points.squared(row, self.means, center as usize) },
            best,
            lower,
        );
    }

    /// Keeps the better of two centres. The other bounds its group.
    #[inline(always)]
    fn rank(&self, rival: Best, best: &mut Best, lower: &mut [f32]) {
        let mut loser = rival;
        if (loser.squared, loser.center) < (best.squared, best.center) {
            std::mem::swap(best, &mut loser);
        }
        if let Some((_, group)) = self.groups.place(loser.center) {
            lower[group] = lesser(lower[group], root_below(loser.squared as f32));
        }
    }

    /// Appends to each centre's list, in order, the rows whose squared distance to it is below their ceiling.
    pub(super) fn list_within(&self, rows: &[u32], ceilings: &[f64], lists: &mut [Vec<(u32, f64)>]) {
        let filter = match &self.way {
            Way::Packets => return vectorized!(simd => self.list_narrow(simd, rows, ceilings, lists)),
            Way::Outright => return self.list_outright(rows, ceilings, lists),
            Way::Filtered(filter) => filter,
        };
        let Scratch { mut block, mut positions, mut tile } = Scratch::default();
        filter.load(rows, &mut block);
        positions.extend(0..rows.len() as u32);
        for slots in (0..self.groups.len()).map(|group| self.groups.slots(group)) {
            for positions in positions.chunks(rows_per_tile(slots.len())) {
                tile.resize(positions.len() * slots.len(), 0.0);
                filter.fill(&mut block, positions, slots.clone(), &mut tile);
                vectorized!(simd => for (&position, lows) in positions.iter().zip(tile.chunks_exact(slots.len())) {
                    let row = rows[position as usize];
                    let ceiling = ceilings[row as usize];
                    for (first, lows) in slots.clone().step_by(LANES).zip(lows.chunks_exact(LANES)) {
                        for lane in set_bits(f32x16::from_slice(simd, lows).simd_le(ceiling as f32).to_bitmask()) {
                            let center = self.groups.centers()[first + lane] as usize;
                            let squared = self.points.squared(row as usize, self.means, center);
                            if squared < ceiling {
                                lists[center].push((row, squared));
                            }
                        }
                    }
                });
            }
        }
    }

    fn list_outright(&self, rows: &[u32], ceilings: &[f64], lists: &mut [Vec<(u32, f64)>]) {
        for &row in rows {
            for (center, list) in lists.iter_mut().enumerate() {
                let squared = self.points.squared(row as usize, self.means, center);
                list.extend((squared < ceilings[row as usize]).then_some((row, squared)));
            }
        }
    }

    #[inline(always)]
    fn list_narrow<S: Simd>(&self, simd: S, rows: &[u32], ceilings: &[f64], lists: &mut [Vec<(u32, f64)>]) {
        let mut packet = Packet::new();
        for rows in rows.chunks(PACKET) {
            let mut limits = [0.0; PACKET];
            limits.iter_mut().zip(rows).for_each(|(limit, &row)| *limit = ceilings[row as usize]);
            packet.load(self.points, rows);
            for (center, list) in lists.iter_mut().enumerate() {
                let (squared, mask) = packet.within(simd, self.means.center(center), &limits);
                for lane in set_bits(mask) {
                    list.push((rows[lane], squared[lane]));
                }
            }
        }
    }
}

/// The nearest centre of each of `rows`, other than the one that `barred` holds for it.
pub(super) fn nearest(
    points: &Points<'_>,
    means: &Means,
    rows: &[u32],
    barred: Option<&[u32]>,
    control: &Control,
) -> Result<Vec<Best>> {
    let groups = Groups::in_order(means.len());
    let finder = Finder::new(points, means, &groups);
    let (chunk, mut best) = (finder.chunk(rows.len()), vec![Best::NONE; rows.len()]);
    let tasks = rows.par_chunks(chunk).zip(best.par_chunks_mut(chunk));
    tasks.try_for_each_init(Scratch::default, |scratch, (rows, best)| {
        finder
            .improve(Quest { rows, best, lower: &mut vec![0.0; rows.len() * groups.len()], barred }, scratch);
        control.check()
    })?;
    Ok(best)
}

fn rows_per_tile(slots: usize) -> usize {
    (TILE / slots).next_multiple_of(8).max(32)
}

#[inline(always)]
fn least_of<S: Simd>(simd: S, lows: &[f32]) -> f32 {
    let mut least = f32x16::splat(simd, f32::INFINITY);
    for lows in lows.chunks_exact(LANES) {
        least = least.min(f32x16::from_slice(simd, lows));
    }
    least.reduce_min()
}

/// A position of `least`, and the least value at any other position. It has no branch to mispredict.
#[inline(always)]
fn locate<S: Simd>(simd: S, lows: &[f32], least: f32) -> (usize, f32) {
    let far = f32x16::splat(simd, f32::INFINITY);
    let (mut others, mut position, mut count) = (far, 0, 0);
    for (vector, lows) in lows.chunks_exact(LANES).enumerate() {
        let lows = f32x16::from_slice(simd, lows);
        let is_least = lows.simd_eq(least);
        others = others.min(is_least.select(far, lows));
        let found = is_least.to_bitmask();
        position =
            select_unpredictable(found == 0, position, vector * LANES + found.trailing_zeros() as usize);
        count += found.count_ones();
    }
    (position, if count > 1 { least } else { others.reduce_min() })
}
