//! What the centres' moves in one round do to the rows' bounds.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};

use super::groups::Groups;
use super::means::Means;
use super::points::Points;

/// Factors that push a bound past the rounding of one step.
const WIDEN: f32 = 1.0 + 4.0 * f32::EPSILON;
const SHRINK: f32 = 1.0 - 4.0 * f32::EPSILON;

const LANES: usize = 16;

pub(super) struct Drifts {
    /// How far each centre has moved, and the farthest in each group.
    centers: Vec<f32>,
    groups: Vec<f32>,
    /// With one group, each centre's own drift and its [`neighborhood`], side by side for one load.
    surroundings: Vec<[f32; 4]>,
}

impl Drifts {
    /// The centres have come to `means` by the roots of `shifts`.
    pub(super) fn new(points: &Points<'_>, means: &Means, groups: &Groups, shifts: &[f64]) -> Self {
        let centers: Vec<f32> = shifts.iter().map(|&shift| root_above(shift)).collect();
        let farthest =
            |group| groups.members(group).iter().map(|&center| centers[center as usize]).fold(0.0, greater);
        let groups: Vec<f32> = (0..groups.len()).map(farthest).collect();
        let pays = means.len() > 2 && !points.is_sparse() && points.len() > 16 * means.len() * means.len();
        let surroundings = (0..means.len()).filter(|_| groups.len() == 1).map(|center| {
            let [nearest, beyond, drift] =
                if pays { neighborhood(means, center, &centers) } else { [0.0; 3] };
            [centers[center], nearest, beyond, drift]
        });
        Self { surroundings: surroundings.collect(), groups, centers }
    }

    /// Loosens the bounds of the rows from `first` on, and lists those whose bounds then overlap.
    #[inline(always)]
    pub(super) fn loosen<S: Simd>(
        &self,
        simd: S,
        first: u32,
        labels: &[u32],
        upper: &mut [f32],
        lower: &mut [f32],
        open: &mut Vec<u32>,
    ) {
        open.resize(labels.len(), 0);
        let (mut count, mut done) = (0, 0);
        if self.groups.len() == 1 {
            let bounds = upper.as_chunks_mut().0.iter_mut().zip(lower.as_chunks_mut().0);
            for (labels, (upper, lower)) in labels.as_chunks().0.iter().zip(bounds) {
                let overlaps = self.loosen_vector(simd, labels, upper, lower);
                let rows = u32x16::from_fn(simd, |lane| lane as u32) + (first + done as u32);
                rows.compress(overlaps).store_slice(&mut open[count..][..LANES]);
                count += overlaps.to_bitmask().count_ones() as usize;
                done += LANES;
            }
        }
        for (at, lower) in lower.chunks_exact_mut(self.groups.len()).enumerate().skip(done) {
            let (bound, mut overlaps) = ((upper[at] + self.centers[labels[at] as usize]) * WIDEN, false);
            for (lower, drift) in lower.iter_mut().zip(&self.groups) {
                *lower = (*lower - drift) * SHRINK;
                overlaps |= *lower <= bound;
            }
            (upper[at], open[count]) = (bound, first + at as u32);
            count += usize::from(overlaps);
        }
        open.truncate(count);
    }

    #[inline(always)]
    fn loosen_vector<S: Simd>(
        &self,
        simd: S,
        labels: &[u32; LANES],
        upper: &mut [f32; LANES],
        lower: &mut [f32; LANES],
    ) -> mask32x16<S> {
        let mut quarters = [f32x16::splat(simd, 0.0); 4];
        for (quarter, labels) in quarters.iter_mut().zip(labels.as_chunks::<4>().0) {
            let [a, b, c, d] = labels.map(|label| self.surroundings[label as usize]);
            *quarter = f32x16::from_slice(simd, [a, b, c, d].as_flattened());
        }
        let ((even, odd), (later_even, later_odd)) =
            (quarters[0].deinterleave(quarters[1]), quarters[2].deinterleave(quarters[3]));
        let ((own, beyond), (nearest, drift)) = (even.deinterleave(later_even), odd.deinterleave(later_odd));

        let (above, below) =
            ((f32x16::load_array_ref(simd, upper) + own) * WIDEN, f32x16::load_array_ref(simd, lower));
        let by_neighborhood = (below - drift).min(beyond - above).max(nearest - above);
        let below = (below - self.groups[0]).max(by_neighborhood) * SHRINK;
        above.store_array(upper);
        below.store_array(lower);
        below.simd_le(above)
    }
}

/// Of a centre's few nearest others: at most the distance to the nearest, at most that to any centre beyond
/// them, and the farthest that one of them moved. A row near the centre need not fear those beyond.
fn neighborhood(means: &Means, center: usize, drifts: &[f32]) -> [f32; 3] {
    let others = (0..means.len()).filter(|&other| other != center);
    let mut others: Vec<(f32, f32)> = others
        .map(|other| (root_below(means.squared(other, means.center(center)) as f32), drifts[other]))
        .collect();
    let count = (others.len() / 2).min(8);
    let (neighbors, &mut (beyond, _), _) = others.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
    let nearest = neighbors.iter().map(|neighbor| neighbor.0).fold(beyond, lesser);
    [nearest, beyond, neighbors.iter().map(|neighbor| neighbor.1).fold(0.0, greater)]
}

/// A distance that is surely no less than the root of `squared`.
#[inline(always)]
pub(super) fn root_above(squared: f64) -> f32 {
    (squared as f32 + f32::MIN_POSITIVE).sqrt() * WIDEN
}

/// A distance that is surely no more than the root of `squared`.
#[inline(always)]
pub(super) fn root_below(squared: f32) -> f32 {
    greater(squared - f32::MIN_POSITIVE, 0.0).sqrt() * SHRINK
}

/// The lesser of two numbers, neither of which is NaN, in one instruction.
#[inline(always)]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
