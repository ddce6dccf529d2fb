//! Eight nearby queries that walk a tree together, one in each lane.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};
use ryvas_metrics::{Coordinates, Norm, with_fixed_norm};

use super::BoxTree;

/// The queries in a packet.
pub(crate) const LANES: usize = 8;

/// The points whose keys are computed side by side.
const BATCH: usize = 4;

/// Rounding is monotone, so a key to a box bounds the exact keys to its points with no margin.
pub(crate) struct Packet<'t, S: Simd> {
    pub(crate) simd: S,
    tree: &'t BoxTree,
    norm: Norm,
    queries: [f64x8<S>; Coordinates::EXACT_WIDTH],
    /// The lanes that hold a query, as bits.
    pub(crate) lanes: u64,
}

impl<'t, S: Simd> Packet<'t, S> {
    /// An empty packet that searches `tree`.
    #[inline(always)]
    pub(crate) fn new(simd: S, tree: &'t BoxTree, norm: Norm) -> Self {
        Self { simd, tree, norm, queries: [f64x8::splat(simd, 0.0); _], lanes: 0 }
    }

    /// Takes as queries up to eight points of `source`. The spare lanes hold the points that follow them.
    #[inline(always)]
    pub(crate) fn load(&mut self, source: &BoxTree, span: Range<usize>) {
        for (axis, queries) in self.queries[..source.width].iter_mut().enumerate() {
            *queries = f64x8::from_slice(self.simd, &source.column(axis)[span.start..span.start + LANES]);
        }
        self.lanes = (1 << span.len()) - 1;
    }

    /// Walks the tree, nearer child first. `enter(node)` tells whether to go on to the node's children.
    #[inline(always)]
    pub(crate) fn walk(&self, pending: &mut Vec<u32>, mut enter: impl FnMut(usize) -> bool) {
        let (tree, mut node) = (self.tree, 0);
        loop {
            let entered = enter(node);
            node = match tree.children(node) {
                Some([left, right]) if entered => {
                    let axis = tree.nodes[node].axis as usize;
                    let is_left_nearer = self.queries[axis][0] <= tree.boxes[left * tree.width + axis][1];
                    pending.push(if is_left_nearer { right } else { left } as u32);
                    if is_left_nearer { left } else { right }
                }
                _ => match pending.pop() {
                    Some(next) => next as usize,
                    None => return,
                },
            };
        }
    }

    /// The lanes whose query has a key of at most `limit`, as bits.
    #[inline(always)]
    pub(crate) fn within(&self, keys: f64x8<S>, limit: f64) -> u64 {
        keys.simd_le(limit).to_bitmask() & self.lanes
    }

    /// Each query's least key to a node's box.
    #[inline(always)]
    pub(crate) fn near_keys(&self, node: usize) -> f64x8<S> {
        let mut keys = f64x8::splat(self.simd, 0.0);
        with_fixed_norm!(self.norm, norm => for (&queries, &[low, high]) in self.queries.iter().zip(self.tree.bounds(node)) {
            keys = norm.fold_lanes(keys, queries - queries.max(low).min(high));
        });
        keys
    }

    /// Each query's greatest key to a node's box.
    #[inline(always)]
    pub(crate) fn far_keys(&self, node: usize) -> f64x8<S> {
        let mut keys = f64x8::splat(self.simd, 0.0);
        for (&queries, &[low, high]) in self.queries.iter().zip(self.tree.bounds(node)) {
            keys = self.norm.fold_lanes(keys, (queries - low).abs().max((queries - high).abs()));
        }
        keys
    }

    /// Calls `visit(position, keys)` with each query's key to each point of `span`.
    #[inline(always)]
    pub(crate) fn for_each_point(&self, span: Range<usize>, mut visit: impl FnMut(usize, f64x8<S>)) {
        let tree = self.tree;
        for first in span.clone().step_by(BATCH) {
            let mut keys = [f64x8::splat(self.simd, 0.0); BATCH];
            with_fixed_norm!(self.norm, norm => for (axis, &queries) in self.queries[..tree.width].iter().enumerate() {
                let points = &tree.columns[axis * tree.stride + first..][..BATCH];
                for (keys, &point) in keys.iter_mut().zip(points) {
                    *keys = norm.fold_lanes(*keys, queries - point);
                }
            });
            for (position, keys) in (first..span.end).zip(keys) {
                visit(position, keys);
            }
        }
    }

    /// Each query's key to a point of its own.
    #[inline(always)]
    pub(crate) fn keys_to(&self, positions: [usize; LANES]) -> f64x8<S> {
        let mut keys = f64x8::splat(self.simd, 0.0);
        for (axis, &queries) in self.queries[..self.tree.width].iter().enumerate() {
            let (column, mut points) = (self.tree.column(axis), [0.0; LANES]);
            for (point, position) in points.iter_mut().zip(positions) {
                *point = column[position];
            }
            keys = self.norm.fold_lanes(keys, queries - f64x8::load_array(self.simd, points));
        }
        keys
    }
}
