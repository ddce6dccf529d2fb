//! Search in any space: block against block, through a screen.

mod join;
mod nearest;
mod radius;

use ryvas_core::{Control, Result};
use ryvas_metrics::Space;
use ryvas_metrics::screen::{CLOSED, Candidate, Screen};

use super::{Emit, EmitPairs, Index, Linked};
use crate::boruvka::Frontier;
use crate::components::Forest;
use join::Reducer;

pub(super) struct Scan<'a> {
    space: &'a dyn Space,
    screen: Box<dyn Screen + 'a>,
    is_exact: bool,
}

impl<'a> Scan<'a> {
    pub(super) fn new(space: &'a dyn Space, screen: Box<dyn Screen + 'a>) -> Self {
        Self { space, is_exact: screen.is_exact(), screen }
    }

    /// The exact distance of a candidate.
    #[inline]
    fn distance(&self, pair: &Candidate) -> f64 {
        if self.is_exact {
            return pair.low;
        }
        self.space
            .distance(self.order()[pair.row as usize] as usize, self.order()[pair.column as usize] as usize)
    }
}

impl Index for Scan<'_> {
    fn order(&self) -> &[u32] {
        &self.screen.layout().order
    }

    fn nearest(&self, k: usize, _: bool, emit: Emit<'_>, control: &Control) -> Result<()> {
        nearest::nearest(self, k, emit, control)
    }

    fn pairs(&self, radius: f64, emit: EmitPairs<'_>, control: &Control) -> Result<()> {
        radius::pairs(self, radius, emit, control)
    }

    fn crowded(
        &self,
        radius: f64,
        weights: Option<&[f64]>,
        needed: f64,
        control: &Control,
    ) -> Result<Vec<bool>> {
        radius::crowded(self, radius, weights, needed, control)
    }

    fn link(&self, radius: f64, is_core: &[bool], forest: &Forest, control: &Control) -> Result<Vec<u32>> {
        radius::link(self, radius, is_core, forest, control)
    }

    fn crowded_and_link(&self, radius: f64, needed: usize, control: &Control) -> Option<Result<Linked>> {
        let bytes = (8 * self.order().len() as u64).saturating_mul(needed as u64);
        (needed <= radius::MOST_NEEDED && bytes <= control.max_memory() / 4)
            .then(|| radius::crowded_and_link(self, radius, needed, control))
    }

    fn explore(&self, frontier: &Frontier<'_>, control: &Control) -> Result<()> {
        self.join(&Explorer { scan: self, frontier }, "joining components", &control.silent())
    }
}

/// One round of Borůvka's method: the lightest edges that leave each component.
struct Explorer<'s> {
    scan: &'s Scan<'s>,
    frontier: &'s Frontier<'s>,
}

impl Reducer for Explorer<'_> {
    const HAS_TAGS: bool = true;

    fn limit(&self, position: usize) -> f64 {
        let weight = self.frontier.limit(position);
        if weight < 0.0 { CLOSED } else { self.scan.screen.bracket(weight).1 }
    }

    fn tag(&self, position: usize) -> u32 {
        self.frontier.component(position)
    }

    fn take(&self, pairs: &mut [Candidate]) -> Result<()> {
        for pair in pairs {
            let (row, column, frontier) = (pair.row as usize, pair.column as usize, self.frontier);
            let may_gain =
                |from, to| frontier.core(to) <= frontier.limit(from) && pair.low <= self.limit(from);
            if may_gain(row, column) || may_gain(column, row) {
                let distance = self.scan.distance(pair);
                frontier.offer(row, column, distance);
                frontier.offer(column, row, distance);
            }
        }
        Ok(())
    }
}
