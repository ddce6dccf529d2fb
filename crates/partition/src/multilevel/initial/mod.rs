//! First partitions of the coarsest graph.

use ryvas_core::{Control, Result};

use super::refine::{Layout, refine};
use super::{Goal, Search, Solution, Solver, fork};
use crate::net::{Net, Weight, interleave};

mod grow;
mod pack;

use grow::Growth;
pub(super) use pack::packings;

/// The best of a portfolio of bisections, each grown in its own way and then refined.
pub(super) fn bisect(net: &Net<'_>, goal: &Goal, seed: u64, control: &Control) -> Result<Solution> {
    const PORTFOLIO: [Growth; 4] = [Growth::LeastCut, Growth::MostLinked, Growth::LeastCut, Growth::Nearest];
    let attempt = |number: u32| {
        let seed = fork(seed, number);
        let side = number / 2 % 2;
        let share = goal.shares(net.total_weight())[side as usize] as Weight;
        let parts = grow::grow(net, PORTFOLIO[number as usize], side, share, seed);
        refine(Layout::new(net, goal, parts, None), Search::Rough, seed, control)
    };
    (1..PORTFOLIO.len() as u32).try_fold(attempt(0)?, |best, number| Ok(best.better(attempt(number)?)))
}

/// Parts of equal limits, by multilevel bisection of each half in turn. Some may be empty.
pub(super) fn bisect_recursively(
    net: &Net<'_>,
    goal: &Goal,
    seed: u64,
    control: &Control,
) -> Result<Vec<u32>> {
    let (k, limit) = (goal.k(), goal.limits[0]);
    if k == 1 || net.len() <= 1 {
        return Ok(vec![0; net.len()]);
    }
    // Each of the bisections to come gets an equal share of the slack.
    let (counts, even) = ([k / 2, k - k / 2], net.total_weight() as f64 / k as f64);
    let slack = (limit as f64 - even).max(0.0) / f64::from(k.next_power_of_two().ilog2());
    let halves = Goal {
        limits: counts.map(|count| (count as f64 * (even + slack)).ceil() as Weight).to_vec(),
        floor: 0,
    };
    let solver = Solver { goal: &halves, search: Search::Rough, control };
    let sides = solver.descend(net, &halves, 0.0, seed)?.parts;
    if k == 2 {
        return Ok(sides);
    }

    let nets = net.halves(&sides);
    let divide = |side: usize| {
        bisect_recursively(
            &nets[side],
            &Goal::even(counts[side], limit),
            fork(seed, 8 + side as u32),
            control,
        )
    };
    let (low, high) = rayon::join(|| divide(0), || divide(1));
    Ok(interleave(&sides, low?, high?, counts[0] as u32))
}
