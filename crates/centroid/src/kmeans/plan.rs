//! The course of one job: seeding, restarts, the search and the last descent, each with effort to suit the input.

use rand::SeedableRng;
use ryvas_core::{Control, Result};

use super::cells::{MAX_WIDTH, cells};
use super::lloyd::{Solution, Stop, lloyd};
use super::means::Means;
use super::minibatch::minibatch;
use super::params::{Init, KMeans, Order, Variant};
use super::points::Points;
use super::search::Search;
use super::seeding::{plus_plus, random_rows, sample, spread};
use super::sweep::{Rule, Tour, sweep};
use crate::restarts::Restarts;
use crate::{Random, best_of};

/// The share of the error that a round must gain: before sweeps take over, in a trial descent, and in the last
/// descent on a large input.
const ROUGH_GAIN: f64 = 1e-3;
const TRIAL_GAIN: f64 = 3e-4;
const FINAL_GAIN: f64 = 1e-5;

// Effort, in units of `work`.
/// Above this an input is large: it gets one start, and its last descent need not reach a fixed point.
const LARGE: usize = 1 << 29;
/// Sweeps run on one thread, so above these the automatic variant does without them: in the search, and at all.
const MAX_TRIAL_SWEEP: usize = 1 << 28;
const MAX_SWEEP: usize = 1 << 31;
/// The work, summed over restarts and over breaths, that the defaults may spend.
const RESTART_BUDGET: usize = 1 << 20;
const SEARCH_BUDGET: usize = 1 << 35;
const MAX_RESTARTS: usize = 12;
const MAX_BREATHS: usize = 60;

pub(super) struct Plan<'a> {
    points: &'a Points<'a>,
    params: &'a KMeans,
    given: Option<Means>,
    variant: Variant,
    searches: bool,
    /// When the last descent ends.
    last: Stop,
}

impl<'a> Plan<'a> {
    pub(super) fn new(points: &'a Points<'a>, params: &'a KMeans, given: Option<Means>) -> Self {
        let variant =
            if params.variant == Variant::Auto && given.is_some() { Variant::Lloyd } else { params.variant };
        let max_rounds = params.max_rounds.unwrap_or(300);
        let searches =
            params.search.unwrap_or(given.is_none() && variant != Variant::MiniBatch) && max_rounds > 0;
        let variance =
            || points.weighted_sum(&spread(points)) / points.total_weight() / points.width() as f64;
        let shift = params
            .tolerance
            .filter(|&tolerance| tolerance > 0.0)
            .map_or(0.0, |tolerance| tolerance * variance());
        let is_exhaustive = given.is_some() || params.tolerance.is_some() || work(points, params.k) < LARGE;
        let last = Stop { max_rounds, shift, gain: if is_exhaustive { 0.0 } else { FINAL_GAIN } };
        Self { points, params, given, variant, searches, last }
    }

    /// Each row ends with its nearest centre.
    pub(super) fn run(mut self, control: &Control) -> Result<Solution> {
        let (points, k, mut random) = (self.points, self.params.k, Random::seed_from_u64(self.params.seed));
        if let Some(means) = self.given.take_if(|_| !self.searches) {
            return self.finish(means, &mut random, control);
        }
        let size = self.sample_size();
        let sample = (points.len() > 2 * size).then(|| sample(points, size, &mut random));
        let sample = sample.map(|(rows, weights)| points.select(&rows, weights));
        let few = sample.as_ref().unwrap_or(points);
        let count = (32 * k).max(256);
        let is_flat = !few.is_sparse() && !few.is_spherical() && few.width() <= MAX_WIDTH;
        let cells =
            (self.searches && is_flat && few.len() > 3 * count).then(|| cells(few, count)).transpose()?;
        let fewest = cells.as_ref().unwrap_or(few);

        let is_batched = self.variant == Variant::MiniBatch;
        let attempt = |random: &mut Random, control: &Control| {
            let means = self.first_centers(fewest, random, control)?;
            match (self.searches, &cells) {
                (true, None) => self.explore(few, means, random, control),
                (true, Some(cells)) => {
                    let means = self.padded(self.explore(cells, means, random, control)?.means, true);
                    lloyd(few, means, self.stop(TRIAL_GAIN), control)
                }
                (false, _) if is_batched => lloyd(few, means, Stop::AT_ONCE, control),
                (false, _) => self.finish(self.padded(means, sample.is_some()), random, control),
            }
        };
        let is_small = work(if self.searches || is_batched { few } else { points }, k) < LARGE;
        let best =
            best_of(self.restarts(fewest, is_small), is_small, &mut random, control, &attempt, |found| {
                found.error
            })?;
        if !self.searches && !is_batched {
            return Ok(best);
        }
        let earlier = if sample.is_none() && !is_batched { best.rounds } else { 0 };
        let solution = self.finish(self.padded(best.means, sample.is_some()), &mut random, control)?;
        Ok(Solution { rounds: (earlier + solution.rounds).min(self.last.max_rounds), ..solution })
    }

    /// Enough rows to show each cluster's shape, unless they would take much memory.
    fn sample_size(&self) -> usize {
        let k = self.params.k;
        let (least, each) = if self.variant == Variant::MiniBatch { (1 << 12, 8) } else { (1 << 15, 128) };
        (each * k).max(least).min((1 << 25) / self.points.cells_per_row()).max(8 * k).max(1 << 12)
    }

