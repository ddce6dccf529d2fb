//! Whether the rows are a mixture of Gaussians. If they are, nothing labels them better.

use std::f64::consts::{LN_2, PI};

use ryvas_centroid::{Gmm, GmmFit, Mixture, gmm};
use ryvas_core::{Control, Dense, Labels, Result, Rows};
use ryvas_eval::{Confusion, Noise};
use ryvas_graph::knn;
use ryvas_metrics::Metric;

use crate::job::Job;

/// In more columns the neighbours say too little of the density to check a fit against.
const MOST_COLUMNS: usize = 8;
/// How much less likely, in nats a row, the mixture may find the rows than their neighbours do. One Gaussian
/// on a square misses by 0.35.
const MOST_MISFIT: f64 = 0.12;
/// The mean entropy of a row's component, above which the components are tiles on one shape.
const MOST_DOUBT: f64 = 0.16;
/// How many components may be added to the clusters that were found.
const MOST_ADDED: usize = 4;

/// A mixture that beats another method's result.
pub(super) struct Rival {
    pub(super) k: usize,
    pub(super) misfit: f64,
}

pub(super) fn suit(job: &Job<'_>) -> bool {
    let is_plain = |(rows, metric): (&Rows<'_>, Metric)| {
        matches!(rows, Rows::Dense32(_) | Rows::Dense64(_))
            && metric == Metric::Euclidean
            && rows.width() <= MOST_COLUMNS
    };
    job.rows().is_ok_and(is_plain) && job.weights().is_none() && job.prepared.recipe.bound.is_none()
}

/// A mixture wins if it fits the rows and reaches an adjusted Rand index of `agreement` with `found`. If it
/// `may_add` clusters, it also wins with more components that fit better and are distinct.
pub(super) fn challenge(
    job: &Job<'_>,
    found: &Labels,
    may_add: bool,
    agreement: f64,
) -> Result<Option<Rival>> {
    if !suit(job) || job.len() < 4 {
        return Ok(None);
    }
    let (rows, control, least) = (job.rows()?.0, job.control.silent(), found.clusters());
    let Some(log_density) = mean_log_density(job, rows.width())? else { return Ok(None) };
    let most = if may_add { least + MOST_ADDED } else { least };
    let (mut best, mut least_cost) = (None, f64::INFINITY);
    for k in least..=most.min(job.len() / (rows.width() + 2)) {
        let fit = gmm(rows, None, &Gmm::new(k)?.with_seed(job.seed), &control)?;
        let (misfit, doubt) = (log_density - fit.log_likelihood / job.len() as f64, doubt(&fit));
        // The integrated completed likelihood: BIC, and a charge for rows that could be in either component.
        let cost = fit.bic + 2.0 * doubt * job.len() as f64;
        if misfit > 3.0 * MOST_MISFIT && least > 1 {
            break;
        }
        let is_whole = fit.labels.clusters() == k && fit.labels.sizes()[k - 1] >= rows.width() + 2;
        let wins = match k - least {
            _ if k == 1 || misfit > MOST_MISFIT || !is_whole || cost >= least_cost => false,
            0 => Confusion::new(found, &fit.labels, Noise::Cluster)?.adjusted_rand() >= agreement,
            _ if least == 1 => doubt <= MOST_DOUBT,
            _ => has_own_peaks(&fit.mixture, &control)?,
        };
        if wins || k == least {
            (best, least_cost) = (wins.then_some(Rival { k, misfit }), cost);
        }
    }
    Ok(best)
}

/// The mean entropy of a row's component, as a choice between the likeliest and the rest.
fn doubt(fit: &GmmFit) -> f64 {
    let term = |chance: f64| if chance > 0.0 { -chance * chance.ln() } else { 0.0 };
    fit.strength.iter().map(|&chance| term(chance) + term(1.0 - chance)).sum::<f64>()
        / fit.strength.len() as f64
}

/// Kozachenko and Leonenko's estimate, from the ball that holds each row's neighbours. There is none where many
/// rows coincide.
fn mean_log_density(job: &Job<'_>, width: usize) -> Result<Option<f64>> {
    let (count, rank) = (job.len(), 8.min(job.len() - 1));
    let nearest = knn(job.space()?, rank, &job.control.silent())?;
    let log_radius =
        (0..count).map(|row| nearest.distances_of(row)[rank - 1].ln()).sum::<f64>() / count as f64;
    let log_share = -(rank..count).map(|rank| 1.0 / rank as f64).sum::<f64>();
    let unit_ball: f64 = (1..=width)
        .rev()
        .step_by(2)
        .map(|axes| if axes == 1 { 2.0 } else { 2.0 * PI / axes as f64 })
        .product();
    Ok(Some(log_share - unit_ball.ln() - width as f64 * log_radius).filter(|estimate| estimate.is_finite()))
}

/// Whether the density halves on the way from any mean to any other.
fn has_own_peaks(mixture: &Mixture, control: &Control) -> Result<bool> {
    const STEPS: usize = 8;
    let (means, mut path) = (mixture.means(), Vec::new());
    for (nth, from) in means.iter().enumerate() {
        for to in means.iter().take(nth) {
            for along in (0..=STEPS).map(|step| step as f64 / STEPS as f64) {
                path.extend(from.iter().zip(to).map(|(from, to)| from + along * (to - from)));
            }
        }
    }
    let densities = mixture.log_densities(Dense::new(path, means.width())?, control)?;
    Ok(densities
        .chunks(STEPS + 1)
        .all(|path| path.iter().any(|&density| density < path[0].min(path[STEPS]) - LN_2)))
}
