//! One round of Borůvka's method on the tree: the lightest edges that leave each component.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*, u32x8};
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::screen::{CLOSED, set_bits};

use super::{Tree, widen};
use crate::boruvka::Frontier;
use crate::box_tree::Packet;
use crate::index::NONE;

pub(super) fn explore(index: &Tree<'_>, frontier: &Frontier<'_>, control: &Control) -> Result<()> {
    // For each node, the component of all its points or NONE, and their least core distance.
    let of_leaf = |span: Range<usize>| {
        span.map(|at| (frontier.component(at), frontier.core(at))).reduce(join).unwrap_or_default()
    };
    let nodes = index.tree.summarize(of_leaf, join);
    let task = |packets: &[Range<u32>]| {
        let mut pending = Vec::new();
        vectorized!(simd => {
            let mut packet = Packet::new(simd, &index.tree, index.points.norm());
            for span in packets.iter().map(widen).filter(|span| span.clone().any(|at| frontier.limit(at) >= 0.0)) {
                packet.load(&index.tree, span.clone());
                search(index, frontier, &nodes, &packet, span, &mut pending);
            }
        });
        Ok(())
    };
    index.for_packets("joining components", &control.silent(), task).map(drop)
}

fn join(a: (u32, f64), b: (u32, f64)) -> (u32, f64) {
    (if a.0 == b.0 { a.0 } else { NONE }, a.1.min(b.1))
}

#[inline(always)]
fn search<S: Simd>(
    index: &Tree<'_>,
    frontier: &Frontier<'_>,
    nodes: &[(u32, f64)],
    packet: &Packet<'_, S>,
    span: Range<usize>,
    pending: &mut Vec<u32>,
) {
    let (simd, tree) = (packet.simd, &index.tree);
    let (mut weights, mut components) = (f64x8::splat(simd, CLOSED), u32x8::splat(simd, NONE));
    let mut limits = weights;
    let refresh = |weights: &mut f64x8<S>, limits: &mut f64x8<S>| {
        for (lane, position) in span.clone().enumerate() {
            weights[lane] = frontier.limit(position);
            limits[lane] =
                if weights[lane] < 0.0 { CLOSED } else { index.points.keys_around(weights[lane]).1 };
        }
    };
    refresh(&mut weights, &mut limits);
    span.clone().enumerate().for_each(|(lane, position)| components[lane] = frontier.component(position));
    packet.walk(
        pending,
        #[inline(always)]
        |node| {
            let (component, least_core) = nodes[node];
            let open = components.simd_ne(component).to_bitmask() & weights.simd_ge(least_core).to_bitmask();
            let is_near = open != 0 && packet.near_keys(node).simd_le(limits).to_bitmask() & open != 0;
            if is_near && tree.children(node).is_none() {
                packet.for_each_point(
                    tree.span(node),
                    #[inline(always)]
                    |position, keys| {
                        let near = keys.simd_le(limits).to_bitmask()
                            & components.simd_ne(frontier.component(position)).to_bitmask();
                        let mut is_improved = false;
                        for lane in set_bits(near & weights.simd_ge(frontier.core(position)).to_bitmask()) {
                            is_improved |= frontier.offer(
                                span.start + lane,
                                position,
                                index.points.distance(keys[lane]),
                            );
                        }
                        if is_improved {
                            refresh(&mut weights, &mut limits);
                        }
                    },
                );
            }
            is_near
        },
    );
}
