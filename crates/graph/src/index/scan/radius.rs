//! What lies within a fixed distance of each row, by a scan.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use ryvas_core::{Control, Result};
use ryvas_metrics::screen::{CLOSED, Candidate};

use super::Scan;
use super::join::Reducer;
use crate::components::Forest;
use crate::index::{EmitPairs, Found, Index, NONE, nearer};

/// A radius, and the measures up to which a pair is certainly and possibly within it.
struct Ball<'s> {
    scan: &'s Scan<'s>,
    radius: f64,
    certain: f64,
    possible: f64,
}

impl<'s> Ball<'s> {
    fn new(scan: &'s Scan<'s>, radius: f64) -> Self {
        let (certain, possible) = scan.screen.bracket(radius);
        Self { scan, radius, certain, possible }
    }

    fn holds(&self, pair: &Candidate) -> bool {
        pair.high <= self.certain || self.scan.distance(pair) <= self.radius
    }
}

pub(super) fn pairs(scan: &Scan<'_>, radius: f64, emit: EmitPairs<'_>, control: &Control) -> Result<()> {
    scan.join(&Pairs { ball: Ball::new(scan, radius), emit }, "finding neighbours", control)
}

struct Pairs<'s> {
    ball: Ball<'s>,
    emit: EmitPairs<'s>,
}

impl Reducer for Pairs<'_> {
    fn limit(&self, _: usize) -> f64 {
        self.ball.possible
    }

    fn take(&self, pairs: &mut [Candidate]) -> Result<()> {
        let measured = pairs.iter().map(|pair| (pair.row, pair.column, self.ball.scan.distance(pair)));
        (self.emit)(&measured.filter(|pair| pair.2 <= self.ball.radius).collect::<Vec<_>>())
    }
}

pub(super) fn crowded(
    scan: &Scan<'_>,
    radius: f64,
    weights: Option<&[f64]>,
    needed: f64,
    control: &Control,
) -> Result<Vec<bool>> {
    let mut census =
        Census { ball: Ball::new(scan, radius), weights, needed: needed as u64, sums: Vec::new() };
    census.sums = (0..scan.order().len()).map(|position| census.weight(position).into()).collect();
    scan.join(&census, "counting neighbours", control)?;
    Ok((0..census.sums.len()).map(|position| census.is_crowded(position)).collect())
}

struct Census<'s> {
    ball: Ball<'s>,
    weights: Option<&'s [f64]>,
    needed: u64,
    sums: Vec<AtomicU64>,
}

impl Census<'_> {
    fn weight(&self, position: usize) -> u64 {
        self.weights.map_or(1, |weights| weights[position] as u64)
    }

    fn is_crowded(&self, position: usize) -> bool {
        self.sums[position].load(Relaxed) >= self.needed
    }
}

impl Reducer for Census<'_> {
    fn limit(&self, position: usize) -> f64 {
        if self.is_crowded(position) { CLOSED } else { self.ball.possible }
    }

    fn take(&self, pairs: &mut [Candidate]) -> Result<()> {
        for pair in pairs {
            let (row, column) = (pair.row as usize, pair.column as usize);
            if !(self.is_crowded(row) && self.is_crowded(column)) && self.ball.holds(pair) {
                for (to, from) in
                    [(row, column), (column, row)].into_iter().filter(|ends| !self.is_crowded(ends.0))
                {
                    self.sums[to].fetch_add(self.weight(from), Relaxed);
                }
            }
        }
        Ok(())
    }
}

pub(super) fn link(
    scan: &Scan<'_>,
    radius: f64,
    is_core: &[bool],
    forest: &Forest,
    control: &Control,
) -> Result<Vec<u32>> {
    let nearest_cores = is_core.iter().map(|_| Mutex::new((f64::INFINITY, NONE))).collect();
    let linker = Linker { ball: Ball::new(scan, radius), is_core, forest, nearest_cores };
    scan.join(&linker, "joining clusters", control)?;
    Ok(linker
        .nearest_cores
        .into_iter()
        .map(|found| found.into_inner().unwrap_or_else(PoisonError::into_inner).1)
        .collect())
}

struct Linker<'s> {
    ball: Ball<'s>,
    is_core: &'s [bool],
    forest: &'s Forest,
    nearest_cores: Vec<Mutex<Found>>,
}

impl Reducer for Linker<'_> {
    const HAS_TAGS: bool = true;

    /// Every pair of interest has a core row, whose limit lets it pass.
    fn limit(&self, position: usize) -> f64 {
        if self.is_core[position] { self.ball.possible } else { CLOSED }
    }

    fn tag(&self, position: usize) -> u32 {
        self.forest.root(position as u32)
    }

    fn take(&self, pairs: &mut [Candidate]) -> Result<()> {
        let scan = self.ball.scan;
        for pair in pairs {
            let (core, other) = if self.is_core[pair.row as usize] {
                (pair.row, pair.column)
            } else {
                (pair.column, pair.row)
            };
            if !self.is_core[other as usize] {
                let found = (scan.distance(pair), core);
                let mut nearest =
                    self.nearest_cores[other as usize].lock().unwrap_or_else(PoisonError::into_inner);
                if found.0 <= self.ball.radius && nearer(scan.space, scan.order(), &found, &nearest).is_lt() {
                    *nearest = found;
                }
            } else if self.forest.root(core) != self.forest.root(other) && self.ball.holds(pair) {
                self.forest.join(core, other);
            }
        }
        Ok(())
    }
}
