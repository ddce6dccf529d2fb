//! Joins the core points that lie within a fixed key of each other, from the leaves up.
//!
//! Once all core points of a node are in one component the node is *whole*, and a pair of whole nodes in one
//! component is skipped at once. Dense regions therefore cost little, however many neighbours a point has.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::{f64x8, mask64x8, prelude::*, u32x8};
use ryvas_core::{Control, Result, Stage, vectorized};
use ryvas_metrics::screen::{CLOSED, set_bits};

use super::{Tree, widen};
use crate::box_tree::{LANES, Packet};
use crate::components::Forest;
use crate::index::{Found, NONE, nearer};

/// Nodes with fewer points are left to one thread.
const SERIAL: usize = 4096;

pub(super) fn link(
    index: &Tree<'_>,
    limit: f64,
    is_core: &[bool],
    forest: &Forest,
    control: &Control,
) -> Result<Vec<u32>> {
    let first_core =
        |span: Range<usize>| span.into_iter().find(|&at| is_core[at]).map_or(NONE, |at| at as u32);
    let linker = Linker {
        index,
        limit,
        is_core,
        forest,
        first_cores: index.tree.summarize(first_core, u32::min),
        is_whole: (0..index.tree.nodes()).map(|_| AtomicBool::new(false)).collect(),
        stage: control.stage("joining clusters", index.tree.len()),
    };
    linker.connect(0)?;
    let task = |packets: &[Range<u32>]| Ok(vectorized!(simd => linker.nearest_cores(simd, packets)));
    Ok(index.for_packets("placing borders", control, task)?.concat())
}

struct Linker<'t> {
    index: &'t Tree<'t>,
    limit: f64,
    is_core: &'t [bool],
    forest: &'t Forest,
    /// A core point of each node, or [`NONE`].
    first_cores: Vec<u32>,
    is_whole: Vec<AtomicBool>,
    stage: Stage<'t>,
}