    fn restarts(&self, points: &Points<'_>, is_small: bool) -> Restarts {
        let affordable = if is_small { (RESTART_BUDGET / work(points, self.params.k)).max(1) * 2 } else { 1 };
        if self.given.is_some() || self.params.k == 1 {
            Restarts::exactly(1)
        } else {
            let default = Restarts::until_agreed(affordable.min(MAX_RESTARTS), self.params.k);
            self.params.restarts.map_or(default, Restarts::exactly)
        }
    }

    fn first_centers(&self, points: &Points<'_>, random: &mut Random, control: &Control) -> Result<Means> {
        match (&self.given, &self.params.init) {
            (Some(means), _) => Ok(means.clone()),
            (None, Init::Random) => Ok(random_rows(points, self.params.k, random)),
            (None, _) => plus_plus(points, self.params.k, random, control),
        }
    }

    /// Makes up k centres where a stand-in lacked distinct rows. The copies get no rows, and are re-seeded.
    fn padded(&self, means: Means, is_from_stand_in: bool) -> Means {
        let k = if is_from_stand_in { self.params.k } else { means.len() };
        if means.len() == k { means } else { means.select((0..k).map(|center| center % means.len())) }
    }

    fn stop(&self, gain: f64) -> Stop {
        Stop { gain, ..self.last }
    }

    fn explore(
        &self,
        points: &Points<'_>,
        means: Means,
        random: &mut Random,
        control: &Control,
    ) -> Result<Solution> {
        let (stop, silent) = (self.stop(TRIAL_GAIN), control.silent());
        let is_auto = self.variant == Variant::Auto;
        let is_hurried = is_auto && !points.is_sparse() && work(points, self.params.k) >= MAX_TRIAL_SWEEP;
        let sweeps = is_auto && !is_hurried && self.pays_to_sweep(points);
        let descend = |means, random: &mut Random, control: &Control| match is_hurried {
            true => lloyd(points, means, stop, control),
            false => self.descend(points, means, stop, random, control),
        };
        let first = descend(means, random, control)?;
        let search = Search {
            points,
            breaths: (SEARCH_BUDGET / work(points, self.params.k))
                .min(MAX_BREATHS)
                .max(usize::from(self.params.search.is_some())),
            // Sweeps leave less to mend, and cost more.
            patience: if sweeps { (self.params.k / 2).min(4) } else { self.params.k.min(7) },
            spread_out: &|means, random| match sweeps && !points.is_sparse() {
                true => lloyd(points, means, stop, &silent),
                false => descend(means, random, &silent),
            },
            descend: &|means, random| descend(means, random, &silent),
        };
        search.improve(first, random, control)
    }

    fn descend(
        &self,
        points: &Points<'_>,
        means: Means,
        stop: Stop,
        random: &mut Random,
        control: &Control,
    ) -> Result<Solution> {
        let (rule, first) = match self.variant {
            Variant::MiniBatch => return minibatch(points, means, self.params, stop, random, control),
            Variant::Online => (Rule::Nearer, Stop::AT_ONCE),
            Variant::Hartigan => (Rule::LowerError, Stop::AT_ONCE),
            Variant::Auto if self.pays_to_sweep(points) => {
                // A round over wide sparse centres costs more than a sweep, and gains less.
                let max_rounds = if points.is_sparse() { 0 } else { stop.max_rounds / 2 };
                (Rule::LowerError, Stop { max_rounds, gain: ROUGH_GAIN, ..stop })
            }
            Variant::Auto | Variant::Lloyd => return lloyd(points, means, stop, control),
        };
        let start = lloyd(points, means, first, control)?;
        let tour = match self.params.order {
            Order::Random => Tour::Shuffled(random),
            Order::Fixed if self.variant == Variant::Auto => Tour::Focused,
            Order::Fixed => Tour::Fixed,
        };
        sweep(points, start, rule, tour, stop, control)
    }

    /// Lloyd's rounds stall where a row pulls its own centre enough to stay: in small or wide clusters.
    fn pays_to_sweep(&self, points: &Points<'_>) -> bool {
        let k = self.params.k;
        points.len() / k < 4 * points.width().max(4) && work(points, k) < MAX_SWEEP
    }

    /// The last descent, on all rows.
    fn finish(&self, means: Means, random: &mut Random, control: &Control) -> Result<Solution> {
        let solution = self.descend(self.points, means, self.last, random, control)?;
        match self.variant {
            Variant::Lloyd | Variant::MiniBatch => Ok(solution),
            Variant::Auto if !self.pays_to_sweep(self.points) => Ok(solution),
            // Sweeps can end early, and skip rows without weight.
            _ => {
                let assigned = lloyd(self.points, solution.means, Stop::AT_ONCE, &control.silent())?;
                Ok(Solution { rounds: solution.rounds, converged: solution.converged, ..assigned })
            }
        }
    }
}

/// Roughly the arithmetic of one pass that measures every row against every centre.
fn work(points: &Points<'_>, k: usize) -> usize {
    (points.len() * (points.cells_per_row() + 8) + 4 * points.width()).saturating_mul(k + 16)
}
