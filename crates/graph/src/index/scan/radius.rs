//! What lies within a fixed distance of each row, by a scan.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_metrics::screen::{CLOSED, Candidate};

use super::Scan;
use super::join::Reducer;
use crate::components::Forest;
use crate::index::{EmitPairs, Found, Index, Linked, NONE, nearer};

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

    fn join(&self, cores: &Candidate, forest: &Forest) {
        if forest.root(cores.row) != forest.root(cores.column) && self.holds(cores) {
            forest.join(cores.row, cores.column);
        }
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
    let census = Census::new(Ball::new(scan, radius), weights, needed as u64);
    scan.join(&census, "counting neighbours", control).map(|()| census.finish())
}

struct Census<'s> {
    ball: Ball<'s>,
    weights: Option<&'s [f64]>,
    needed: u64,
    sums: Vec<AtomicU64>,
}

impl<'s> Census<'s> {
    fn new(ball: Ball<'s>, weights: Option<&'s [f64]>, needed: u64) -> Self {
        let (positions, census) =
            (0..ball.scan.order().len(), Self { ball, weights, needed, sums: Vec::new() });
        Self { sums: positions.map(|position| census.weight(position).into()).collect(), ..census }
    }

    fn finish(&self) -> Vec<bool> {
        (0..self.sums.len()).map(|position| self.is_crowded(position)).collect()
    }

    fn are_crowded(&self, pair: &Candidate) -> bool {
        self.is_crowded(pair.row as usize) && self.is_crowded(pair.column as usize)
    }

    /// Counts a pair for those of its ends that still need it. Tells whether it is within the radius.
    fn count(&self, pair: &Candidate) -> bool {
        let (row, column, holds) = (pair.row as usize, pair.column as usize, self.ball.holds(pair));
        for (to, from) in [(row, column), (column, row)] {
            if holds && !self.is_crowded(to) {
                self.sums[to].fetch_add(self.weight(from), Relaxed);
            }
        }
        holds
    }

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
        for pair in pairs.iter().filter(|pair| !self.are_crowded(pair)) {
            self.count(pair);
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
    let linker = Linker::new(Ball::new(scan, radius), is_core, forest);
    scan.join(&linker, "joining clusters", control).map(|()| linker.finish())
}

struct Linker<'s> {
    ball: Ball<'s>,
    is_core: &'s [bool],
    forest: &'s Forest,
    nearest_cores: Vec<Mutex<Found>>,
}

impl<'s> Linker<'s> {
    fn new(ball: Ball<'s>, is_core: &'s [bool], forest: &'s Forest) -> Self {
        let nearest_cores = is_core.iter().map(|_| Mutex::new((f64::INFINITY, NONE))).collect();
        Self { ball, is_core, forest, nearest_cores }
    }

    fn finish(self) -> Vec<u32> {
        let core = |found: Mutex<Found>| found.into_inner().unwrap_or_else(PoisonError::into_inner).1;
        self.nearest_cores.into_iter().map(core).collect()
    }

    /// A pair's ends, a core one first if it has any.
    fn core_first(&self, a: u32, b: u32) -> (u32, u32) {
        if self.is_core[a as usize] { (a, b) } else { (b, a) }
    }

    fn offer_core(&self, border: u32, found: Found) {
        let (scan, nearest) = (self.ball.scan, &self.nearest_cores[border as usize]);
        let mut nearest = nearest.lock().unwrap_or_else(PoisonError::into_inner);
        if found.0 <= self.ball.radius && nearer(scan.space, scan.order(), &found, &nearest).is_lt() {
            *nearest = found;
        }
    }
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
        for pair in pairs {
            let (core, other) = self.core_first(pair.row, pair.column);
            match self.is_core[other as usize] {
                true => self.ball.join(pair, self.forest),
                false => self.offer_core(other, (self.ball.scan.distance(pair), core)),
            }
        }
        Ok(())
    }
}

/// The most neighbours that a core row may need, for pairs to wait until it is known to be one.
pub(super) const MOST_NEEDED: usize = 48;

pub(super) fn crowded_and_link(
    scan: &Scan<'_>,
    radius: f64,
    needed: usize,
    control: &Control,
) -> Result<Linked> {
    let forest = Forest::new(scan.order().len());
    let census = Census::new(Ball::new(scan, radius), None, needed as u64);
    let survey = Survey { census, forest: &forest, waiting: Mutex::default() };
    scan.join(&survey, "joining clusters", control)?;
    let (is_core, order) = (survey.census.finish(), scan.order());
    let linker = Linker::new(survey.census.ball, &is_core, &forest);
    let waiting = survey.waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
    waiting.into_par_iter().with_min_len(1024).for_each(|(a, b)| match linker.core_first(a, b) {
        (core, other) if is_core[other as usize] => _ = forest.join(core, other),
        (core, other) if is_core[core as usize] => {
            let rows = [core, other].map(|position| order[position as usize] as usize);
            linker.offer_core(other, (scan.space.distance(rows[0], rows[1]), core));
        }
        _ => (),
    });
    let nearest_cores = linker.finish();
    Ok((is_core, nearest_cores, forest))
}

/// Joins the pairs of rows that are known to be core. Any other pair waits, and counts towards a row that is not
/// yet, so fewer than `needed` wait for each row.
struct Survey<'s> {
    census: Census<'s>,
    forest: &'s Forest,
    waiting: Mutex<Vec<(u32, u32)>>,
}

impl Reducer for Survey<'_> {
    const HAS_TAGS: bool = true;

    fn limit(&self, _: usize) -> f64 {
        self.census.ball.possible
    }

    fn tag(&self, position: usize) -> u32 {
        self.forest.root(position as u32)
    }

    fn take(&self, pairs: &mut [Candidate]) -> Result<()> {
        let mut waiting = Vec::new();
        for pair in pairs {
            if self.census.are_crowded(pair) {
                self.census.ball.join(pair, self.forest);
            } else if self.census.count(pair) {
                waiting.push((pair.row, pair.column));
            }
        }
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).append(&mut waiting);
        Ok(())
    }
}
