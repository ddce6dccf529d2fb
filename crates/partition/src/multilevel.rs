//! The multilevel scheme: coarsen the graph, partition the coarsest, and refine on the way back.

use std::collections::HashMap;

use ryvas_core::{Control, Result, Stage};

use crate::Effort;
use crate::net::{Net, Weight, compact, project, restrict, scramble};

mod coarsen;
mod initial;
mod refine;

use refine::Layout;

/// What a partition must satisfy.
#[derive(Clone)]
pub(crate) struct Goal {
    /// The most that each part may weigh.
    limits: Vec<Weight>,
    /// The least that any part should weigh.
    floor: Weight,
}

impl Goal {
    pub(crate) fn even(k: usize, limit: Weight) -> Self {
        Self { limits: vec![limit; k], floor: 0 }
    }

    pub(crate) fn with_floor(self, floor: Weight) -> Self {
        Self { floor, ..self }
    }

    fn k(&self) -> usize {
        self.limits.len()
    }

    /// What the parts weigh if all are equally full.
    fn shares(&self, total: Weight) -> Vec<f64> {
        let room: f64 = self.limits.iter().map(|&limit| limit as f64).sum();
        self.limits.iter().map(|&limit| total as f64 * limit as f64 / room.max(1.0)).collect()
    }

    /// Limits that the heavy vertices of a coarse graph can meet without hampering the search.
    fn loosened(&self, net: &Net<'_>) -> Self {
        let total = net.total_weight();
        let mean_vertex = total as f64 / net.len() as f64;
        let loosen = |(&limit, share): (&Weight, f64)| limit.max((share + mean_vertex) as Weight);
        Self {
            limits: self.limits.iter().zip(self.shares(total)).map(loosen).collect(),
            floor: self.floor.min(total / self.k() as Weight - mean_vertex as Weight).max(0),
        }
    }
}

/// How good a partition is. Less is better, and balance comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// The weight beyond the limits, over all parts.
    overload: Weight,
    /// The weight that parts lack to reach the floor.
    shortfall: Weight,
    cut: Weight,
}

#[derive(Clone)]
struct Solution {
    parts: Vec<u32>,
    /// True at least of the vertices that have a neighbour in another part.
    is_border: Vec<bool>,
    cost: Cost,
}

impl Solution {
    fn better(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}

/// Each vertex's part, with no part empty. The graph has at least as many vertices as the goal has parts.
pub(crate) fn partition(
    net: &Net<'_>,
    goal: &Goal,
    effort: Effort,
    seed: u64,
    control: &Control,
) -> Result<Vec<u32>> {
    if goal.k() == 1 {
        return Ok(vec![0; net.len()]);
    }
    // A multiple of one descent, and a fixed allowance that buys a small graph more attempts.
    let (search, descents, allowance) = match effort {
        Effort::Fast => (Search::Quick, 1.2, 1e5),
        Effort::Strong => (Search::Thorough, 8.0, 2e6),
    };
    let solver = Solver { goal, search, control };
    let budget = descents * solver.work(net) + f64::min(allowance, 500.0 * solver.work(net));
    let stage = control.stage("partitioning", budget as usize);
    let mut solution = solver.solve(net, goal, budget, seed, Some(&stage))?;
    if solution.cost.overload > 0 {
        for parts in initial::packings(net, goal, &solution.parts.clone()) {
            solution = solution.better(solver.refine(Layout::new(net, goal, parts, None), seed)?);
        }
    }
    Ok(solution.parts)
}

/// Two non-empty sides of a graph of at least two vertices, by one descent, for callers that need many.
#[cfg(feature = "rows")]
pub(crate) fn bisect(net: &Net<'_>, limit: Weight, seed: u64, control: &Control) -> Result<Vec<u32>> {
    let goal = &Goal::even(2, limit);
    Ok(Solver { goal, search: Search::Rough, control }.descend(net, goal, 0.0, seed)?.parts)
}

/// How long each step searches.
#[derive(Clone, Copy, PartialEq)]
enum Search {
    /// For the bisections of an initial partition, which later levels improve.
    Rough,
    Quick,
    Thorough,
}

impl Search {
    /// Whether a level is so large that it takes long strides and parallel steps only.
    fn hurries(self, net: &Net<'_>) -> bool {
        self != Self::Thorough && net.entries() > 500_000
    }
}

/// A seed for one branch of the search.
pub(crate) fn fork(seed: u64, branch: u32) -> u64 {
    u64::from(scramble(seed, 2 * branch)) << 32 | u64::from(scramble(seed, 2 * branch + 1))
}

struct Solver<'a> {
    /// The goal on the finest level.
    goal: &'a Goal,
    search: Search,
    control: &'a Control,
}

