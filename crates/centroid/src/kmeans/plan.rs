//! The course of one job: seeding, restarts, the search and the last descent, each with effort to suit the input.

use rand::SeedableRng;
use ryvas_core::{Control, Result};

use super::lloyd::{Solution, Stop, lloyd};
use super::means::Means;
use super::minibatch::minibatch;
use super::params::{Init, KMeans, Order, Variant};
use super::points::Points;
use super::search::search;
use super::seeding::{plus_plus, random_rows, sample, spread};
use super::sweep::{Rule, sweep};
use crate::{Random, best_of};

/// The share of the error that a round must gain: in a trial descent, and in the last one on a large input.
const TRIAL_GAIN: f64 = 1e-4;
const FINAL_GAIN: f64 = 1e-5;

// Effort, in units of `work`.
/// An input is large, and its descents need not reach a fixed point, above this work a pass.
const LARGE: usize = 1 << 29;
/// Hartigan's moves run on one thread, so the automatic variant does without them above this work a pass.
const MAX_SWEEP: usize = 1 << 31;
/// The work of a pass, summed over restarts and over breaths, that the defaults may spend.
const RESTART_BUDGET: usize = 1 << 26;
const SEARCH_BUDGET: usize = 1 << 35;
const MAX_RESTARTS: usize = 8;
const MAX_BREATHS: usize = 100;

pub(super) struct Plan<'a> {
    params: &'a KMeans,
    variant: Variant,
    /// The centres' squared moves, in all, at which descents end.
    shift: f64,
}

impl<'a> Plan<'a> {
    pub(super) fn new(points: &Points<'_>, params: &'a KMeans) -> Self {
        let variant = match (params.variant, &params.init) {
            (Variant::Auto, Init::Centers(_)) => Variant::Lloyd,
            (variant, _) => variant,
        };
        let variance =
            || points.weighted_sum(&spread(points)) / points.total_weight() / points.width() as f64;
        let shift = params
            .tolerance
            .filter(|&tolerance| tolerance > 0.0)
            .map_or(0.0, |tolerance| tolerance * variance());
        Self { params, variant, shift }
    }

    /// Each row ends with its nearest centre.
    pub(super) fn run(
        &self,
        points: &Points<'_>,
        given: Option<Means>,
        control: &Control,
    ) -> Result<Solution> {
        let (params, mut random) = (self.params, Random::seed_from_u64(self.params.seed));
        let is_batched = self.variant == Variant::MiniBatch;
        let searches =
            params.search.unwrap_or(given.is_none() && !is_batched) && params.max_rounds != Some(0);
        let is_exhaustive = given.is_some() || params.tolerance.is_some() || self.work(points) < LARGE;
        let last = self.stop(if is_exhaustive { 0.0 } else { FINAL_GAIN });
        let finish = |means, random: &mut Random, control: &Control| {
            let solution = self.descend(points, means, last, random, control)?;
            self.settle(points, solution, control)
        };
        if let (Some(means), false) = (&given, searches) {
            return finish(means.clone(), &mut random, control);
        }

        let size = self.sample_size(points);
        let sample = (points.len() > 2 * size).then(|| sample(points, size, &mut random));
        let sample = sample.map(|(rows, weights)| points.select(&rows, weights));
        let few = sample.as_ref().unwrap_or(points);
        let default_restarts = (RESTART_BUDGET / self.work(few)).clamp(1, MAX_RESTARTS);
        let restarts =
            if given.is_some() || params.k == 1 { 1 } else { params.restarts.unwrap_or(default_restarts) };
        let attempt = |random: &mut Random, control: &Control| {
            let means = match (&given, &params.init) {
                (Some(means), _) => means.clone(),
                (None, Init::Random) => random_rows(few, params.k, random),
                (None, _) => plus_plus(few, params.k, random, control)?,
            };
            match (searches, is_batched) {
                (true, _) => self.explore(few, means, random, control),
                (false, true) => lloyd(few, means, Stop::AT_ONCE, control),
                (false, false) => finish(self.padded(means, sample.is_some()), random, control),
            }
        };
        let best =
            best_of(restarts, self.work(few) < LARGE, &mut random, control, &attempt, |found| found.error)?;
        if !searches && !is_batched {
            return Ok(best);
        }
        let rounds = if sample.is_none() && !is_batched { best.rounds } else { 0 };
        let solution = finish(self.padded(best.means, sample.is_some()), &mut random, control)?;
        Ok(Solution { rounds: (rounds + solution.rounds).min(last.max_rounds), ..solution })
    }

