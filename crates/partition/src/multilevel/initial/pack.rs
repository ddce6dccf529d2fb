//! Partitions that put balance before the cut, for vertex weights that single moves cannot balance.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::multilevel::Goal;
use crate::net::{Net, Weight};

#[derive(Clone, Copy)]
enum Packing {
    /// In its old part if it fits there, else in the roomiest.
    Stay,
    Roomiest,
    /// In the fullest part where it fits.
    Tightest,
}

/// Packings of the vertices, heaviest first, that depart more and more from `parts`.
pub(in crate::multilevel) fn packings(net: &Net<'_>, goal: &Goal, parts: &[u32]) -> [Vec<u32>; 3] {
    let mut order: Vec<usize> = (0..net.len()).collect();
    order.sort_by_key(|&vertex| Reverse(net.weights[vertex]));
    [Packing::Stay, Packing::Roomiest, Packing::Tightest].map(|packing| {
        let (mut packed, mut rooms) = (parts.to_vec(), goal.limits.clone());
        let mut by_room: BTreeSet<(Weight, u32)> = rooms.iter().copied().zip(0..).collect();
        for &vertex in &order {
            let (weight, old) = (net.weights[vertex], parts[vertex]);
            let preferred = match packing {
                Packing::Stay => (weight <= rooms[old as usize]).then_some(old),
                Packing::Roomiest => None,
                Packing::Tightest => by_room.range((weight, 0)..).next().map(|&(_, part)| part),
            };
            let part = preferred.or_else(|| Some(by_room.last()?.1)).unwrap_or(old);
            let room = &mut rooms[part as usize];
            by_room.remove(&(*room, part));
            *room -= weight;
            by_room.insert((*room, part));
            packed[vertex] = part;
        }
        packed
    })
}