impl Solver<'_> {
    /// The number of vertices at which coarsening stops.
    fn coarsest(&self) -> usize {
        (16 * self.goal.k()).max(40)
    }

    /// An estimate of the work of one descent from this graph, in edges visited.
    fn work(&self, net: &Net<'_>) -> f64 {
        let size = (net.entries() + 4 * net.len()) as f64;
        let coarsest_share = (self.coarsest() as f64 / net.len() as f64).min(1.0);
        size * (1.0 + 4.0 * coarsest_share * (self.goal.k() as f64).log2())
    }

    /// Spends about `budget` on a partition. A budget that is too small for two attempts here is passed down,
    /// to the first level where it is enough.
    fn solve(
        &self,
        net: &Net<'_>,
        goal: &Goal,
        budget: f64,
        seed: u64,
        stage: Option<&Stage<'_>>,
    ) -> Result<Solution> {
        if budget < 3.0 * self.work(net) {
            let solution = self.descend(net, goal, budget, seed)?;
            stage.map_or(Ok(()), |stage| stage.advance(budget.ceil() as usize))?;
            return Ok(solution);
        }
        let attempt = |branch| self.solve(net, goal, budget / 2.0, fork(seed, branch), stage);
        let (first, second) = rayon::join(|| attempt(0), || attempt(1));
        let (first, second) = (first?, second?);
        if self.search != Search::Thorough {
            return Ok(first.better(second));
        }
        // Coarse vertices that neither partition cuts let one take over whole stretches of the other's border.
        let mut numbers = HashMap::new();
        let number = |pair| {
            let next = numbers.len() as u32;
            *numbers.entry(pair).or_insert(next)
        };
        let cells: Vec<u32> = first.parts.iter().zip(&second.parts).map(number).collect();
        let best = first.better(second);
        Ok(self.revisit(net, goal, &best.parts, &cells, fork(seed, 2))?.better(best))
    }

    fn descend(&self, net: &Net<'_>, goal: &Goal, budget: f64, seed: u64) -> Result<Solution> {
        let Some((map, coarse)) = self.coarsen(net, None, self.coarsest(), seed)? else {
            return match goal.k() {
                2 => initial::bisect(net, goal, seed, self.control),
                _ => {
                    let parts = initial::bisect_recursively(net, goal, seed, self.control)?;
                    self.refine(Layout::new(net, goal, parts, None), seed)
                }
            };
        };
        let left = budget - (self.work(net) - self.work(&coarse));
        let below = self.solve(&coarse, &self.goal.loosened(&coarse), left, fork(seed, 0), None)?;
        drop(coarse);
        self.lift(net, goal, &map, &below, seed)
    }

    /// Improves `parts` on levels whose vertices stay within `cells`, which subdivide the parts.
    fn revisit(
        &self,
        net: &Net<'_>,
        goal: &Goal,
        parts: &[u32],
        cells: &[u32],
        seed: u64,
    ) -> Result<Solution> {
        let Some((map, coarse)) = self.coarsen(net, Some(cells), 4 * goal.k(), seed)? else {
            return self.refine(Layout::new(net, goal, parts.to_vec(), None), seed);
        };
        let [parts, cells] = [parts, cells].map(|labels| restrict(&map, coarse.len(), labels));
        let loose = self.goal.loosened(&coarse);
        let below = self.revisit(&coarse, &loose, &parts, &cells, fork(seed, 0))?;
        drop(coarse);
        self.lift(net, goal, &map, &below, seed)
    }

    /// The next level and each vertex's place in it, unless this one is small enough or will not shrink.
    fn coarsen(
        &self,
        net: &Net<'_>,
        cells: Option<&[u32]>,
        coarsest: usize,
        seed: u64,
    ) -> Result<Option<(Vec<u32>, Net<'static>)>> {
        if net.len() <= coarsest {
            return Ok(None);
        }
        let mut map = coarsen::cluster(net, cells, coarsest, self.search, fork(seed, 1), self.control)?;
        let count = compact(&mut map);
        let is_useful = 10 * count < 9 * net.len() && count >= self.goal.k();
        Ok(is_useful.then(|| net.contract(&map, count)).map(|coarse| (map, coarse)))
    }

    fn lift(&self, net: &Net<'_>, goal: &Goal, map: &[u32], below: &Solution, seed: u64) -> Result<Solution> {
        let (parts, may_border) = (project(map, &below.parts), project(map, &below.is_border));
        self.refine(Layout::new(net, goal, parts, Some(&may_border)), seed)
    }

    fn refine(&self, layout: Layout<'_>, seed: u64) -> Result<Solution> {
        refine::refine(layout, self.search, fork(seed, 2), self.control)
    }
}
