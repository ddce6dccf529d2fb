//! Centres in groups that are filtered, or skipped, together.

use std::ops::Range;

use super::filter::LANES;
use super::means::Means;
use super::points::Points;

/// An order of the centres, cut into groups of equal size. Within a group their numbers rise.
pub(super) struct Groups {
    /// The centre in each slot.
    centers: Vec<u32>,
    /// Each centre's slot and group.
    places: Vec<(u32, u32)>,
    size: usize,
    len: usize,
}

impl Groups {
    /// Centres in their own order, in groups that stay in cache.
    pub(super) fn in_order(k: usize) -> Self {
        Self::new((0..k as u32).collect(), 256)
    }

    /// Near centres together, so that most groups are far from any one row.
    pub(super) fn by_place(points: &Points<'_>, means: &Means) -> Self {
        // A group costs each row a bound, which must be small beside the row and beside a scan of the group.
        let (least_size, most_groups): (usize, usize) = match points.cells_per_row() {
            ..8 => (128, 16),
            8..32 => (64, 16),
            32..256 => (32, 16),
            _ => (32, 32),
        };
        let size = least_size.max(means.len().div_ceil(most_groups).next_multiple_of(2 * LANES));
        let mut centers: Vec<u32> = (0..means.len() as u32).collect();
        if !points.is_sparse() {
            arrange(means, &mut centers, size);
        }
        Self::new(centers, size)
    }

    fn new(centers: Vec<u32>, size: usize) -> Self {
        let mut places = vec![(0, 0); centers.len()];
        for (slot, &center) in centers.iter().enumerate() {
            places[center as usize] = (slot as u32, (slot / size) as u32);
        }
        Self { len: centers.len().div_ceil(size), centers, places, size }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The centre in each slot.
    #[inline(always)]
    pub(super) fn centers(&self) -> &[u32] {
        &self.centers
    }

    /// The centres of one group.
    pub(super) fn members(&self, group: usize) -> &[u32] {
        &self.centers[group * self.size..self.centers.len().min((group + 1) * self.size)]
    }

    /// A group's slots, padded to whole vectors.
    pub(super) fn slots(&self, group: usize) -> Range<usize> {
        group * self.size..((group + 1) * self.size).min(self.centers.len().next_multiple_of(LANES))
    }

    /// A centre's slot and group, unless it is no centre.
    #[inline(always)]
    pub(super) fn place(&self, center: u32) -> Option<(usize, usize)> {
        self.places.get(center as usize).map(|&(slot, group)| (slot as usize, group as usize))
    }
}

/// Halves `centers` along their direction of greatest spread, until each part is one group.
fn arrange(means: &Means, centers: &mut [u32], size: usize) {
    if centers.len() <= size {
        return centers.sort_unstable();
    }
    let half = centers.len().div_ceil(size) / 2 * size;
    let farthest_from = |point: &[f64]| {
        let distances =
            centers.iter().map(|&center| (means.squared(center as usize, point), center as usize));
        means.center(distances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |found| found.1))
    };
    let first = farthest_from(means.center(centers[0] as usize));
    let mut poles = [first.to_vec(), farthest_from(first).to_vec()];
    for _ in 0..3 {
        let side = |center: u32| {
            means.squared(center as usize, &poles[0]) - means.squared(center as usize, &poles[1])
        };
        let mut sides: Vec<(f64, u32)> = centers.iter().map(|&center| (side(center), center)).collect();
        sides.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0));
        centers.iter_mut().zip(sides).for_each(|(center, side)| *center = side.1);
        for (pole, part) in poles.iter_mut().zip([&centers[..half], &centers[half..]]) {
            pole.fill(0.0);
            for &center in part {
                super::kernel::add_scaled(pole, means.center(center as usize), 1.0 / part.len() as f64);
            }
        }
    }
    let (low, high) = centers.split_at_mut(half);
    arrange(means, low, size);
    arrange(means, high, size);
}
