//! Jet refinement (Gilbert, Madduri, Boman and Rajamanickam): many vertices move at once, some at a loss and
//! heedless of balance, and the rebalancer follows. Each step reads a fixed state, so threads do not matter.

use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::layout::{Layout, Record};
use super::rebalance::shed;
use crate::net::{NONE, Weight, scramble};

/// A vertex that would like to move.
struct Candidate {
    gain: Weight,
    /// Breaks ties of gain.
    lot: u32,
    slot: u32,
    vertex: u32,
    from: u32,
    to: u32,
}

/// The settings of a run.
pub(super) struct Jet {
    /// A vertex is a candidate if it would lose no more than this fraction of its inside weight.
    pub(super) temperature: f64,
    /// The run ends after this many fruitless steps in a row.
    pub(super) patience: usize,
    /// A step is fruitless unless it lowers the best cut by this fraction.
    pub(super) tolerance: f64,
}

impl Jet {
    /// Leaves the best partition seen.
    pub(super) fn run(&self, layout: &mut Layout<'_>, seed: u64, control: &Control) -> Result<()> {
        let Self { temperature, patience, tolerance } = *self;
        let mut places = vec![NONE; layout.net.len()];
        // The step in which each slot sits out for having just moved, which stops it swinging back and forth.
        let mut rests: Vec<u32> = Vec::new();
        let (mut best, mut fruitless) = (layout.cost, 0);
        for step in 1.. {
            control.check()?;
            rests.resize(layout.records.len(), 0);
            let propose = |(slot, record): (usize, &Record)| {
                let (gain, to) = layout.best_move(record, |_| true)?;
                let Record { vertex, part: from, inside, .. } = *record;
                (rests[slot] != step && -gain as f64 <= temperature * inside as f64).then(|| {
                    let lot = scramble(seed.wrapping_add(u64::from(step) << 32), vertex);
                    Candidate { gain, lot, slot: slot as u32, vertex, from, to }
                })
            };
            let candidates: Vec<_> =
                layout.records.par_iter().enumerate().with_min_len(2048).filter_map(propose).collect();
            (0..).zip(&candidates).for_each(|(place, candidate)| places[candidate.vertex as usize] = place);
            let still_gains =
                |candidate: &&Candidate| gain_in_turn(layout, candidate, &candidates, &places) >= 0;
            let movers: Vec<_> = candidates.par_iter().with_min_len(512).filter(still_gains).collect();
            candidates.iter().for_each(|candidate| places[candidate.vertex as usize] = NONE);

            for mover in &movers {
                if layout.can_leave(&layout.records[mover.slot as usize]) {
                    layout.shift(mover.slot, mover.to, |_, _| {});
                    rests[mover.slot as usize] = step + 1;
                }
            }
            shed(layout);
            let is_progress = (layout.cost.cut as f64) < (1.0 - tolerance) * best.cut as f64;
            fruitless = if is_progress && layout.cost < best { 0 } else { fruitless + 1 };
            if layout.cost <= best {
                best = layout.cost;
                layout.keep();
            }
            if fruitless >= patience || candidates.is_empty() {
                break;
            }
        }
        layout.undo(|_| {});
        Ok(())
    }
}

/// What a candidate gains if all candidates of greater gain have moved before it.
#[inline]
fn gain_in_turn(
    layout: &Layout<'_>,
    candidate: &Candidate,
    candidates: &[Candidate],
    places: &[u32],
) -> Weight {
    let liking = |part: u32| Weight::from(part == candidate.to) - Weight::from(part == candidate.from);
    let mut gain = candidate.gain;
    layout.net.for_edges(candidate.vertex, |other, weight| {
        if let Some(rival) = candidates.get(places[other as usize] as usize) {
            let is_earlier =
                (rival.gain > candidate.gain) | (rival.gain == candidate.gain) & (rival.lot > candidate.lot);
            gain += Weight::from(is_earlier) * weight * (liking(rival.to) - liking(rival.from));
        }
    });
    gain
}
