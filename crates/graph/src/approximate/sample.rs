//! The exact answer for a random sample of rows, against which recall is measured.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_metrics::screen::Codes;
use ryvas_metrics::{Coordinates, Norm, Space};

use super::lists::{Ranker, RoughLists};
use crate::Search;
use crate::index::Found;

const SIZE: usize = 400;

/// The rows that are searched at a time, so that their rounded copies stay small.
const TARGETS: usize = 8192;

pub(super) struct Sample {
    /// Each row with its true neighbours.
    truths: Vec<(u32, Vec<Found>)>,
    k: usize,
}

/// The share of true neighbours in the sample's lists.
#[derive(Clone, Copy, Debug)]
pub(super) struct Recall {
    pub(super) mean: f64,
    /// The mean less four standard errors.
    pub(super) assured: f64,
}

impl Sample {
    pub(super) fn new(space: &dyn Space, k: usize, seed: u64, control: &Control) -> Result<Self> {
        let (len, mut random) = (space.len(), Xoshiro256PlusPlus::seed_from_u64(seed));
        let rows: Vec<u32> =
            index::sample(&mut random, len, SIZE.min(len)).iter().map(|row| row as u32).collect();
        let (stage, silent) = (control.stage("searching a sample exactly", len), control.silent());
        let search = |first: usize| {
            let targets: Vec<u32> = (first as u32..len.min(first + TARGETS) as u32).collect();
            // A row finds itself too.
            let found = Search::new(space).knn_among(&rows, &targets, targets.len().min(k + 1), &silent)?;
            let others = |(nth, &row): (usize, &u32)| {
                let list = found.distances_of(nth).iter().copied().zip(found.of(nth).iter().copied());
                list.filter(|found| found.1 != row).collect()
            };
            stage.advance(targets.len()).map(|()| rows.iter().enumerate().map(others).collect())
        };
        let merge = |mut lists: Vec<Vec<Found>>, others: Vec<Vec<Found>>| {
            for (list, other) in lists.iter_mut().zip(others) {
                list.extend(other);
                list.sort_by(|a, b| a.0.total_cmp(&b.0));
                list.truncate(k);
            }
            Ok(lists)
        };
        let searches = (0..len).into_par_iter().step_by(TARGETS).map(search);
        let nearest = searches.try_reduce(|| vec![Vec::new(); rows.len()], merge)?;
        Ok(Self { truths: rows.into_iter().zip(nearest).collect(), k })
    }

    /// What brings a typical distance between neighbours' coordinates to 1, if 8 bits can tell them apart. They
    /// cannot where cells are far wider than that distance, as with many tight little groups.
    pub(super) fn rounding_unit(
        &self,
        space: &dyn Space,
        points: &Coordinates<'_>,
        cells: &[Vec<u32>],
    ) -> Option<f64> {
        let median = |mut distances: Vec<f64>| {
            distances.retain(|&distance| distance > 0.0);
            distances.sort_by(f64::total_cmp);
            distances.get(distances.len() / 2).map(|&distance| points.keys_around(distance).1.sqrt())
        };
        let reach = median(self.truths.iter().map(|(_, truth)| truth[self.k - 1].0).collect())?;
        let across = |cell: &Vec<u32>| space.distance(cell[0] as usize, cell[cell.len() - 1] as usize);
        let suits = points.norm() == Norm::Squares && points.width() <= Codes::MAX_WIDTH;
        (suits && median(cells.iter().map(across).collect())? < 20.0 * reach).then(|| reach.recip())
    }

    /// A neighbour that is no farther than the true k-th counts, however ties fall.
    pub(super) fn recall(&self, space: &dyn Space, lists: &RoughLists) -> Recall {
        let mut ranker = Ranker::default();
        self.recall_of(self.truths.iter().map(|(row, truth)| {
            ranker.nearest(space, lists, *row, self.k).partition_point(|found| found.0 <= truth[self.k - 1].0)
        }))
    }

    /// The recall to expect for each effort from 0 to `most`, if `effort(row, other)` finds that pair.
    pub(super) fn forecast(
        &self,
        most: usize,
        effort: impl Fn(u32, u32) -> Option<usize> + Sync,
    ) -> Vec<Recall> {
        let efforts = |(row, truth): &(u32, Vec<Found>)| {
            truth.iter().filter_map(|found| effort(*row, found.1)).collect()
        };
        let efforts: Vec<Vec<usize>> = self.truths.par_iter().map(efforts).collect();
        let hits = |spent: usize| {
            efforts.iter().map(move |needed| needed.iter().filter(|&&needed| needed <= spent).count())
        };
        (0..=most).map(|spent| self.recall_of(hits(spent))).collect()
    }

    fn recall_of(&self, hits: impl Iterator<Item = usize>) -> Recall {
        let (shares, size) =
            (hits.map(|hits| hits as f64 / self.k as f64).collect::<Vec<_>>(), self.truths.len() as f64);
        let mean = shares.iter().sum::<f64>() / size;
        let error = shares.iter().map(|share| (share - mean).powi(2)).sum::<f64>().sqrt() / size;
        Recall { mean, assured: mean - 4.0 * error }
    }
}
