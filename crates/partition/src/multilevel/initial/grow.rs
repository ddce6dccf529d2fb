//! Bisection by growing one side from a random vertex.

use std::collections::BinaryHeap;

use crate::net::{Net, Weight, scramble};

/// Which neighbour of the growing side joins it next.
#[derive(Clone, Copy)]
pub(super) enum Growth {
    /// The one that adds least to the cut.
    LeastCut,
    /// The one with the most edge weight to the side.
    MostLinked,
    /// The one that was reached first.
    Nearest,
}

/// Each vertex's side, 0 or 1, where `side` weighs about `share`.
pub(super) fn grow(net: &Net<'_>, growth: Growth, side: u32, share: Weight, seed: u64) -> Vec<u32> {
    let vertices = net.len() as u32;
    let mut sides = vec![1 - side; net.len()];
    let mut priorities: Vec<Weight> = match growth {
        Growth::LeastCut => (0..vertices).map(|vertex| -net.strength(vertex)).collect(),
        Growth::MostLinked | Growth::Nearest => vec![0; net.len()],
    };
    // Where a component is used up, growth starts again from the next vertex.
    let first = scramble(seed, 0) % vertices;
    let mut starts = (first..vertices).chain(0..first);
    let (mut frontier, mut load, mut step) = (BinaryHeap::new(), 0, 0);
    while load < share
        && let Some(vertex) = frontier.pop().map(|(_, vertex)| vertex).or_else(|| starts.next())
    {
        let weight = net.weights[vertex as usize];
        if sides[vertex as usize] == side || load + weight / 2 > share {
            continue;
        }
        (sides[vertex as usize], load, step) = (side, load + weight, step + 1);
        net.for_edges(vertex, |other, link| {
            if sides[other as usize] != side {
                let priority = &mut priorities[other as usize];
                *priority = if matches!(growth, Growth::Nearest) { -step } else { *priority + 2 * link };
                frontier.push((*priority, other));
            }
        });
    }
    sides
}
