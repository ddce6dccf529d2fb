//! k-medoids: FasterPAM's swaps, on distances that are computed as they are needed.

mod filtered;
mod medoids;
mod params;
mod swaps;

pub use params::KMedoids;
use rand::SeedableRng;
use rayon::prelude::*;
use ryvas_core::{Control, Error, Labels, Result, match_numeric};
use ryvas_metrics::{Space, Subset};

use self::medoids::{Medoids, Problem};
use crate::Random;
use crate::restarts::Restarts;
use crate::weights::{Lottery, check_weights, uniform_sample};

/// The arithmetic, summed over one pass each, that the default restarts may spend.
const RESTART_BUDGET: usize = 1 << 28;
const MAX_RESTARTS: usize = 10;
/// The number of samples that the sampled variant tries by default.
const SAMPLES: usize = 5;
/// The number of samples from whose best medoids a large input starts.
const WARM_UPS: usize = 4;

/// What [`kmedoids`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KMedoidsFit {
    /// Each row's cluster: that of its nearest medoid, and of equally near ones the earliest row. There are
    /// fewer than k clusters only if there are fewer distinct rows.
    pub labels: Labels,
    /// Each cluster's medoid row.
    pub medoids: Vec<u32>,
    /// The weighted sum of the distances, or of their squares, from rows to their medoids.
    pub loss: f64,
    /// The number of swaps in the last descent.
    pub swaps: usize,
}

/// Picks k rows so that the others lie near them. Unless it is sampled, no swap of a medoid for another row
/// lowers the loss. Weights count as copies.
///
/// Memory is linear in the rows, and time quadratic.
pub fn kmedoids(
    space: &dyn Space,
    weights: Option<&[f64]>,
    params: &KMedoids,
    control: &Control,
) -> Result<KMedoidsFit> {
    let (rows, k) = (space.len(), params.k);
    crate::check_k(k, rows)?;
    check_weights(weights, rows)?;
    let problem = Problem { space, weights, is_squared: params.squared };
    let mut random = Random::seed_from_u64(params.seed);
    let best = match params.sample.filter(|&size| size < rows) {
        Some(size) => {
            let attempt =
                |random: &mut Random, control: &Control| from_sample(problem, k, size, random, control);
            crate::best_of(
                Restarts::exactly(params.restarts.unwrap_or(SAMPLES)),
                false,
                &mut random,
                control,
                &attempt,
                Medoids::loss,
            )?
        }
        None => {
            let work = (rows * rows).saturating_mul(cells_per_row(space) + 16);
            let default = Restarts::until_agreed((RESTART_BUDGET / work).clamp(1, MAX_RESTARTS), k);
            let restarts = params.restarts.map_or(default, Restarts::exactly);
            let attempt = |random: &mut Random, control: &Control| solve(problem, k, random, control);
            crate::best_of(restarts, rows < 4096, &mut random, control, &attempt, Medoids::loss)?
        }
    };
    let all: Vec<u32> = (0..rows as u32).collect();
    let (labels, former) = Labels::renumber(nearest_medoid(space, best.rows(), &all, control)?);
    let medoids = former.iter().map(|&medoid| best.rows()[medoid as usize]).collect();
    Ok(KMedoidsFit { labels, medoids, loss: best.loss(), swaps: best.swaps() })
}

/// The rule for new rows: for each of `rows`, the position in `medoids` of its nearest; of equally near
/// ones, the earliest row. `space` holds both the medoids and the new rows.
pub fn nearest_medoid(
    space: &dyn Space,
    medoids: &[u32],
    rows: &[u32],
    control: &Control,
) -> Result<Vec<i32>> {
    ryvas_core::require(!medoids.is_empty(), "medoids", "must name at least one row")?;
    if let Some(&row) = medoids.iter().chain(rows).find(|&&row| row as usize >= space.len()) {
        return Err(Error::Row {
            row: row as usize,
            problem: format!("the space has only {} rows", space.len()),
        });
    }
    let problem = Problem { space, weights: None, is_squared: false };
    let nearest = problem.two_nearest(medoids, rows, control)?;
    Ok(nearest.into_par_iter().with_min_len(1 << 16).map(|near| near.medoid as i32).collect())
}

/// Roughly the values that one distance reads.
fn cells_per_row(space: &dyn Space) -> usize {
    let Some((rows, _)) = space.content() else { return 0 };
    match_numeric!(rows, dense => dense.width(), sparse => sparse.values().len() / sparse.len(), _ => rows.width().min(64))
}

fn solve<'a>(problem: Problem<'a>, k: usize, random: &mut Random, control: &Control) -> Result<Medoids<'a>> {
    // The medoids of a sample cost little, and leave few swaps for the passes over all pairs.
    let size = (problem.space.len() / 6).min((64 * k).max(1500));
    let mut medoids = if size >= 256.max(8 * k) {
        let warm_up = |random: &mut Random, control: &Control| {
            let mut medoids = from_sample(problem, k, size, random, control)?;
            swaps::polish(&mut medoids, random, control).map(|()| medoids)
        };
        crate::best_of(Restarts::exactly(WARM_UPS), true, random, control, &warm_up, Medoids::loss)?
    } else {
        Medoids::new(problem, seed(problem, Vec::new(), k, random, control)?, control)?
    };
    swaps::descend(&mut medoids, random, control)?;
    Ok(medoids)
}

/// The medoids of `size` random rows, as medoids of all.
fn from_sample<'a>(
    problem: Problem<'a>,
    k: usize,
    size: usize,
    random: &mut Random,
    control: &Control,
) -> Result<Medoids<'a>> {
    let sample = uniform_sample(problem.weights, problem.space.len(), size, random);
    let weights: Vec<f64> = sample.iter().map(|&row| problem.weight(row as usize)).collect();
    let space = match filtered::wide_rows(problem.space) {
        Some((rows, metric)) => ryvas_metrics::space(rows.select(&sample), metric)?,
        None => Box::new(Subset::new(problem.space, &sample)),
    };
    let part = Problem { space: &*space, weights: Some(&weights), ..problem };
    let found = solve(part, k, random, control)?.rows().iter().map(|&row| sample[row as usize]).collect();
    // A sample may hold fewer than k distinct rows.
    Medoids::new(problem, seed(problem, found, k, random, control)?, control)
}

/// Adds rows to `chosen` until there are `k` or no more distinct ones, each drawn by its share of the loss.
fn seed(
    problem: Problem<'_>,
    mut chosen: Vec<u32>,
    k: usize,
    random: &mut Random,
    control: &Control,
) -> Result<Vec<u32>> {
    let all: Vec<u32> = (0..problem.space.len() as u32).collect();
    if chosen.is_empty() {
        let lottery = Lottery::new(all.iter().map(|&row| problem.weight(row as usize)));
        ryvas_core::require(!lottery.is_empty(), "weights", "are all 0: there is nothing to cluster")?;
        chosen.push(lottery.draw(random));
    }
    if chosen.len() == k {
        return Ok(chosen);
    }
    let mut costs: Vec<f64> =
        problem.two_nearest(&chosen, &all, control)?.iter().map(|near| near.first).collect();
    problem.checked_loss(costs.iter().copied())?;
    while chosen.len() < k {
        control.check()?;
        let lottery = Lottery::new(costs.iter().enumerate().map(|(row, cost)| cost * problem.weight(row)));
        if lottery.is_empty() {
            break;
        }
        let row = lottery.draw(random);
        costs.iter_mut().zip(problem.costs_to(row, &all)).for_each(|(cost, new)| *cost = cost.min(new));
        chosen.push(row);
    }
    Ok(chosen)
}
