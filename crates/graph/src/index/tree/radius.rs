//! What lies within a fixed key of each point.

use std::ops::Range;

use fearless_simd::{f64x8, mask64x8, prelude::*};
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::screen::set_bits;

use super::{Tree, widen};
use crate::box_tree::Packet;
use crate::index::EmitPairs;

pub(super) fn pairs(index: &Tree<'_>, limit: f64, emit: EmitPairs<'_>, control: &Control) -> Result<()> {
    let tree = &index.tree;
    let task = |packets: &[Range<u32>]| {
        let (mut pairs, mut pending) = (Vec::new(), Vec::new());
        vectorized!(simd => {
            let mut packet = Packet::new(simd, tree, index.points.norm());
            for span in packets.iter().map(widen) {
                packet.load(tree, span.clone());
                packet.walk(&mut pending, #[inline(always)] |node| {
                    let is_near = tree.span(node).end > span.start && packet.within(packet.near_keys(node), limit) != 0;
                    if is_near && tree.children(node).is_none() {
                        packet.for_each_point(tree.span(node), #[inline(always)] |position, keys| {
                            for lane in set_bits(packet.within(keys, limit)).filter(|lane| span.start + lane < position) {
                                pairs.push(((span.start + lane) as u32, position as u32, index.points.distance(keys[lane])));
                            }
                        });
                    }
                    is_near
                });
                if pairs.len() > 1 << 16 {
                    emit(&pairs)?;
                    pairs.clear();
                }
            }
            emit(&pairs)
        })
    };
    index.for_packets("finding neighbours", control, task).map(drop)
}

pub(super) fn crowded(
    index: &Tree<'_>,
    limit: f64,
    weights: Option<&[f64]>,
    needed: f64,
    control: &Control,
) -> Result<Vec<bool>> {
    let totals =
        weights.map(|weights| index.tree.summarize(|span| weights[span].iter().sum(), |a: f64, b| a + b));
    let census = Census { index, limit, needed, weights, totals };
    let known = census.crowded_boxes();
    let task = |packets: &[Range<u32>]| {
        let (mut crowded, mut pending) = (Vec::new(), Vec::new());
        vectorized!(simd => {
            let mut packet = Packet::new(simd, &index.tree, index.points.norm());
            for span in packets.iter().map(widen) {
                let mut lanes = u64::MAX;
                if !known[span.start] {
                    control.check()?;
                    packet.load(&index.tree, span.clone());
                    lanes = census.count(&packet, &mut pending);
                }
                crowded.extend((0..span.len()).map(|lane| lanes >> lane & 1 == 1));
            }
            Ok(crowded)
        })
    };
    Ok(index.for_packets("counting neighbours", control, task)?.concat())
}

struct Census<'t> {
    index: &'t Tree<'t>,
    limit: f64,
    needed: f64,
    weights: Option<&'t [f64]>,
    /// The weight of each node, if the points have weights.
    totals: Option<Vec<f64>>,
}

impl Census<'_> {
    #[inline(always)]
    fn total(&self, node: usize) -> f64 {
        self.totals.as_ref().map_or(self.index.tree.span(node).len() as f64, |totals| totals[node])
    }

    /// Marks the points of every box that is smaller than the limit and heavy enough by itself.
    fn crowded_boxes(&self) -> Vec<bool> {
        let tree = &self.index.tree;
        let (mut crowded, mut pending) = (vec![false; tree.len()], vec![0]);
        while let Some(node) = pending.pop() {
            if self.total(node) < self.needed {
                continue;
            }
            match self.index.diameter(node) <= self.limit {
                true => crowded[tree.span(node)].fill(true),
                false => pending.extend(tree.children(node).into_iter().flatten().rev()),
            }
        }
        crowded
    }

    /// The lanes that have enough weight around them. Each stops counting when it has.
    #[inline(always)]
    fn count<S: Simd>(&self, packet: &Packet<'_, S>, pending: &mut Vec<u32>) -> u64 {
        let (tree, limit) = (&self.index.tree, self.limit);
        let (mut sums, mut open) = (f64x8::splat(packet.simd, 0.0), packet.lanes);
        packet.walk(
            pending,
            #[inline(always)]
            |node| {
                let near = if open == 0 { 0 } else { packet.within(packet.near_keys(node), limit) & open };
                let (span, is_leaf) = (tree.span(node), tree.children(node).is_none());
                if near == 0 {
                    return false;
                }
                // Where few neighbours are needed, the first leaves supply them, and testing whole boxes is a waste.
                if span.len() > 32
                    && (is_leaf || self.needed > 64.0)
                    && packet.within(packet.far_keys(node), limit) & near == near
                {
                    sums = mask64x8::from_bitmask(packet.simd, near).select(sums + self.total(node), sums);
                } else if is_leaf {
                    packet.for_each_point(
                        span,
                        #[inline(always)]
                        |position, keys| {
                            let weight = self.weights.map_or(1.0, |weights| weights[position]);
                            sums = keys.simd_le(limit).select(sums + weight, sums);
                        },
                    );
                } else {
                    return true;
                }
                open &= sums.simd_lt(self.needed).to_bitmask();
                false
            },
        );
        !open
    }
}