    /// Roughly the arithmetic of one pass that measures every row against every centre.
    fn work(&self, points: &Points<'_>) -> usize {
        let centers = self.params.k + 16;
        (points.len() * (points.cells_per_row() + 8) + 4 * points.width()).saturating_mul(centers)
    }

    /// Enough rows to show each cluster's shape, unless they would take much memory.
    fn sample_size(&self, points: &Points<'_>) -> usize {
        let k = self.params.k;
        let (least, each) = if self.variant == Variant::MiniBatch { (1 << 12, 8) } else { (1 << 15, 128) };
        (each * k).max(least).min((1 << 25) / points.cells_per_row()).max(8 * k).max(1 << 12)
    }

    /// Makes up k centres where a sample lacked distinct rows. The copies get no rows, and are re-seeded.
    fn padded(&self, means: Means, is_sampled: bool) -> Means {
        let k = if is_sampled { self.params.k } else { means.len() };
        if means.len() == k { means } else { means.select((0..k).map(|center| center % means.len())) }
    }

    fn stop(&self, gain: f64) -> Stop {
        Stop { max_rounds: self.params.max_rounds.unwrap_or(300), shift: self.shift, gain }
    }

    fn explore(
        &self,
        points: &Points<'_>,
        means: Means,
        random: &mut Random,
        control: &Control,
    ) -> Result<Solution> {
        let (stop, silent) = (self.stop(TRIAL_GAIN), control.silent());
        let first = self.descend(points, means, stop, random, control)?;
        let breaths = (SEARCH_BUDGET / self.work(points))
            .min(MAX_BREATHS)
            .max(usize::from(self.params.search.is_some()));
        search(
            points,
            first,
            breaths,
            &|means, random| self.descend(points, means, stop, random, &silent),
            random,
            control,
        )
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
                let rounds = if points.is_sparse() { 0 } else { stop.max_rounds / 2 };
                (
                    Rule::LowerError,
                    Stop { max_rounds: rounds, gain: stop.gain.max(10.0 * TRIAL_GAIN), ..stop },
                )
            }
            Variant::Auto | Variant::Lloyd => return lloyd(points, means, stop, control),
        };
        let start = lloyd(points, means, first, control)?;
        sweep(points, start, rule, (self.params.order == Order::Random).then_some(random), stop, control)
    }

    /// Lloyd's rounds stall where a row pulls its own centre enough to stay: in small or wide clusters.
    fn pays_to_sweep(&self, points: &Points<'_>) -> bool {
        points.len() / self.params.k < 64 * points.width().max(2) && self.work(points) < MAX_SWEEP
    }

    /// Sweeps can end early, and skip rows without weight; this gives every row its nearest centre.
    fn settle(&self, points: &Points<'_>, solution: Solution, control: &Control) -> Result<Solution> {
        match self.variant {
            Variant::Lloyd | Variant::MiniBatch => Ok(solution),
            Variant::Auto if !self.pays_to_sweep(points) => Ok(solution),
            _ => {
                let assigned = lloyd(points, solution.means, Stop::AT_ONCE, &control.silent())?;
                Ok(Solution { rounds: solution.rounds, converged: solution.converged, ..assigned })
            }
        }
    }
}
