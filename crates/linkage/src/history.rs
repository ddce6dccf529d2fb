//! The merges of all stages of a job, gathered into one dendrogram.

use rayon::prelude::*;
use ryvas_core::{Dendrogram, Result};
use ryvas_graph::merging::Step;

/// A stage numbers its own clusters from 0; this keeps track of which nodes of the whole tree they are.
pub(crate) struct History {
    leaves: usize,
    merges: Vec<(u32, u32, f64)>,
    /// The node of each cluster of the current stage.
    nodes: Vec<u32>,
}

impl History {
    pub(crate) fn new(leaves: usize) -> Self {
        Self { leaves, merges: Vec::with_capacity(leaves), nodes: (0..leaves as u32).collect() }
    }

    /// Records a merge of two clusters of the current stage, and gives the number of the result.
    pub(crate) fn push(&mut self, left: u32, right: u32, value: f64) -> u32 {
        self.nodes.push((self.leaves + self.merges.len()) as u32);
        self.merges.push((self.nodes[left as usize], self.nodes[right as usize], value + 0.0));
        self.nodes.len() as u32 - 1
    }

    /// Records steps whose scores are values with the sign turned.
    pub(crate) fn extend(&mut self, steps: &[Step]) {
        for step in steps {
            self.push(step.left, step.right, -step.score);
        }
    }

    /// Starts a stage whose clusters had these numbers in the last.
    pub(crate) fn renumber(&mut self, former: &[u32]) {
        self.nodes = former.iter().map(|&cluster| self.nodes[cluster as usize]).collect();
    }

    /// The tree with the merges in the order in which they were made.
    pub(crate) fn in_order(self, height: impl Fn(f64) -> f64) -> Result<Dendrogram> {
        Dendrogram::from_merges(
            self.leaves,
            self.merges.into_iter().map(|(a, b, value)| (a, b, height(value))),
        )
    }

    /// The tree with the merges in rising order. One that rounding has put below its parts is raised to them.
    pub(crate) fn sorted(mut self, height: impl Fn(f64) -> f64) -> Result<Dendrogram> {
        let merge_of = |node: u32| (node as usize).checked_sub(self.leaves);
        for at in 0..self.merges.len() {
            let (left, right, value) = self.merges[at];
            let parts = [left, right].into_iter().filter_map(merge_of);
            self.merges[at].2 = parts.fold(value, |value, part| value.max(self.merges[part].2));
        }
        let mut order: Vec<(u64, u32)> = self.merges.iter().map(|merge| merge.2.to_bits()).zip(0..).collect();
        order.par_sort_unstable();
        let mut nodes = vec![0; order.len()];
        (self.leaves as u32..).zip(&order).for_each(|(node, &(_, at))| nodes[at as usize] = node);
        let renamed = |node| merge_of(node).map_or(node, |at| nodes[at]);
        let merges = order.iter().map(|&(_, at)| self.merges[at as usize]);
        Dendrogram::from_merges(
            self.leaves,
            merges.map(|(a, b, value)| (renamed(a), renamed(b), height(value))),
        )
    }
}