impl Linker<'_> {
    /// Makes all links within a node.
    fn connect(&self, node: usize) -> Result<()> {
        let (tree, size) = (&self.index.tree, self.index.tree.span(node).len());
        match tree.children(node) {
            _ if self.first_cores[node] == NONE => (),
            _ if self.index.diameter(node) <= self.limit => self.make_whole(node),
            None => vectorized!(simd => self.cross_leaves(simd, node, node)),
            Some([left, right]) => {
                if size > SERIAL {
                    let connect = |child: usize| {
                        self.connect(child)?;
                        self.stage
                            .advance(Some(tree.span(child).len()).filter(|&size| size <= SERIAL).unwrap_or(0))
                    };
                    let (left, right) = rayon::join(|| connect(left), || connect(right));
                    left.and(right)?;
                } else {
                    self.connect(left).and(self.connect(right))?;
                }
                self.cross(left, right)?;
                self.notice_whole(node, [left, right]);
            }
        }
        Ok(())
    }

    /// Makes all links between two nodes.
    fn cross(&self, a: usize, b: usize) -> Result<()> {
        let tree = &self.index.tree;
        let (first_a, first_b) = (self.first_cores[a], self.first_cores[b]);
        if first_a == NONE || first_b == NONE {
            return Ok(());
        }
        let are_whole = self.is_whole[a].load(Relaxed) && self.is_whole[b].load(Relaxed);
        if (are_whole && self.forest.root(first_a) == self.forest.root(first_b))
            || self.gap(a, b) > self.limit
        {
            return Ok(());
        }
        let size = |node: usize| tree.children(node).map_or(0, |_| tree.span(node).len());
        let (split, other) = if size(a) >= size(b) { (a, b) } else { (b, a) };
        let Some([left, right]) = tree.children(split) else {
            vectorized!(simd => self.cross_leaves(simd, a, b));
            return Ok(());
        };
        if size(other) > SERIAL && !are_whole {
            self.stage.advance(0)?;
            let (left, right) = rayon::join(|| self.cross(left, other), || self.cross(right, other));
            left.and(right)?;
        } else {
            // One link joins two whole nodes, and the nearer child is the likelier to have it.
            let is_swapped = are_whole && self.gap(right, other) < self.gap(left, other);
            for child in if is_swapped { [right, left] } else { [left, right] } {
                self.cross(child, other)?;
            }
        }
        self.notice_whole(split, [left, right]);
        Ok(())
    }

    /// The least key between two boxes.
    #[inline]
    fn gap(&self, a: usize, b: usize) -> f64 {
        let (tree, norm) = (&self.index.tree, self.index.points.norm());
        let axes = tree.bounds(a).iter().zip(tree.bounds(b));
        axes.fold(0.0, |key, (a, b)| norm.fold(key, (a[0] - b[1]).max(b[0] - a[1]).max(0.0)))
    }

    fn make_whole(&self, node: usize) {
        let tree = &self.index.tree;
        for position in tree.span(node).filter(|&position| self.is_core[position]) {
            self.forest.adopt(position as u32, self.first_cores[node]);
        }
        let last =
            std::iter::successors(Some(node), |&node| Some(tree.children(node)?[1])).last().unwrap_or(node);
        self.is_whole[node..=last].iter().for_each(|is_whole| is_whole.store(true, Relaxed));
    }

    #[inline]
    fn notice_whole(&self, node: usize, children: [usize; 2]) {
        let [left, right] = children.map(|child| self.first_cores[child]);
        if !self.is_whole[node].load(Relaxed)
            && children
                .iter()
                .all(|&child| self.first_cores[child] == NONE || self.is_whole[child].load(Relaxed))
            && (left == NONE || right == NONE || self.forest.root(left) == self.forest.root(right))
        {
            self.is_whole[node].store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn cross_leaves<S: Simd>(&self, simd: S, a: usize, b: usize) {
        let (tree, forest) = (&self.index.tree, self.forest);
        let (mut packet, queries) =
            (Packet::new(simd, tree, self.index.points.norm()), tree.distinct_span(a));
        for first in queries.clone().step_by(LANES) {
            packet.load(tree, first..queries.end.min(first + LANES));
            let (mut open, mut roots) = (0, u32x8::splat(simd, NONE));
            for lane in set_bits(packet.within(packet.near_keys(b), self.limit))
                .filter(|lane| self.is_core[first + lane])
            {
                (open, roots[lane]) = (open | 1 << lane, forest.root((first + lane) as u32));
            }
            if self.is_whole[b].load(Relaxed) {
                open &= roots.simd_ne(forest.root(self.first_cores[b])).to_bitmask();
            }
            if open == 0 {
                continue;
            }
            packet.for_each_point(
                tree.distinct_span(b),
                #[inline(always)]
                |position, keys| {
                    let mut linked = keys.simd_le(self.limit).to_bitmask() & open;
                    if linked == 0 || !self.is_core[position] {
                        return;
                    }
                    let mut root = forest.root(position as u32);
                    loop {
                        linked &= roots.simd_ne(root).to_bitmask();
                        let Some(other) = set_bits(linked).next().map(|lane| roots[lane]) else { break };
                        let joined = forest.join(root, other);
                        roots = (roots.simd_eq(root) | roots.simd_eq(other))
                            .select(u32x8::splat(simd, joined), roots);
                        root = joined;
                    }
                },
            );
        }
        for leaf in [a, b].into_iter().filter(|&leaf| !self.is_whole[leaf].load(Relaxed)) {
            let root = forest.root(self.first_cores[leaf]);
            if tree.span(leaf).all(|position| !self.is_core[position] || forest.root(position as u32) == root)
            {
                self.is_whole[leaf].store(true, Relaxed);
            }
        }
    }

    #[inline(always)]
    fn nearest_cores<S: Simd>(&self, simd: S, packets: &[Range<u32>]) -> Vec<u32> {
        let (index, tree) = (self.index, &self.index.tree);
        let (mut packet, mut pending, mut cores) =
            (Packet::new(simd, tree, index.points.norm()), Vec::new(), Vec::new());
        for span in packets.iter().map(widen) {
            let mut best: [Found; LANES] = [(f64::INFINITY, NONE); LANES];
            let lanes =
                span.clone().rev().fold(0, |lanes, position| lanes << 1 | u64::from(!self.is_core[position]));
            if lanes != 0 {
                let mut limits = mask64x8::from_bitmask(simd, lanes)
                    .select(f64x8::splat(simd, self.limit), f64x8::splat(simd, CLOSED));
                packet.load(tree, span.clone());
                packet.walk(
                    &mut pending,
                    #[inline(always)]
                    |node| {
                        let is_near = self.first_cores[node] != NONE
                            && packet.near_keys(node).simd_le(limits).any_true();
                        if is_near && tree.children(node).is_none() {
                            packet.for_each_point(
                                tree.distinct_span(node),
                                #[inline(always)]
                                |position, keys| {
                                    for lane in set_bits(
                                        keys.simd_le(limits).to_bitmask() * u64::from(self.is_core[position]),
                                    ) {
                                        let found = (index.points.distance(keys[lane]), position as u32);
                                        if nearer(index.space, tree.rows(), &found, &best[lane]).is_lt() {
                                            (best[lane], limits[lane]) =
                                                (found, index.points.keys_around(found.0).1.min(self.limit));
                                        }
                                    }
                                },
                            );
                        }
                        is_near
                    },
                );
            }
            cores.extend(best[..span.len()].iter().map(|best| best.1));
        }
        cores
    }
}
