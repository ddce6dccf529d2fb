//! Fiduccia-Mattheyses search: make the best move even at a loss, and go back to the best partition seen.
//!
//! A move may overfill a part. The next one then has to leave that part, so full parts can trade vertices.

use std::collections::BinaryHeap;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use ryvas_core::{Control, Result};

use super::layout::Layout;
use crate::net::Weight;

/// The settings of a run.
#[derive(Default)]
pub(super) struct Passes {
    /// The run ends after this many passes, or one that gains nothing.
    pub(super) most: usize,
    /// The search over the whole border ends after this many fruitless moves in a row.
    pub(super) patience: usize,
    /// Likewise for searches that each spread from one vertex, and so climb further out of a local minimum.
    pub(super) local_patience: Option<usize>,
}

impl Passes {
    pub(super) fn run(&self, layout: &mut Layout<'_>, seed: u64, control: &Control) -> Result<()> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut fm = Fm { queues: vec![BinaryHeap::new(); layout.rooms.len()], ..Fm::default() };
        for _ in 0..self.most {
            control.check()?;
            let before = layout.cost;
            fm.begin(layout, &mut rng).into_iter().for_each(|slot| fm.offer(layout, slot));
            fm.search(layout, self.patience);
            if let Some(patience) = self.local_patience {
                for slot in fm.begin(layout, &mut rng) {
                    let record = &layout.records[slot as usize];
                    let is_promising =
                        layout.links(record).iter().any(|link| 2 * link.weight >= record.inside);
                    if is_promising && fm.statuses[slot as usize] == Status::Fresh {
                        control.check()?;
                        fm.offer(layout, slot);
                        fm.search(layout, patience);
                    }
                }
            }
            if layout.cost == before {
                break;
            }
        }
        Ok(())
    }
}

/// A gain, the time of the offer so that the latest wins a tie, and a slot.
type Offer = (Weight, u32, u32);

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Fresh,
    Moved,
    /// Moved and taken back: it may move again, but starts no search.
    Tried,
}

/// The buffers of a series of searches.
#[derive(Default)]
struct Fm {
    /// The offers from each part. An offer is checked when it is taken, as its gain may have fallen.
    queues: Vec<BinaryHeap<Offer>>,
    /// The head of each queue with its part, among former heads.
    heads: BinaryHeap<(Offer, u32)>,
    clock: u32,
    /// By slot.
    statuses: Vec<Status>,
    /// The least room that each part may be left with: 0, or less if it began overloaded.
    floors: Vec<Weight>,
}

impl Fm {
    /// Frees all vertices, and returns those on the border in random order.
    fn begin(&mut self, layout: &Layout<'_>, rng: &mut Xoshiro256PlusPlus) -> Vec<u32> {
        self.statuses.clear();
        self.statuses.resize(layout.net.len(), Status::Fresh);
        self.floors.clear();
        self.floors.extend(layout.rooms.iter().map(|&room| room.min(0)));
        let on_border = (0..).zip(&layout.records).filter(|(_, record)| record.is_border());
        let mut slots: Vec<u32> = on_border.map(|(slot, _)| slot).collect();
        slots.shuffle(rng);
        slots
    }

    #[inline]
    fn offer(&mut self, layout: &Layout<'_>, slot: u32) {
        let record = &layout.records[slot as usize];
        if self.statuses[slot as usize] != Status::Moved
            && let Some(link) = layout.links(record).iter().map(|link| link.weight).max()
        {
            self.clock = self.clock.wrapping_add(1);
            let (offer, queue) =
                ((link - record.inside, self.clock, slot), &mut self.queues[record.part as usize]);
            if queue.peek() < Some(&offer) {
                self.heads.push((offer, record.part));
            }
            queue.push(offer);
        }
    }

    /// Takes the best offer from one part, or from any.
    fn take(&mut self, from: Option<u32>) -> Option<Offer> {
        let mut heads = std::iter::from_fn(|| self.heads.pop());
        let is_current = |(offer, part): &(Offer, u32)| self.queues[*part as usize].peek() == Some(offer);
        let part = from.or_else(|| Some(heads.find(is_current)?.1))?;
        let queue = &mut self.queues[part as usize];
        let offer = queue.pop();
        self.heads.extend(queue.peek().map(|&head| (head, part)));
        offer
    }

    /// Moves until `patience` moves in a row have brought no improvement.
    fn search(&mut self, layout: &mut Layout<'_>, patience: usize) {
        let (mut best, mut fruitless, mut overfilled) = (layout.cost, 0, Vec::new());
        while fruitless < patience
            && let Some((promised, _, slot)) = self.take(overfilled.last().copied())
        {
            let record = layout.records[slot as usize];
            if self.statuses[slot as usize] == Status::Moved || !layout.can_leave(&record) {
                continue;
            }
            let Some((_, to)) = layout.best_move(&record, |_| true).filter(|&(gain, _)| gain >= promised)
            else {
                self.offer(layout, slot);
                continue;
            };
            self.statuses[slot as usize] = Status::Moved;
            layout.shift(slot, to, |layout, other| self.offer(layout, other));
            overfilled.push(to);
            overfilled.retain(|&part| layout.rooms[part as usize] < self.floors[part as usize]);
            fruitless = if layout.cost < best { 0 } else { fruitless + 1 };
            if layout.cost <= best {
                best = layout.cost;
                layout.keep();
            }
        }
        layout.undo(|slot| self.statuses[slot as usize] = Status::Tried);
        self.heads.drain().for_each(|(_, part)| self.queues[part as usize].clear());
    }
}
