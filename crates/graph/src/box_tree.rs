//! A k-d tree that keeps the bounding box of each node.

mod build;
mod packet;

use std::ops::Range;

pub(crate) use packet::{LANES, Packet};

/// Points in few dimensions, split at the mean of the widest axis until few remain or all coincide.
///
/// Nodes are numbered in pre-order from the root, 0, so a node comes before its descendants. The points of a
/// node have consecutive *positions*. The tree is the same at any thread count.
pub struct BoxTree {
    width: usize,
    /// One column of `stride` coordinates for each axis, padded so that a vector can be loaded at any position.
    columns: Vec<f64>,
    stride: usize,
    rows: Vec<u32>,
    nodes: Vec<Node>,
    /// The least and greatest coordinate of each node on each axis.
    boxes: Vec<[f64; 2]>,
}

#[derive(Clone, Copy)]
struct Node {
    start: u32,
    end: u32,
    /// How many nodes later the right child comes; 0 in a leaf. The left child is next.
    right: u32,
    axis: u32,
}

impl BoxTree {
    /// The number of points.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no points, and so no nodes.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The number of axes.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// The row at each position.
    #[inline(always)]
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// One coordinate of the point at each position, followed by eight zeros.
    #[inline(always)]
    pub fn column(&self, axis: usize) -> &[f64] {
        &self.columns[axis * self.stride..][..self.stride]
    }

    /// The positions of a node's points.
    #[inline(always)]
    pub fn span(&self, node: usize) -> Range<usize> {
        self.nodes[node].start as usize..self.nodes[node].end as usize
    }

    /// A node's two children, unless it is a leaf.
    #[inline(always)]
    pub fn children(&self, node: usize) -> Option<[usize; 2]> {
        let right = self.nodes[node].right as usize;
        (right != 0).then_some([node + 1, node + right])
    }

    /// A node's least and greatest coordinate on each axis.
    #[inline(always)]
    pub fn bounds(&self, node: usize) -> &[[f64; 2]] {
        &self.boxes[node * self.width..][..self.width]
    }

    /// The positions of a leaf, or only the first where it is large because all its points coincide.
    #[inline(always)]
    pub(crate) fn distinct_span(&self, leaf: usize) -> Range<usize> {
        let span = self.span(leaf);
        if span.len() > build::leaf_size(self.width) { span.start..span.start + 1 } else { span }
    }

    /// The positions of each packet of queries, in order. None crosses a leaf.
    pub(crate) fn packets(&self) -> Vec<Range<u32>> {
        let leaves = self.nodes.iter().filter(|node| node.right == 0);
        let cut = |leaf: &Node| {
            let end = leaf.end;
            (leaf.start..end).step_by(LANES).map(move |start| start..end.min(start + LANES as u32))
        };
        leaves.flat_map(cut).collect()
    }

    /// A value for each node, from a leaf's positions or from those of the two children.
    pub fn summarize<T: Copy + Default>(
        &self,
        of_leaf: impl Fn(Range<usize>) -> T,
        join: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        let mut values = vec![T::default(); self.nodes()];
        for node in (0..self.nodes()).rev() {
            values[node] = match self.children(node) {
                Some([left, right]) => join(values[left], values[right]),
                None => of_leaf(self.span(node)),
            };
        }
        values
    }
}
