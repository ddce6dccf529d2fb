//! Neighbour descent, a block at a time. Each round cuts the rows into new cells, and every row visits the cells
//! of its nearest neighbours so far. A cell with its visitors is a leaf, all of whose pairs are compared: that
//! covers the neighbours of neighbours at the speed of a matrix product.

use rayon::prelude::*;
use ryvas_core::{Control, Result};

use ryvas_metrics::{Coordinates, Space};

use super::cells::cut;
use super::lists::{Ranker, RoughLists};
use super::sample::Sample;
use super::tiles::{ExactTiles, RoundedTiles};
use super::{Approximate, ApproximateNeighbors, leaf};
use crate::Neighbors;
use crate::search::Lists;

/// The rows of a cell in the first round, which only fills the lists, and in the next.
const FIRST_CELL: usize = 160;
const CELL: usize = 320;
/// The most neighbours whose cells a row visits.
const MOST_VISITS: usize = 32;
/// The most visitors of a leaf, in cell sizes. A cell that draws more is shared out.
const MOST_VISITORS: usize = 16;
/// Cells grow no further: larger leaves leave the cache.
const GREATEST_CELL: usize = 1024;
/// Cells grow after a round that lowers the logarithm of the misses by less than this.
const SLOW_GAIN: f64 = 0.4;
/// What it costs to find a row's cell, and to bring it into a leaf, in pairs.
const CELL_COST: f64 = 1500.0;
const VISIT_COST: f64 = 500.0;

struct Descent<'a> {
    space: &'a dyn Space,
    /// The coordinates and their unit, if pairs are compared in 8 bits.
    rounding: Option<(Coordinates<'a>, f64)>,
    lists: RoughLists,
    sample: Sample,
    control: &'a Control,
}

/// Descends until the sample shows the wanted recall. Gives up if that promises to cost more than `budget` pairs.
pub(super) fn descend(
    space: &dyn Space,
    k: usize,
    parameters: &Approximate,
    budget: f64,
    control: &Control,
) -> Result<Option<ApproximateNeighbors>> {
    let sample = Sample::new(space, k, parameters.seed, control)?;
    let places = parameters.places(k);
    // Even the least cell fills its rows' lists.
    let mut size = FIRST_CELL.max(2 * places + 2);
    let mut cells = cut(space, size, parameters.seed, control)?;
    let rounding =
        space.coordinates().and_then(|points| Some((points, sample.rounding_unit(space, &points, &cells)?)));
    let descent = Descent { space, rounding, lists: RoughLists::new(&cells, places), sample, control };
    descent.join(&cells)?;
    let (mut spent, mut missed) = (descent.cost(&cells), 1.0);
    size = CELL.max(size);
    for round in 1.. {
        cells = cut(space, size, parameters.seed.wrapping_add(round), control)?;
        let leaves = descent.leaves(&cells, size, parameters.recall);
        let cost = descent.cost(&leaves);
        if spent + cost > budget {
            break;
        }
        descent.join(&leaves)?;
        drop(leaves);
        let recall = descent.sample.recall(space, &descent.lists);
        if recall.assured >= parameters.recall {
            return Ok(Some(ApproximateNeighbors {
                neighbors: descent.finish(&cells, k)?,
                recall: recall.mean,
            }));
        }
        let still_missed = 1.0 - recall.assured;
        let gain = (missed / still_missed).ln().max(0.0);
        let remaining = cost * (still_missed / (1.0 - parameters.recall)).ln() / gain;
        (spent, missed) = (spent + cost, still_missed);
        // Descent gathers pace, so its first rounds are not held against it.
        if round > 1 && spent > 0.05 * budget && remaining > 0.7 * budget {
            break;
        }
        if round > 1 && gain < SLOW_GAIN {
            size = size.max(GREATEST_CELL.min(2 * size));
        }
    }
    Ok(None)
}

