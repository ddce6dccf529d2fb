//! Medoids, and each row's two nearest of them.

use rayon::prelude::*;
use ryvas_core::{Control, Error, Result};
use ryvas_metrics::Space;

/// A swap must lower the loss by more than this share, or rounding could undo it.
const ROUNDING: f64 = 1e-12;
/// Stands for no medoid.
const NONE: u32 = u32::MAX;

/// What the loss is made of. A row's *cost* is its distance to a medoid, or the square of that.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub(super) space: &'a dyn Space,
    pub(super) weights: Option<&'a [f64]>,
    pub(super) is_squared: bool,
}

/// A row's nearest medoid and the next, by position, and its costs to both.
#[derive(Clone, Copy)]
pub(super) struct Near {
    pub(super) medoid: u32,
    runner_up: u32,
    pub(super) first: f64,
    pub(super) second: f64,
}

impl Near {
    const NONE: Self = Self { medoid: NONE, runner_up: NONE, first: f64::INFINITY, second: f64::INFINITY };

    fn meet(&mut self, medoid: u32, cost: f64) {
        if cost < self.first || self.medoid == NONE {
            *self = Self { medoid, first: cost, runner_up: self.medoid, second: self.first };
        } else if cost < self.second {
            (self.runner_up, self.second) = (medoid, cost);
        }
    }
}

impl Problem<'_> {
    #[inline(always)]
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    #[inline(always)]
    pub(super) fn cost(&self, distance: f64) -> f64 {
        if self.is_squared { distance * distance } else { distance }
    }

    /// The inverse of [`Problem::cost`].
    #[inline(always)]
    pub(super) fn distance(&self, cost: f64) -> f64 {
        if self.is_squared { cost.sqrt() } else { cost }
    }

    /// The loss of these costs, one for each row.
    pub(super) fn checked_loss(&self, costs: impl Iterator<Item = f64>) -> Result<f64> {
        let loss: f64 = costs.enumerate().map(|(row, cost)| cost * self.weight(row)).sum();
        if loss.is_finite() {
            Ok(loss)
        } else {
            Err(Error::input("the loss overflows; scale the input first"))
        }
    }

    /// The cost of each of `all` rows, if `medoid` were its medoid.
    pub(super) fn costs_to(&self, medoid: u32, all: &[u32]) -> Vec<f64> {
        let mut costs = vec![0.0; all.len()];
        costs.par_chunks_mut(2048).zip(all.par_chunks(2048)).for_each(|(costs, rows)| {
            self.space.distances(medoid as usize, rows, costs);
            costs.iter_mut().for_each(|cost| *cost = self.cost(*cost));
        });
        costs[medoid as usize] = 0.0;
        costs
    }

    /// Of equally near medoids, the earliest row comes first.
    pub(super) fn two_nearest(&self, medoids: &[u32], rows: &[u32], control: &Control) -> Result<Vec<Near>> {
        let mut order: Vec<u32> = (0..medoids.len() as u32).collect();
        order.sort_by_key(|&medoid| medoids[medoid as usize]);
        let panel =
            self.space.panel(&order.iter().map(|&medoid| medoids[medoid as usize]).collect::<Vec<_>>());
        let (mut nearest, size) = (vec![Near::NONE; rows.len()], ((1 << 14) / medoids.len()).max(16));
        nearest.par_chunks_mut(size).zip(rows.par_chunks(size)).try_for_each(|(nearest, rows)| {
            let mut tile = vec![0.0; rows.len() * medoids.len()];
            panel.fill(rows, &mut tile);
            for (near, distances) in nearest.iter_mut().zip(tile.chunks_exact(medoids.len())) {
                order
                    .iter()
                    .zip(distances)
                    .for_each(|(&medoid, &distance)| near.meet(medoid, self.cost(distance)));
            }
            control.check()
        })?;
        Ok(nearest)
    }
}

pub(super) struct Medoids<'a> {
    pub(super) problem: Problem<'a>,
    rows: Vec<u32>,
    all: Vec<u32>,
    nearest: Vec<Near>,
    loss: f64,
    swaps: usize,
}

impl<'a> Medoids<'a> {
    pub(super) fn new(problem: Problem<'a>, rows: Vec<u32>, control: &Control) -> Result<Self> {
        let all: Vec<u32> = (0..problem.space.len() as u32).collect();
        let nearest = problem.two_nearest(&rows, &all, control)?;
        let loss = problem.checked_loss(nearest.iter().map(|near| near.first))?;
        Ok(Self { problem, rows, all, nearest, loss, swaps: 0 })
    }

    /// The medoids' rows.
    pub(super) fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub(super) fn nearest(&self) -> &[Near] {
        &self.nearest
    }

    pub(super) fn loss(&self) -> f64 {
        self.loss
    }

    pub(super) fn swaps(&self) -> usize {
        self.swaps
    }

    /// Whether this change in the loss is worth a swap.
    pub(super) fn is_gain(&self, change: f64) -> bool {
        change < -ROUNDING * self.loss
    }

    /// Makes `candidate` a medoid in place of the one that it replaces best, if that lowers the loss.
    pub(super) fn try_swap(&mut self, candidate: u32, control: &Control) -> Result<bool> {
        let costs = self.problem.costs_to(candidate, &self.all);
        let (mut shared, mut changes) = (0.0, vec![0.0; self.rows.len()]);
        for (row, (near, &cost)) in self.nearest.iter().zip(&costs).enumerate() {
            let (joining, orphaned) = near.changes(cost);
            shared += joining * self.problem.weight(row);
            changes[near.medoid as usize] += orphaned * self.problem.weight(row);
        }
        let Price { change, medoid } = Price::best(shared, changes.into_iter());
        if !self.is_gain(change) {
            return Ok(false);
        }
        self.rows[medoid as usize] = candidate;
        let mut bereft = Vec::new();
        for ((row, near), cost) in (0..).zip(&mut self.nearest).zip(costs) {
            if near.medoid == medoid || near.runner_up == medoid {
                bereft.push(row);
            } else {
                near.meet(medoid, cost);
            }
        }
        for (&row, near) in bereft.iter().zip(self.problem.two_nearest(&self.rows, &bereft, control)?) {
            self.nearest[row as usize] = near;
        }
        self.loss = self.problem.checked_loss(self.nearest.iter().map(|near| near.first))?;
        self.swaps += 1;
        Ok(true)
    }
}

/// The change in the loss that a candidate's best swap makes, and the medoid that it replaces.
#[derive(Clone, Copy)]
pub(super) struct Price {
    pub(super) change: f64,
    pub(super) medoid: u32,
}

impl Price {
    /// From the two sums of [`Near::changes`]: the first over all rows, the second over each medoid's.
    pub(super) fn best(shared: f64, orphaned: impl Iterator<Item = f64>) -> Self {
        let prices = (0..).zip(orphaned).map(|(medoid, orphaned)| Self { change: shared + orphaned, medoid });
        prices.fold(Self { change: f64::INFINITY, medoid: 0 }, |best, next| {
            if next.change < best.change { next } else { best }
        })
    }
}

impl Near {
    /// How the row's cost changes when a candidate at `cost` becomes a medoid, and how much more it changes
    /// if its own medoid is the one that goes. This split is what lets one pass price all k swaps.
    #[inline(always)]
    pub(super) fn changes(&self, cost: f64) -> (f64, f64) {
        let kept = if cost < self.first { cost } else { self.first };
        let orphaned = if cost < self.second { cost } else { self.second };
        (kept - self.first, orphaned - kept)
    }
}
