//! A box tree that follows its points as they merge.

use fearless_simd::Simd;
use ryvas_graph::BoxTree;
use ryvas_metrics::with_fixed_norm;

use super::{Query, TREE_WIDTH, Table, VACANT};
use crate::rule::{greater, lesser, ward_factor};

const EMPTY: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

/// The shape of a [`BoxTree`], with boxes that always fit the clusters at its places.
pub(super) struct Regions {
    nodes: Vec<Node>,
    /// For each node, the range of the coordinates on each axis and then of the sizes.
    ranges: Vec<[f64; 2]>,
    /// The leaf of each place.
    leaves: Vec<u32>,
}

/// Nodes are in pre-order, so a left child follows its parent.
#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    /// The right child; 0 in a leaf.
    right: u32,
    start: u32,
    end: u32,
}

impl Regions {
    /// The table's places must be the tree's positions.
    pub(super) fn new(tree: &BoxTree, table: &Table) -> Self {
        let (mut nodes, mut leaves) = (vec![Node::default(); tree.nodes()], vec![0; tree.len()]);
        for node in 0..tree.nodes() {
            let span = tree.span(node);
            (nodes[node].start, nodes[node].end) = (span.start as u32, span.end as u32);
            match tree.children(node) {
                Some(children) => {
                    nodes[node].right = children[1] as u32;
                    children.into_iter().for_each(|child| nodes[child].parent = node as u32);
                }
                None => leaves[span].fill(node as u32),
            }
        }
        let mut regions = Self { ranges: vec![EMPTY; nodes.len() * (table.width + 1)], nodes, leaves };
        for node in (0..tree.nodes()).rev() {
            regions.fit(table, node);
        }
        regions
    }

    /// Follows a change at two places.
    pub(super) fn refit(&mut self, table: &Table, places: [usize; 2]) {
        let leaves = places.map(|place| self.leaves[place] as usize);
        for mut node in leaves.into_iter().skip(usize::from(leaves[0] == leaves[1])) {
            while self.fit(table, node) && node != 0 {
                node = self.nodes[node].parent as usize;
            }
        }
    }

    /// Fits a node to its places or its children, and tells whether that changed it.
    fn fit(&mut self, table: &Table, node: usize) -> bool {
        let (Node { right, start, end, .. }, cells) = (self.nodes[node], table.width + 1);
        let mut fitted = [EMPTY; TREE_WIDTH + 1];
        let fitted = &mut fitted[..cells];
        let widen = |range: &mut [f64; 2], [low, high]: [f64; 2]| {
            *range = [lesser(low, range[0]), greater(high, range[1])]
        };
        if right == 0 {
            for place in start as usize..end as usize {
                let block = table.block(place / 8);
                if block[0].0[place % 8] != VACANT {
                    fitted
                        .iter_mut()
                        .zip(block)
                        .for_each(|(range, lanes)| widen(range, [lanes.0[place % 8]; 2]));
                }
            }
        } else {
            for child in [node + 1, right as usize] {
                fitted
                    .iter_mut()
                    .zip(&self.ranges[child * cells..])
                    .for_each(|(range, &part)| widen(range, part));
            }
        }
        let ranges = self.ranges[node * cells..].iter_mut().zip(fitted);
        ranges
            .fold(false, |changed, (range, fitted)| changed | (std::mem::replace(range, *fitted) != *fitted))
    }

    /// Searches outward from the leaf of `place`. A cluster may be found more than once.
    #[inline(always)]
    pub(super) fn search<S: Simd, F: FnMut(u32, f64, &mut f64)>(
        &self,
        simd: S,
        place: usize,
        query: &mut Query<F>,
    ) {
        let mut pending = Vec::new();
        let mut searched = self.leaves[place] as usize;
        let mut next = Some((searched, 0.0));
        loop {
            while let Some((node, least)) = next.take().or_else(|| pending.pop()) {
                let Node { right, start, end, .. } = self.nodes[node];
                if least >= query.limit {
                    continue;
                }
                if right == 0 {
                    query.scan(simd, start as usize / 8..(end as usize).div_ceil(8));
                    continue;
                }
                let left = (node + 1, self.least_value(node + 1, query));
                let right = (right as usize, self.least_value(right as usize, query));
                let (near, far) = if left.1 <= right.1 { (left, right) } else { (right, left) };
                next = Some(near);
                if far.1 < query.limit {
                    pending.push(far);
                }
            }
            if searched == 0 {
                return;
            }
            let parent = self.nodes[searched].parent as usize;
            let sibling = if searched == parent + 1 { self.nodes[parent].right as usize } else { parent + 1 };
            (next, searched) = (Some((sibling, self.least_value(sibling, query))), parent);
        }
    }

    /// No cluster under `node` has a lower value. It is infinite if there is none.
    #[inline(always)]
    fn least_value<F>(&self, node: usize, query: &Query<F>) -> f64 {
        let ranges = &self.ranges[node * (query.point.len() + 1)..][..query.point.len() + 1];
        let mut key = 0.0;
        with_fixed_norm!(query.norm, norm => for (&[low, high], &at) in ranges.iter().zip(query.point) {
            key = norm.fold(key, greater(low, lesser(high, at)) - at);
        });
        match query.size {
            Some(size) if key < f64::INFINITY => key * ward_factor(size, ranges[query.point.len()][0]),
            _ => key,
        }
    }
}
