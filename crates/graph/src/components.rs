use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use ryvas_core::{Graph, Labels};

/// The connected components of a graph, whatever the direction of its edges. An isolated vertex is one too.
pub fn components(graph: &Graph<'_>) -> Labels {
    let forest = Forest::new(graph.len());
    (0..graph.len()).into_par_iter().with_min_len(1024).for_each(|vertex| {
        for &neighbor in graph.neighbors(vertex) {
            forest.join(vertex as u32, neighbor);
        }
    });
    Labels::from_groups((0..graph.len() as u32).map(|vertex| Some(forest.root(vertex))))
}

/// Disjoint sets that many threads join at once. A set's root is its least member, so the result does not
/// depend on the order of the joins.
pub(crate) struct Forest {
    parents: Vec<AtomicU32>,
}

impl Forest {
    pub(crate) fn new(len: usize) -> Self {
        Self { parents: (0..len as u32).into_par_iter().with_min_len(1 << 16).map(AtomicU32::new).collect() }
    }

    #[inline]
    pub(crate) fn root(&self, mut member: u32) -> u32 {
        loop {
            let parent = self.parents[member as usize].load(Relaxed);
            let grandparent = self.parents[parent as usize].load(Relaxed);
            if grandparent == parent {
                return parent;
            }
            // Any ancestor is a valid parent, so a race here loses only a shortcut.
            self.parents[member as usize].store(grandparent, Relaxed);
            member = grandparent;
        }
    }

    /// Joins two sets, and gives a member that was their root.
    #[inline]
    pub(crate) fn join(&self, mut a: u32, mut b: u32) -> u32 {
        loop {
            (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            if low == high
                || self.parents[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return low;
            }
        }
    }

    /// Puts a member that is still alone, and that no other thread touches, under a lesser one.
    #[inline]
    pub(crate) fn adopt(&self, member: u32, parent: u32) {
        self.parents[member as usize].store(parent, Relaxed);
    }
}