impl Descent<'_> {
    /// The cells of a row and of its neighbours, nearest first.
    fn stops(&self, homes: &[u32], row: u32, stops: &mut Vec<u32>) {
        self.lists.read(row, stops);
        stops.insert(0, row);
        stops.iter_mut().for_each(|stop| *stop = homes[*stop as usize]);
    }

    /// How many neighbours each row visits: just enough to reach `recall`, if the sample says that any number is.
    fn visits(&self, homes: &[u32], recall: f64) -> usize {
        let most = (8 * self.lists.groups).min(MOST_VISITS);
        let forecast = self.sample.forecast(most, |row, other| {
            let (mut own, mut others) = (Vec::new(), Vec::new());
            self.lists.read(row, &mut own);
            if own.contains(&other) {
                return Some(0);
            }
            self.stops(homes, row, &mut own);
            self.stops(homes, other, &mut others);
            (0..=most).find(|&visits| {
                others[..=visits].contains(&own[visits]) || own[..visits].contains(&others[visits])
            })
        });
        // Rounding loses a few of the pairs that meet.
        let enough = recall + (1.0 - recall) / 8.0;
        forecast.iter().position(|expected| expected.assured >= enough).unwrap_or(most / 2)
    }

    /// Each cell, followed by the rows that have one of their first neighbours in it.
    fn leaves(&self, cells: &[Vec<u32>], size: usize, recall: f64) -> Vec<Vec<u32>> {
        let mut homes = vec![0; self.space.len()];
        for (home, cell) in (0u32..).zip(cells) {
            cell.iter().for_each(|&row| homes[row as usize] = home);
        }
        let visits = self.visits(&homes, recall);
        let trips_from = |cell: &Vec<u32>| {
            let (mut trips, mut stops) = (Vec::new(), Vec::new());
            for &row in cell {
                self.stops(&homes, row, &mut stops);
                trips.extend(
                    (1..=visits)
                        .filter(|&nth| !stops[..nth].contains(&stops[nth]))
                        .map(|nth| (stops[nth], row)),
                );
            }
            trips
        };
        let mut visitors = vec![Vec::new(); cells.len()];
        for some in cells.chunks(256) {
            for (home, row) in some.par_iter().map(trips_from).collect::<Vec<_>>().into_iter().flatten() {
                visitors[home as usize].push(row);
            }
        }
        let mut leaves = Vec::new();
        for (cell, visitors) in cells.iter().zip(visitors) {
            let shares = visitors.len().div_ceil(MOST_VISITORS * size).max(1);
            let border = |share: usize| share * visitors.len() / shares;
            leaves.extend(
                (0..shares).map(|share| [cell, &visitors[border(share)..border(share + 1)]].concat()),
            );
        }
        leaves
    }

    fn join(&self, leaves: &[Vec<u32>]) -> Result<()> {
        let stage = self.control.stage("finding approximate neighbours", leaves.len());
        leaves.par_iter().with_max_len(16).try_for_each(|rows| {
            match &self.rounding {
                Some((points, unit)) => {
                    leaf::join(rows, &mut RoundedTiles::new(points, *unit, rows), &self.lists, self.control)
                }
                None => leaf::join(rows, &mut ExactTiles::new(self.space, rows), &self.lists, self.control),
            }?;
            stage.advance(1)
        })
    }

    fn cost(&self, leaves: &[Vec<u32>]) -> f64 {
        let cost = |rows: &Vec<u32>| rows.len() as f64 * (VISIT_COST + rows.len() as f64 / 2.0);
        CELL_COST * self.space.len() as f64 + leaves.iter().map(cost).sum::<f64>()
    }

    /// Ranks the lists cell by cell, as near rows read the same neighbours.
    fn finish(&self, cells: &[Vec<u32>], k: usize) -> Result<Neighbors> {
        let (found, stage) =
            (Lists::new(self.space.len(), k, true), self.control.stage("ranking neighbours", cells.len()));
        cells.par_iter().try_for_each_init(Ranker::default, |ranker, cell| {
            for &row in cell {
                found.write(row as usize, ranker.nearest(self.space, &self.lists, row, k), |other| other);
            }
            stage.advance(1)
        })?;
        self.space.check().map(|()| found.finish())
    }
}
