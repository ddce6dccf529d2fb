//! The descent: candidates are priced a batch at a time, and the promising ones are swapped in at once.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::Panel;

use super::filtered::Filtered;
use super::medoids::{Medoids, Price};
use crate::Random;

/// The candidates that are priced together, and the rows of one tile and of one task.
const BATCH: usize = 128;
const TILE_ROWS: usize = 32;
const TASK_ROWS: usize = 1024;
/// One row in this many is a favourite.
const FAVOURITES: usize = 12;

/// Swaps until no single swap lowers the loss.
///
/// A pass over all candidates costs n² distances, and the last must find nothing. So that it is usually the
/// first or second, the favourites, which came nearest to a gain, are exhausted before each.
pub(super) fn descend(medoids: &mut Medoids<'_>, random: &mut Random, control: &Control) -> Result<()> {
    let rows = medoids.nearest().len();
    let mut descent = Descent::new(medoids, control);
    let mut favourites = descent.central_rows();
    loop {
        favourites.shuffle(random);
        while descent.pass(&favourites, &control.silent())? {}
        if !descent.pass(&descent.by_cluster(), control)? {
            return Ok(());
        }
        favourites = (0..rows as u32).collect();
        favourites.sort_by(|&a, &b| descent.prices[a as usize].total_cmp(&descent.prices[b as usize]));
        favourites.truncate(rows.div_ceil(FAVOURITES).max(4 * descent.medoids.rows().len()));
    }
}

/// Makes the swaps that rows near the medoids offer, at a small part of the cost of a pass.
pub(super) fn polish(medoids: &mut Medoids<'_>, random: &mut Random, control: &Control) -> Result<()> {
    let mut descent = Descent::new(medoids, control);
    let mut favourites = descent.central_rows();
    favourites.shuffle(random);
    descent.pass(&favourites, &control.silent()).map(drop)
}

struct Descent<'d, 'a> {
    medoids: &'d mut Medoids<'a>,
    filtered: Option<Filtered<'a>>,
    /// For each row, the change in the loss of its best swap, and the number of swaps made when that was so.
    prices: Vec<f64>,
    priced_at: Vec<usize>,
    control: &'d Control,
}

impl<'d, 'a> Descent<'d, 'a> {
    fn new(medoids: &'d mut Medoids<'a>, control: &'d Control) -> Self {
        let (rows, filtered) = (medoids.nearest().len(), Filtered::new(medoids));
        Self {
            medoids,
            filtered,
            prices: vec![f64::INFINITY; rows],
            priced_at: vec![usize::MAX; rows],
            control,
        }
    }

    /// All rows, cluster after cluster, each from its medoid outward.
    fn by_cluster(&self) -> Vec<u32> {
        let nearest = self.medoids.nearest();
        let mut rows: Vec<u32> = (0..nearest.len() as u32).collect();
        // Costs are not negative, so they order as their bits do.
        rows.sort_by_key(|&row| (nearest[row as usize].medoid, nearest[row as usize].first.to_bits()));
        rows
    }

    /// The rows nearest to each medoid.
    fn central_rows(&self) -> Vec<u32> {
        let (nearest, rows) = (self.medoids.nearest(), self.by_cluster());
        let clusters = rows.chunk_by(|&a, &b| nearest[a as usize].medoid == nearest[b as usize].medoid);
        clusters.flat_map(|rows| &rows[..rows.len().div_ceil(FAVOURITES)]).copied().collect()
    }

    /// Prices the candidates that a swap has outdated, and makes the swaps that gain. Tells whether any did.
    fn pass(&mut self, candidates: &[u32], progress: &Control) -> Result<bool> {
        let before = self.medoids.swaps();
        let outdated: Vec<u32> =
            candidates.iter().copied().filter(|&row| self.priced_at[row as usize] != before).collect();
        let stage = progress.stage("trying swaps", outdated.len());
        let (mut order, mut sorted_at) = (self.by_cluster(), before);
        for batch in outdated.chunks(self.filtered.as_ref().map_or(BATCH, Filtered::batch)) {
            if sorted_at != self.medoids.swaps() {
                order.sort_by_key(|&row| self.medoids.nearest()[row as usize].medoid);
                sorted_at = self.medoids.swaps();
            }
            let prices = match &self.filtered {
                Some(filtered) => filtered.price(self.medoids, batch, self.control)?,
                None => price(self.medoids, batch, &order, self.control)?,
            };
            let mut offers: Vec<(u32, Price)> = batch.iter().copied().zip(prices).collect();
            for &(row, price) in &offers {
                (self.prices[row as usize], self.priced_at[row as usize]) = (price.change, sorted_at);
            }
            // Each swap outdates the other prices, so only the best offer for each medoid is tried.
            offers.retain(|offer| self.medoids.is_gain(offer.1.change));
            offers.sort_by(|a, b| a.1.change.total_cmp(&b.1.change));
            for (at, &(row, price)) in offers.iter().enumerate() {
                if offers[..at].iter().all(|earlier| earlier.1.medoid != price.medoid) {
                    self.medoids.try_swap(row, self.control)?;
                }
            }
            stage.advance(batch.len())?;
        }
        Ok(self.medoids.swaps() != before)
    }
}

