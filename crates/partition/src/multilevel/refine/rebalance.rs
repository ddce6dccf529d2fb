//! Moves that restore the constraints at the least cost in cut.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::layout::{Layout, Record};
use crate::net::Weight;

/// Gives each empty part the most loosely held vertex of a part that can spare one.
pub(super) fn fill_empty_parts(layout: &mut Layout<'_>) {
    let mut empty: Vec<u32> =
        (0..).zip(&layout.sizes).filter(|(_, size)| **size == 0).map(|(part, _)| part).collect();
    if empty.is_empty() {
        return;
    }
    layout.track_all();
    let mut slots: Vec<u32> = (0..layout.records.len() as u32).collect();
    slots.sort_by_key(|&slot| {
        let record = &layout.records[slot as usize];
        (layout.rooms[record.part as usize] >= 0, record.inside)
    });
    for slot in slots {
        if layout.sizes[layout.records[slot as usize].part as usize] > 1
            && let Some(part) = empty.pop()
        {
            layout.shift(slot, part, |_, _| {});
        }
    }
    layout.keep();
}

/// Moves vertices out of overloaded parts and into those that fall short, for as long as single moves help.
pub(super) fn rebalance(layout: &mut Layout<'_>) {
    shed(layout);
    if layout.cost.overload > 0 {
        // A part may have no border at all, or only heavy vertices there.
        layout.track_all();
        shed(layout);
    }
    top_up(layout);
    layout.keep();
}

/// Relieves overloaded parts of tracked vertices. The moves can be undone.
pub(super) fn shed(layout: &mut Layout<'_>) {
    if layout.cost.overload == 0 {
        return;
    }
    let find_roomiest =
        |rooms: &[Weight]| (0..).zip(rooms).max_by_key(|(_, room)| **room).map_or(0, |(part, _)| part);
    let mut roomiest = find_roomiest(&layout.rooms);
    let records = layout.records.par_iter().enumerate().with_min_len(4096);
    let offers =
        records.filter_map(|(slot, record)| Some((way_out(layout, record, roomiest)?.0, slot as u32)));
    let mut queue = BinaryHeap::from(offers.collect::<Vec<_>>());
    while layout.cost.overload > 0
        && let Some((promised, slot)) = queue.pop()
    {
        let record = layout.records[slot as usize];
        let Some((merit, to)) = way_out(layout, &record, roomiest) else { continue };
        if merit < promised {
            queue.push((merit, slot));
            continue;
        }
        layout.shift(slot, to, |layout, other| {
            let neighbor = &layout.records[other as usize];
            if neighbor.part == record.part {
                queue.extend(way_out(layout, neighbor, roomiest).map(|(merit, _)| (merit, other)));
            }
        });
        if to == roomiest || layout.rooms[record.part as usize] > layout.rooms[roomiest as usize] {
            roomiest = find_roomiest(&layout.rooms);
        }
    }
}

/// For a vertex in an overloaded part, the merit of its best move that lessens the overload, and where to.
#[inline]
fn way_out(layout: &Layout<'_>, record: &Record, roomiest: u32) -> Option<(i32, u32)> {
    let excess = -layout.rooms[record.part as usize];
    if excess <= 0 || layout.sizes[record.part as usize] == 1 {
        return None;
    }
    let weight = layout.weight(record);
    let helps = (weight - layout.rooms[roomiest as usize]).max(0) < weight.min(excess);
    let nearby = layout.best_move(record, |part| weight <= layout.rooms[part as usize]);
    let (gain, to) = helps.then_some(nearby.unwrap_or((-record.inside, roomiest)))?;
    Some((merit(gain, weight), to))
}

/// Grows each part that falls short from its neighbours, or where they have nothing to spare from anywhere.
fn top_up(layout: &mut Layout<'_>) {
    for part in 0..layout.spares.len() {
        if layout.spares[part] >= 0 {
            continue;
        }
        layout.track_all();
        let offer = |layout: &Layout<'_>, slot: u32| {
            let record = &layout.records[slot as usize];
            let weight = layout.weight(record);
            (layout.can_leave(record)
                && (1..=layout.rooms[part]).contains(&weight)
                && record.part as usize != part)
                .then(|| (merit(layout.link_to(record, part as u32) - record.inside, weight), slot))
        };
        let mut queue: BinaryHeap<_> =
            (0..layout.records.len() as u32).filter_map(|slot| offer(layout, slot)).collect();
        while layout.spares[part] < 0
            && let Some((_, slot)) = queue.pop()
        {
            if offer(layout, slot).is_some() {
                layout.shift(slot, part as u32, |layout, other| queue.extend(offer(layout, other)));
            }
        }
    }
}

/// A number that orders moves by their gain for each unit of weight.
#[inline]
fn merit(gain: Weight, weight: Weight) -> i32 {
    // The bits of a positive float order as it does.
    (gain.abs() as f32 / weight as f32).to_bits() as i32 * gain.signum() as i32
}
