//! Sums of edge weights by label: the inner loop of label moving, contraction and refinement.

use super::{NONE, Net, Weight};

/// A hash table that is small enough to stay in the nearest cache, and sparse enough to collide seldom.
#[derive(Default)]
pub(crate) struct Tally {
    slots: Vec<(u32, Weight)>,
    /// The slots in use, in the order of their first use.
    used: Vec<u32>,
}

impl Tally {
    /// For each label among the neighbours of `vertices`, in order of appearance, calls
    /// `visit(label, weight of the edges to it)`.
    #[inline(always)]
    pub(crate) fn sum(
        &mut self,
        net: &Net<'_>,
        vertices: &[u32],
        labels: &[u32],
        mut visit: impl FnMut(u32, Weight),
    ) {
        let edges: usize = vertices.iter().map(|&vertex| net.degree(vertex)).sum();
        let most = edges.min(net.len());
        let size = (2 * most).next_power_of_two().max(1024);
        if self.slots.len() < size {
            self.slots.resize(size, (NONE, 0));
            self.used.resize(size, 0);
        }
        let (slots, used, shift) = (&mut self.slots[..size], &mut self.used[..size], 32 - size.ilog2());
        let mut count = 0;
        for &vertex in vertices {
            net.for_edges(vertex, |other, weight| {
                let label = labels[other as usize];
                let mut at = (label.wrapping_mul(0x9e37_79b1) >> shift) as usize & (size - 1);
                // One test for "taken by another label", as a branch on "new or seen" is unpredictable.
                while (slots[at].0 ^ label).min(!slots[at].0) != 0 {
                    at = (at + 1) & (size - 1);
                }
                used[count & (size - 1)] = at as u32;
                count += usize::from(slots[at].0 == NONE);
                slots[at] = (label, slots[at].1 + weight);
            });
        }
        for &at in &used[..count] {
            let (label, weight) = std::mem::replace(&mut slots[at as usize & (size - 1)], (NONE, 0));
            visit(label, weight);
        }
    }
}
