//! The two search engines, behind one trait. An index puts the rows in an order of its own and speaks of
//! *positions* in it, which keeps neighbours close in memory.

mod scan;
mod tree;

use std::cmp::Ordering;

use ryvas_core::{Control, Result};
use ryvas_metrics::screen::{ExactScreen, QuantizedScreen};
use ryvas_metrics::{Coordinates, Norm, Space};

use crate::Strategy;
use crate::boruvka::Frontier;
use crate::components::Forest;
use scan::Scan;
use tree::Tree;

/// Stands for no row or position.
pub(crate) const NONE: u32 = u32::MAX;

/// A position and its distance from a query.
pub(crate) type Found = (f64, u32);

/// Whether each position is core, each other one's nearest core, and the joined cores.
pub(crate) type Linked = (Vec<bool>, Vec<u32>, Forest);

/// Receives a query's position and what was found for it.
pub(crate) type Emit<'a> = &'a (dyn Fn(usize, &[Found]) + Sync);

/// Receives a batch of pairs of positions, with their distances.
pub(crate) type EmitPairs<'a> = &'a (dyn Fn(&[(u32, u32, f64)]) -> Result<()> + Sync);

pub(crate) trait Index: Sync {
    /// The row at each position. Targets come before queries.
    fn order(&self) -> &[u32];

    /// Emits each query's `k` nearest targets in order. Their distances may be 0 unless `with_distances`.
    fn nearest(&self, k: usize, with_distances: bool, emit: Emit<'_>, control: &Control) -> Result<()>;

    /// Emits each pair within `radius` once.
    fn pairs(&self, radius: f64, emit: EmitPairs<'_>, control: &Control) -> Result<()>;

    /// Whether the weights within `radius` of each position, its own included, reach `needed`. They are whole.
    fn crowded(
        &self,
        radius: f64,
        weights: Option<&[f64]>,
        needed: f64,
        control: &Control,
    ) -> Result<Vec<bool>>;

    /// Joins core positions that lie within `radius`. Gives each other one's nearest core within it, or [`NONE`].
    fn link(&self, radius: f64, is_core: &[bool], forest: &Forest, control: &Control) -> Result<Vec<u32>>;

    /// [`Index::crowded`] without weights and then [`Index::link`], where one pass can do both.
    fn crowded_and_link(&self, _: f64, _: usize, _: &Control) -> Option<Result<Linked>> {
        None
    }

    /// Offers each open position of the frontier every edge that may be its component's best.
    fn explore(&self, frontier: &Frontier<'_>, control: &Control) -> Result<()>;
}

/// Indexes a space whose first `targets` rows are searched. The rest are the queries; without any, the targets
/// are their own.
pub(crate) fn build<'a>(space: &'a dyn Space, targets: usize, strategy: Strategy) -> Box<dyn Index + 'a> {
    let points = space.coordinates();
    // Few pairs do not repay the rounding of their rows.
    let queries = if targets == space.len() { targets } else { space.len() - targets };
    let suits_screen =
        points.is_some_and(|points| points.norm() == Norm::Squares) && targets > 512 && queries > 16;
    if let Some(points) = points.filter(|points| points.width() <= Coordinates::EXACT_WIDTH)
        && matches!(strategy, Strategy::Auto | Strategy::Tree)
    {
        let tree = Tree::new(space, points, targets);
        if strategy == Strategy::Tree || !suits_screen || tree.beats_screen() {
            return Box::new(tree);
        }
    }
    let rows: Vec<u32> = (0..space.len() as u32).collect();
    let sets = [&rows[..targets], &rows[targets..]];
    let sets = &sets[..1 + usize::from(targets < rows.len())];
    let wants_screen = strategy == Strategy::Screen || (strategy != Strategy::Tiles && suits_screen);
    match points.filter(|_| wants_screen).and_then(|points| QuantizedScreen::new(points, sets)) {
        Some(screen) => Box::new(Scan::new(space, Box::new(screen))),
        None => Box::new(Scan::new(space, Box::new(ExactScreen::new(space, sets)))),
    }
}

/// The order of two rows at equal distance: by content, then by number.
pub(crate) fn break_tie(space: &dyn Space, a: u32, b: u32) -> Ordering {
    space.compare(a as usize, b as usize).then(a.cmp(&b))
}

/// The order of two finds, nearest first.
#[inline]
pub(crate) fn nearer(space: &dyn Space, order: &[u32], a: &Found, b: &Found) -> Ordering {
    a.0.total_cmp(&b.0).then_with(|| break_tie(space, order[a.1 as usize], order[b.1 as usize]))
}

/// Keeps the `k` nearest finds, in order.
pub(crate) fn keep_nearest(space: &dyn Space, order: &[u32], found: &mut Vec<Found>, k: usize) {
    if found.len() > 2 * k {
        found.select_nth_unstable_by(k, |a, b| nearer(space, order, a, b));
        found.truncate(k);
    }
    found.sort_unstable_by(|a, b| nearer(space, order, a, b));
    found.truncate(k);
}
