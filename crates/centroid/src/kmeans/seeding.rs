//! First centres, and the weighted sample that stands in for a large input while they are chosen.

use rand::RngExt;
use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::finder::Finder;
use super::groups::Groups;
use super::means::Means;
use super::points::Points;
use super::sums::Sums;
use crate::Random;
use crate::weights::Lottery;

/// The most values that one pool of candidates may hold.
const POOL_VALUES: usize = 1 << 21;

/// Up to `k` rows that have weight, drawn by weight without replacement.
pub(super) fn random_rows(points: &Points<'_>, k: usize, random: &mut Random) -> Means {
    // The k first of exponential waiting times, each at the rate of its row's weight.
    let rows = (0..points.len() as u32).filter(|&row| points.weight(row as usize) > 0.0);
    let wait = |row: u32| (-(1.0 - random.random::<f64>()).ln() / points.weight(row as usize), row);
    let mut waits: Vec<(f64, u32)> = rows.map(wait).collect();
    if k < waits.len() {
        waits.select_nth_unstable_by(k, |a, b| a.0.total_cmp(&b.0));
    }
    points.means_at(&waits.iter().take(k).map(|wait| wait.1).collect::<Vec<_>>())
}

/// Greedy k-means++. It gives fewer than `k` centres only when there are no more distinct rows.
///
/// Candidates for many steps are drawn at once, so that one pass over the rows serves them all. A candidate
/// then stays with the probability that it has kept since the draw, which restores the exact distribution.
pub(super) fn plus_plus(
    points: &Points<'_>,
    k: usize,
    random: &mut Random,
    control: &Control,
) -> Result<Means> {
    let stage = control.stage("choosing centres", k);
    let trials = 2 + (k as f64).ln() as usize;
    let rows: Vec<u32> = (0..points.len() as u32).collect();
    let mut chosen = vec![Lottery::new(rows.iter().map(|&row| points.weight(row as usize))).draw(random)];
    let mut squared = points.squared_to_own(&points.means_at(&chosen), &vec![0; rows.len()]);
    while chosen.len() < k {
        let lottery =
            Lottery::new(squared.iter().enumerate().map(|(row, squared)| squared * points.weight(row)));
        if lottery.is_empty() {
            break;
        }
        let steps =
            (chosen.len() / 2).min(k - chosen.len()).min(POOL_VALUES / (trials * points.width())).max(1);
        let size = steps * trials + if steps > 1 { steps * trials / 4 } else { 0 };
        let pool: Vec<u32> = (0..size).map(|_| lottery.draw(random)).collect();
        let when_drawn: Vec<f64> = pool.iter().map(|&row| squared[row as usize]).collect();
        let reach = rows_brought_nearer(points, &rows, &squared, &pool, control)?;
        let (mut tried, mut best) = (0, (f64::NEG_INFINITY, 0));
        for (candidate, &row) in pool.iter().enumerate() {
            if chosen.len() == k || random.random::<f64>() * when_drawn[candidate] > squared[row as usize] {
                continue;
            }
            let gain = |&(row, nearer): &(u32, f64)| {
                (squared[row as usize] - nearer).max(0.0) * points.weight(row as usize)
            };
            let gain: f64 = reach.iter().flat_map(|chunk| &chunk[candidate]).map(gain).sum();
            if gain > best.0 {
                best = (gain, candidate);
            }
            tried += 1;
            if tried == trials {
                for &(row, nearer) in reach.iter().flat_map(|chunk| &chunk[best.1]) {
                    squared[row as usize] = squared[row as usize].min(nearer);
                }
                chosen.push(pool[best.1]);
                (tried, best) = (0, (f64::NEG_INFINITY, 0));
                stage.advance(1)?;
            }
        }
    }
    Ok(points.means_at(&chosen))
}

/// For each candidate, some rows and their squared distances to it.
type Reach = Vec<Vec<(u32, f64)>>;

/// For each stretch of `rows`, those that each row of `pool` would bring nearer than `squared`.
pub(crate) fn rows_brought_nearer(
    points: &Points<'_>,
    rows: &[u32],
    squared: &[f64],
    pool: &[u32],
    control: &Control,
) -> Result<Vec<Reach>> {
    let (candidates, groups) = (points.means_at(pool), Groups::in_order(pool.len()));
    let finder = Finder::new(points, &candidates, &groups);
    let chunk = finder.chunk(rows.len());
    // Few lists of many rows each cost less than a list for each chunk and candidate.
    let share = rows.len().div_ceil(4 * rayon::current_num_threads()).next_multiple_of(chunk);
    let reach = rows.par_chunks(share).map(|rows| {
        let mut reach: Reach = vec![Vec::new(); pool.len()];
        for rows in rows.chunks(chunk) {
            control.check()?;
            finder.list_within(rows, squared, &mut reach);
        }
        Ok(reach)
    });
    reach.collect()
}

/// Each row's squared distance from the mean of all.
pub(super) fn spread(points: &Points<'_>) -> Vec<f64> {
    let labels = vec![0; points.len()];
    let mean =
        Sums::of(points, &labels, 1).means(&Means::new(vec![0.0; points.width()], points.width()), false);
    points.squared_to_own(&mean, &labels)
}

/// About `size` rows, with weights under which they estimate the error of any centres without bias.
///
/// Half the chance of a row comes from its weight and half from its distance to the mean, so a small, far
/// group is not missed.
pub(super) fn sample(points: &Points<'_>, size: usize, random: &mut Random) -> (Vec<u32>, Vec<f64>) {
    let spread = spread(points);
    let (weight, error) = (points.total_weight(), points.weighted_sum(&spread));
    let draw = |row: usize| {
        let share = if error > 0.0 { (1.0 / weight + spread[row] / error) / 2.0 } else { 1.0 / weight };
        let chance =
            if points.len() <= size { 1.0 } else { (size as f64 * share * points.weight(row)).min(1.0) };
        (points.weight(row) > 0.0 && random.random::<f64>() < chance)
            .then(|| (row as u32, points.weight(row) / chance))
    };
    (0..points.len()).filter_map(draw).unzip()
}
