//! Lloyd's rounds.

use ryvas_core::{Control, Result};

use super::assignment::Assignment;
use super::means::Means;
use super::points::Points;
use super::sums::{Farthest, Sums};

/// When a descent ends, if rows are still moving.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) max_rounds: usize,
    /// Once the centres' squared moves sum to no more than this.
    pub(super) shift: f64,
    /// Once a round lowers the error by less than this share.
    pub(super) gain: f64,
}

impl Stop {
    /// Rows are assigned, and only the centres of empty clusters move.
    pub(super) const AT_ONCE: Self = Self { max_rounds: 0, shift: 0.0, gain: 0.0 };
}

/// Where a descent ended.
pub(super) struct Solution {
    pub(super) means: Means,
    pub(super) labels: Vec<u32>,
    /// Each row's squared distance to its centre.
    pub(super) squared: Vec<f64>,
    pub(super) error: f64,
    pub(super) rounds: usize,
    pub(super) converged: bool,
}

impl Solution {
    pub(super) fn new(
        points: &Points<'_>,
        means: Means,
        labels: Vec<u32>,
        rounds: usize,
        converged: bool,
    ) -> Self {
        let squared = points.squared_to_own(&means, &labels);
        Self { error: points.weighted_sum(&squared), means, labels, squared, rounds, converged }
    }
}

struct Lloyd<'a> {
    points: &'a Points<'a>,
    control: &'a Control,
    means: Means,
    assignment: Assignment,
    sums: Sums,
}

/// Descends from `means`. Each row ends with its nearest centre, and no cluster ends empty while another
/// holds different rows.
pub(super) fn lloyd(points: &Points<'_>, means: Means, stop: Stop, control: &Control) -> Result<Solution> {
    let stage = control.stage("moving centres", stop.max_rounds);
    let assignment = Assignment::new(points, &means, control)?;
    let sums = Sums::of(points, assignment.labels(), means.len());
    let mut error = if stop.gain > 0.0 { assignment.error_bound(points) } else { 0.0 };
    let mut state = Lloyd { points, control, means, assignment, sums };
    let (mut rounds, mut converged) = (0, false);
    while rounds < stop.max_rounds && !converged {
        rounds += 1;
        let mut next = state.sums.means(&state.means, points.is_spherical());
        let is_reseeded = state.reseed(&mut next);
        let shifts = next.shifts(&state.means);
        let gain: f64 = shifts.iter().zip(&state.sums.weights).map(|(shift, weight)| shift * weight).sum();
        let mut moved = state.move_to(next, &shifts)?;
        if moved == 0 && rounds > 1 && stop.gain == 0.0 {
            moved = state.shed_rounding()?;
        }
        // The error only falls, so it is measured anew only when its old value would end the descent.
        if moved > 0 && gain < stop.gain * error {
            error = points.weighted_sum(&state.squared());
        }
        let is_slow = gain < stop.gain * error || shifts.iter().sum::<f64>() <= stop.shift;
        converged = (moved == 0 || is_slow) && !is_reseeded;
        stage.advance(1)?;
    }
    state.fill_empty_clusters()?;
    Ok(Solution::new(points, state.means, state.assignment.into_labels(), rounds, converged))
}

impl Lloyd<'_> {
    /// Gives the number of rows that changed cluster.
    fn move_to(&mut self, means: Means, shifts: &[f64]) -> Result<usize> {
        self.means = means;
        let moves = self.assignment.update(self.points, &self.means, shifts, self.control)?;
        self.sums.apply(self.points, moves.len(), |at| moves[at]);
        Ok(moves.len())
    }

    /// Sums the rows afresh, since a huge row that passed through a cluster took the sum's last digits along.
    fn shed_rounding(&mut self) -> Result<usize> {
        self.sums = Sums::of(self.points, self.assignment.labels(), self.means.len());
        let next = self.sums.means(&self.means, self.points.is_spherical());
        let shifts = next.shifts(&self.means);
        self.move_to(next, &shifts)
    }

    fn fill_empty_clusters(&mut self) -> Result<()> {
        while self.sums.has_empty_cluster() {
            let mut next = self.means.clone();
            let is_reseeded = self.reseed(&mut next);
            let shifts = next.shifts(&self.means);
            if !is_reseeded || self.move_to(next, &shifts)? == 0 {
                break;
            }
        }
        Ok(())
    }

    fn reseed(&self, next: &mut Means) -> bool {
        self.sums.has_empty_cluster() && {
            let members = (0..).zip(self.assignment.labels()).zip(self.squared());
            let members = members.map(|((row, &cluster), squared)| (row, cluster, squared));
            Farthest::new(self.points, next.len(), members).reseed(self.points, &self.sums, next)
        }
    }

    fn squared(&self) -> Vec<f64> {
        self.points.squared_to_own(&self.means, self.assignment.labels())
    }
}
