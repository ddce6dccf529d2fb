//! Merging basins under a rising bar.

use std::collections::BTreeMap;

use ryvas_core::{Control, Labels, Result};

use super::evidence::{Summit, depth};
use super::relief::{AROUND, Pass, Relief, add_pass};

const FIRST_BAR: f64 = 2.0;
const RAISE: f64 = 1.2;

/// Two regions become one. A region is known by one of its basins.
pub(super) struct Join {
    pub(super) absorbed: u32,
    pub(super) into: u32,
    /// The bar that their valley fell short of.
    pub(super) depth: f64,
}

struct Regions<'a> {
    relief: &'a Relief,
    of_point: Vec<u32>,
    members: Vec<Vec<u32>>,
    summits: Vec<Summit>,
    passes: Vec<BTreeMap<u32, Pass>>,
}

/// All the joins, in order. Under each bar the densest passes are tried first, so that a body is whole before
/// it is compared with the next.
pub(super) fn flood(relief: &Relief, basins: &Labels, control: &Control) -> Result<Vec<Join>> {
    let (members, passes) = (basins.members(), relief.passes(basins));
    let mut borders = Vec::new();
    for (from, passes) in passes.iter().enumerate() {
        borders.extend(
            passes.range(from as u32..).map(|(&to, pass)| {
                (pass.sparsity, [from, to as usize].map(|basin| members[basin][0] as usize))
            }),
        );
    }
    borders.sort_by(|a, b| a.0.total_cmp(&b.0));
    let summits = members.iter().map(|members| Summit::survey(relief, members)).collect();
    let of_point = basins.as_slice().iter().map(|&basin| basin as u32).collect();
    let mut regions = Regions { relief, of_point, members, summits, passes };
    let (mut joins, mut bar, stage) =
        (Vec::new(), FIRST_BAR, control.stage("merging basins", basins.clusters() - 1));
    // The depth of each pair of regions, and the sum of their sizes when it was measured.
    let mut measured = BTreeMap::new();
    while !borders.is_empty() {
        let before = joins.len();
        for (_, ends) in &borders {
            let mut pair = ends.map(|point| regions.of_point[point]);
            pair.sort_by_key(|&region| (regions.members[region as usize].len(), region));
            let ([small, large], size) =
                (pair, pair.iter().map(|&region| regions.members[region as usize].len()).sum());
            if small == large {
                continue;
            }
            let known: &mut (f64, usize) = measured.entry(pair).or_default();
            if known.1 != size {
                *known = (regions.depth(small, large), size);
            }
            if known.0 < bar || bar == f64::MAX {
                regions.merge(small, large);
                joins.push(Join { absorbed: small, into: large, depth: bar });
            }
        }
        stage.advance(joins.len() - before)?;
        borders.retain(|(_, [a, b])| regions.of_point[*a] != regions.of_point[*b]);
        if joins.len() == before {
            bar = (bar * RAISE).min(f64::MAX);
        }
    }
    Ok(joins)
}

impl Regions<'_> {
    fn depth(&self, small: u32, large: u32) -> f64 {
        let around = |&point: &u32| self.relief.neighbors.of(point as usize).iter().take(AROUND);
        let contacts = self.members[small as usize]
            .iter()
            .flat_map(around)
            .filter(|&&other| self.of_point[other as usize] == large)
            .count();
        let pass = &self.passes[small as usize][&large];
        depth(
            &self.summits[small as usize],
            &self.summits[large as usize],
            pass,
            contacts,
            self.relief.evenness,
        )
    }

    fn merge(&mut self, small: u32, large: u32) {
        let moved = std::mem::take(&mut self.members[small as usize]);
        moved.iter().for_each(|&point| self.of_point[point as usize] = large);
        let (members, summit) = (&mut self.members[large as usize], &mut self.summits[large as usize]);
        members.extend(moved);
        // Surveying only after real growth keeps the total work linear.
        if members.len() > summit.points + summit.points / 16 {
            *summit = Summit::survey(self.relief, members);
        }
        for (other, pass) in std::mem::take(&mut self.passes[small as usize]) {
            self.passes[other as usize].remove(&small);
            if other != large {
                add_pass(&mut self.passes, other, large, pass);
            }
        }
    }
}