/// Prices each candidate. `order` holds all rows, cluster after cluster.
fn price(medoids: &Medoids<'_>, candidates: &[u32], order: &[u32], control: &Control) -> Result<Vec<Price>> {
    let panel = medoids.problem.space.panel(candidates);
    let pricing = Pricing { medoids, panel: &*panel, width: candidates.len() };
    let parts =
        order.par_chunks(TASK_ROWS).with_max_len(1).map(|rows| control.check().map(|()| pricing.part(rows)));
    let (mut shared, mut orphaned) = ([0.0; BATCH], vec![[0.0; BATCH]; medoids.rows().len()]);
    for part in parts.collect::<Result<Vec<_>>>()? {
        add(&mut shared, &part.shared);
        part.orphaned.iter().for_each(|(medoid, changes)| add(&mut orphaned[*medoid as usize], changes));
    }
    Ok((0..candidates.len())
        .map(|at| Price::best(shared[at], orphaned.iter().map(|changes| changes[at])))
        .collect())
}

fn add(sums: &mut [f64; BATCH], terms: &[f64; BATCH]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

struct Pricing<'p, 'a> {
    medoids: &'p Medoids<'a>,
    panel: &'p dyn Panel,
    width: usize,
}

/// For each candidate, the two sums of [`Near::changes`](super::medoids::Near::changes) over some rows.
struct Part {
    shared: [f64; BATCH],
    orphaned: Vec<(u32, [f64; BATCH])>,
}

impl Pricing<'_, '_> {
    fn part(&self, rows: &[u32]) -> Part {
        let (problem, nearest) = (self.medoids.problem, self.medoids.nearest());
        let mut part = Part { shared: [0.0; BATCH], orphaned: Vec::new() };
        let (mut tile, mut open) = (vec![0.0; TILE_ROWS * self.width], Vec::new());
        for rows in rows.chunk_by(|&a, &b| nearest[a as usize].medoid == nearest[b as usize].medoid) {
            let medoid = nearest[rows[0] as usize].medoid;
            let mut orphaned = [self.set_aside_far_rows(medoid, rows, &mut tile, &mut open); BATCH];
            for rows in open.chunks(TILE_ROWS) {
                let tile = &mut tile[..rows.len() * self.width];
                self.panel.fill(rows, tile);
                vectorized!(_ => for (&row, distances) in rows.iter().zip(tile.chunks_exact(self.width)) {
                    let (near, weight, problem) = (nearest[row as usize], problem.weight(row as usize), problem);
                    for ((shared, orphaned), &distance) in part.shared.iter_mut().zip(&mut orphaned).zip(distances) {
                        let changes = near.changes(problem.cost(distance));
                        (*shared, *orphaned) = (*shared + changes.0 * weight, *orphaned + changes.1 * weight);
                    }
                });
            }
            part.orphaned.push((medoid, orphaned));
        }
        part
    }

    /// Leaves in `open` the rows of a cluster that some candidate might serve better than their second medoid.
    /// Gives what the others add to the loss when `medoid` goes, which is the same for all candidates.
    fn set_aside_far_rows(&self, medoid: u32, rows: &[u32], tile: &mut [f64], open: &mut Vec<u32>) -> f64 {
        let problem = self.medoids.problem;
        let mut gap = 0.0;
        if problem.space.obeys_triangle_inequality() {
            let distances = &mut tile[..self.width];
            self.panel.fill(&[self.medoids.rows()[medoid as usize]], distances);
            gap = distances.iter().copied().fold(f64::INFINITY, f64::min) * (1.0 - 1e-9);
        }
        open.clear();
        let mut orphaned = 0.0;
        for &row in rows {
            let near = self.medoids.nearest()[row as usize];
            if problem.distance(near.first) + problem.distance(near.second) < gap {
                orphaned += (near.second - near.first) * problem.weight(row as usize);
            } else {
                open.push(row);
            }
        }
        orphaned
    }
}
