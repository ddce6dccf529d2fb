//! Each row's nearest centre, kept exact from round to round with little work.
//!
//! A row has an upper bound on the distance to its centre, and a lower bound for each group of the other
//! centres (Yinyang k-means; with one group, Hamerly's). When centres move, the bounds loosen by as much, and
//! only the groups whose bounds then overlap the row's are scanned.

use rayon::prelude::*;
use ryvas_core::{Control, Result, vectorized};

use super::finder::{Best, Finder, NONE, Quest, Scratch, lesser};
use super::groups::Groups;
use super::means::Means;
use super::points::Points;
use super::sums::Move;

/// Factors that push a bound past the rounding of one step.
const WIDEN: f32 = 1.0 + 4.0 * f32::EPSILON;
const SHRINK: f32 = 1.0 - 4.0 * f32::EPSILON;

pub(super) struct Assignment {
    groups: Groups,
    labels: Vec<u32>,
    upper: Vec<f32>,
    lower: Vec<f32>,
}

/// How far each centre has moved, and the farthest in each group.
struct Drifts {
    centers: Vec<f32>,
    groups: Vec<f32>,
}

/// The state of some consecutive rows.
struct Chunk<'c> {
    first: u32,
    labels: &'c mut [u32],
    upper: &'c mut [f32],
    lower: &'c mut [f32],
}

/// One thread's buffers, which hold the rows that need a scan.
#[derive(Default)]
struct Open {
    rows: Vec<u32>,
    best: Vec<Best>,
    lower: Vec<f32>,
    scratch: Scratch,
}

impl Assignment {
    pub(super) fn new(points: &Points<'_>, means: &Means, control: &Control) -> Result<Self> {
        let (groups, rows) = (Groups::by_place(points, means), points.len());
        let bytes = rows as u64 * (groups.len() as u64 * 4 + 16);
        control.afford(bytes, "the bounds of k-means", "use the mini-batch variant")?;
        let lower = vec![0.0; rows * groups.len()];
        let mut assignment = Self { groups, labels: vec![0; rows], upper: vec![0.0; rows], lower };
        assignment.assign(points, means, None, control)?;
        Ok(assignment)
    }

    pub(super) fn labels(&self) -> &[u32] {
        &self.labels
    }

    pub(super) fn into_labels(self) -> Vec<u32> {
        self.labels
    }

    /// At least the squared error. Before any update it is tight, and the same at every SIMD level.
    pub(super) fn error_bound(&self, points: &Points<'_>) -> f64 {
        self.upper.iter().enumerate().map(|(row, &upper)| f64::from(upper).powi(2) * points.weight(row)).sum()
    }

    /// Follows centres that have moved by the roots of `shifts`. Gives the rows that changed cluster, in order.
    pub(super) fn update(
        &mut self,
        points: &Points<'_>,
        means: &Means,
        shifts: &[f64],
        control: &Control,
    ) -> Result<Vec<Move>> {
        let centers: Vec<f32> = shifts.iter().map(|&shift| root_above(shift)).collect();
        let farthest = |group| {
            let members = self.groups.slots(group).filter_map(|slot| self.groups.centers().get(slot));
            members.fold(0.0, |farthest: f32, &center| farthest.max(centers[center as usize]))
        };
        let groups = (0..self.groups.len()).map(farthest).collect();
        self.assign(points, means, Some(&Drifts { centers, groups }), control)
    }

    fn assign(
        &mut self,
        points: &Points<'_>,
        means: &Means,
        drifts: Option<&Drifts>,
        control: &Control,
    ) -> Result<Vec<Move>> {
        let (finder, groups) = (Finder::new(points, means, &self.groups), self.groups.len());
        let size = finder.chunk(points.len());
        let chunks = (
            self.labels.par_chunks_mut(size),
            self.upper.par_chunks_mut(size),
            self.lower.par_chunks_mut(size * groups),
        );
        let moves = chunks.into_par_iter().enumerate().map_init(
            Open::default,
            |open, (at, (labels, upper, lower))| {
                control.check()?;
                let mut chunk = Chunk { first: (at * size) as u32, labels, upper, lower };
                open.rows.clear();
                open.best.clear();
                open.lower.clear();
                match drifts {
                    Some(drifts) => {
                        vectorized!(_ => chunk.loosen(drifts, &mut open.rows));
                        chunk.tighten(points, means, groups, open);
                    }
                    None => {
                        open.rows.extend(chunk.first..chunk.first + chunk.labels.len() as u32);
                        open.best.resize(open.rows.len(), Best::NONE);
                        open.lower.resize(open.rows.len() * groups, 0.0);
                    }
                }
                let quest =
                    Quest { rows: &open.rows, best: &mut open.best, lower: &mut open.lower, barred: None };
                finder.improve(quest, &mut open.scratch);
                Ok(chunk.record(open, groups, drifts.is_some()))
            },
        );
        Ok(moves.collect::<Result<Vec<_>>>()?.concat())
    }
}

