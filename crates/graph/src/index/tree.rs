//! Search in few dimensions: packets of queries walk a box tree.

mod explore;
mod link;
mod nearest;
mod radius;

use std::ops::Range;

use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_metrics::{Coordinates, Space};

use super::{Emit, EmitPairs, Index};
use crate::BoxTree;
use crate::boruvka::Frontier;
use crate::components::Forest;

/// The packets in one parallel task.
const TASK: usize = 128;

pub(super) struct Tree<'a> {
    space: &'a dyn Space,
    points: Coordinates<'a>,
    tree: BoxTree,
    /// Queries that are not the targets, in a tree of their own so that packets are compact, and the order of both.
    queries: Option<(BoxTree, Vec<u32>)>,
    packets: Vec<Range<u32>>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(space: &'a dyn Space, points: Coordinates<'a>, targets: usize) -> Self {
        let grow = |rows: Range<usize>| {
            BoxTree::new(rows.len(), points.width(), |nth, point| points.write(rows.start + nth, point))
        };
        let tree = grow(0..targets);
        let queries = (targets < space.len()).then(|| {
            let queries = grow(targets..space.len());
            let order = tree
                .rows()
                .iter()
                .copied()
                .chain(queries.rows().iter().map(|nth| nth + targets as u32))
                .collect();
            (queries, order)
        });
        let packets = queries.as_ref().map_or(&tree, |queries| &queries.0).packets();
        Self { space, points, tree, queries, packets }
    }

    fn query_tree(&self) -> &BoxTree {
        self.queries.as_ref().map_or(&self.tree, |queries| &queries.0)
    }

    /// Runs `task` on runs of packets in parallel, and gives the results in order.
    fn for_packets<T: Send>(
        &self,
        name: &'static str,
        control: &Control,
        task: impl Fn(&[Range<u32>]) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let stage = control.stage(name, self.packets.len());
        let length = TASK.min(self.packets.len().div_ceil(4 * rayon::current_num_threads())).max(16);
        let run = |packets: &[Range<u32>]| stage.advance(packets.len()).and_then(|()| task(packets));
        self.packets.par_chunks(length).with_max_len(16).map(run).collect()
    }

    /// The key across a node's box, which no key between its points exceeds.
    #[inline(always)]
    fn diameter(&self, node: usize) -> f64 {
        self.tree.bounds(node).iter().fold(0.0, |key, [low, high]| self.points.norm().fold(key, high - low))
    }
}

fn widen(span: &Range<u32>) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl Index for Tree<'_> {
    fn order(&self) -> &[u32] {
        self.queries.as_ref().map_or(self.tree.rows(), |queries| &queries.1)
    }

    fn nearest(&self, k: usize, with_distances: bool, emit: Emit<'_>, control: &Control) -> Result<()> {
        nearest::nearest(self, k, with_distances, emit, control)
    }

    fn pairs(&self, radius: f64, emit: EmitPairs<'_>, control: &Control) -> Result<()> {
        radius::pairs(self, self.points.greatest_key(radius), emit, control)
    }

    fn crowded(
        &self,
        radius: f64,
        weights: Option<&[f64]>,
        needed: f64,
        control: &Control,
    ) -> Result<Vec<bool>> {
        radius::crowded(self, self.points.greatest_key(radius), weights, needed, control)
    }

    fn link(&self, radius: f64, is_core: &[bool], forest: &Forest, control: &Control) -> Result<Vec<u32>> {
        link::link(self, self.points.greatest_key(radius), is_core, forest, control)
    }

    fn explore(&self, frontier: &Frontier<'_>, control: &Control) -> Result<()> {
        explore::explore(self, frontier, control)
    }
}
