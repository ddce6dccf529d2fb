//! Each row's nearest centre, kept exact from round to round with little work.
//!
//! A row has an upper bound on the distance to its centre, and a lower bound for each group of the other
//! centres (Yinyang k-means; with one group, Hamerly's). When centres move, the bounds loosen by as much, and
//! only the groups whose bounds then overlap the row's are scanned.

use rayon::prelude::*;
use ryvas_core::{Control, Result, vectorized};

use super::drifts::{Drifts, lesser, root_above};
use super::finder::{Best, Finder, Quest, Scratch};
use super::groups::Groups;
use super::means::Means;
use super::points::Points;
use super::sums::Move;

/// How many rows ahead of its use a row is asked for.
const AHEAD: usize = 3;

pub(super) struct Assignment {
    groups: Groups,
    labels: Vec<u32>,
    upper: Vec<f32>,
    lower: Vec<f32>,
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
    squared: Vec<f64>,
    best: Vec<Best>,
    lower: Vec<f32>,
    moves: Vec<Move>,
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
        self.assign(points, means, Some(&Drifts::new(points, means, &self.groups, shifts)), control)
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
                                match drifts {
                    Some(drifts) => vectorized!(simd => drifts.loosen(simd, chunk.first, chunk.labels, chunk.upper, chunk.lower, &mut open.rows)),
                    None => open.rows = (chunk.first..chunk.first + chunk.labels.len() as u32).collect(),
                }
                open.moves.resize(open.rows.len(), Move { row: 0, from: 0, to: 0 });
                let moved = match finder.can_skip() {
                    true => chunk.scan_open_groups(&finder, drifts.map(|_| (points, means)), open),
                    false => chunk.scan_all(&finder, open),
                };
                Ok(open.moves[..if drifts.is_some() { moved } else { 0 }].to_vec())
            });
        Ok(moves.collect::<Result<Vec<_>>>()?.concat())
    }
}

impl Chunk<'_> {
    /// Gives the number of rows that moved, and leaves their moves first in `open`.
    fn scan_all(&mut self, finder: &Finder<'_>, open: &mut Open) -> usize {
        let mut moved = 0;
        finder.scan_all(&open.rows, |row, to, upper, lower| {
            let at = (row - self.first) as usize;
            let from = std::mem::replace(&mut self.labels[at], to);
            (self.upper[at], self.lower[at], open.moves[moved]) = (upper, lower, Move { row, from, to });
            moved += usize::from(from != to);
        });
        moved
    }

    /// As [`Chunk::scan_all`]. Rows that have a centre already are `measured` against it first.
    fn scan_open_groups(
        &mut self,
        finder: &Finder<'_>,
        measured: Option<(&Points<'_>, &Means)>,
        open: &mut Open,
    ) -> usize {
        let groups = self.lower.len() / self.labels.len();
        open.best.clear();
        open.best.resize(open.rows.len(), Best::NONE);
        open.lower.clear();
        open.lower.resize(open.rows.len() * groups, 0.0);
        if let Some((points, means)) = measured {
            self.tighten(points, means, groups, open);
        }
        finder.improve(
            Quest { rows: &open.rows, best: &mut open.best, lower: &mut open.lower, barred: None },
            &mut open.scratch,
        );
        let mut moved = 0;
        for ((&row, best), lower) in open.rows.iter().zip(&open.best).zip(open.lower.chunks_exact(groups)) {
            let (at, to) = ((row - self.first) as usize, best.center);
            let from = std::mem::replace(&mut self.labels[at], to);
            (self.upper[at], open.moves[moved]) = (root_above(best.squared), Move { row, from, to });
            copy_bounds(lower, &mut self.lower[at * groups..][..groups]);
            moved += usize::from(from != to);
        }
        moved
    }

    /// Measures each open row's distance to its own centre, and keeps open those that this does not clear.
    fn tighten(&mut self, points: &Points<'_>, means: &Means, groups: usize, open: &mut Open) {
        open.squared.resize(open.rows.len(), 0.0);
        let pairs = open.rows.iter().enumerate().map(|(position, &row)| {
            open.rows.get(position + AHEAD).into_iter().for_each(|&row| points.prefetch(row as usize));
            (row as usize, self.labels[(row - self.first) as usize])
        });
        points.squared_each(means, pairs, &mut open.squared);
        let mut count = 0;
        for position in 0..open.rows.len() {
            let row = open.rows[position];
            let at = (row - self.first) as usize;
            let best = Best { center: self.labels[at], squared: open.squared[position] };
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