impl Chunk<'_> {
    /// Loosens all bounds, and lists the rows whose bounds overlap.
    #[inline(always)]
    fn loosen(&mut self, drifts: &Drifts, open: &mut Vec<u32>) {
        for (upper, &label) in self.upper.iter_mut().zip(&*self.labels) {
            *upper = (*upper + drifts.centers[label as usize]) * WIDEN;
        }
        open.resize(self.labels.len(), 0);
        let mut count = 0;
        if let [drift] = drifts.groups[..] {
            self.lower.iter_mut().for_each(|lower| *lower = (*lower - drift) * SHRINK);
            for (row, (lower, upper)) in (self.first..).zip(self.lower.iter().zip(&*self.upper)) {
                open[count] = row;
                count += usize::from(lower <= upper);
            }
        } else {
            let bounds = self.lower.chunks_exact_mut(drifts.groups.len()).zip(&*self.upper);
            for (row, (lower, &upper)) in (self.first..).zip(bounds) {
                let mut overlaps = false;
                for (lower, drift) in lower.iter_mut().zip(&drifts.groups) {
                    *lower = (*lower - drift) * SHRINK;
                    overlaps |= *lower <= upper;
                }
                open[count] = row;
                count += usize::from(overlaps);
            }
        }
        open.truncate(count);
    }

    /// Measures each open row's distance to its own centre, and keeps open those that this does not clear.
    fn tighten(&mut self, points: &Points<'_>, means: &Means, groups: usize, open: &mut Open) {
        open.best.extend(open.rows.iter().map(|&row| {
            let center = self.labels[(row - self.first) as usize];
            Best { center, squared: points.squared(row as usize, means, center as usize) }
        }));
        open.lower.resize(open.rows.len() * groups, 0.0);
        let mut count = 0;
        for position in 0..open.rows.len() {
            let (row, best) = (open.rows[position], open.best[position]);
            let at = (row - self.first) as usize;
            self.upper[at] = root_above(best.squared);
            (open.rows[count], open.best[count]) = (row, best);
            let least = copy_bounds(
                &self.lower[at * groups..][..groups],
                &mut open.lower[count * groups..][..groups],
            );
            count += usize::from(least <= self.upper[at]);
        }
        open.rows.truncate(count);
        open.best.truncate(count);
        open.lower.truncate(count * groups);
    }

    /// Stores what the scan found.
    fn record(&mut self, open: &Open, groups: usize, lists_moves: bool) -> Vec<Move> {
        let mut moves = Vec::new();
        for ((&row, best), lower) in open.rows.iter().zip(&open.best).zip(open.lower.chunks_exact(groups)) {
            debug_assert_ne!(best.center, NONE);
            let at = (row - self.first) as usize;
            let from = std::mem::replace(&mut self.labels[at], best.center);
            if lists_moves && from != best.center {
                moves.push(Move { row, from, to: best.center });
            }
            self.upper[at] = root_above(best.squared);
            copy_bounds(lower, &mut self.lower[at * groups..][..groups]);
        }
        moves
    }
}

/// Copies one row's bounds, and gives the least.
#[inline(always)]
fn copy_bounds(from: &[f32], to: &mut [f32]) -> f32 {
    if let ([from], [to]) = (from, &mut *to) {
        *to = *from;
        return *from;
    }
    to.copy_from_slice(from);
    from.iter().fold(f32::INFINITY, |least, &bound| lesser(least, bound))
}

/// A distance that is surely no less than the root of `squared`.
#[inline(always)]
fn root_above(squared: f64) -> f32 {
    (squared as f32 + f32::MIN_POSITIVE).sqrt() * WIDEN
}
