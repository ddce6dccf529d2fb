//! Whether the rows are a mixture of Gaussians. If they are, nothing labels them better.

use std::cmp::Ordering;
use std::f64::consts::PI;

use ryvas_centroid::{Gmm, GmmFit, gmm};
use ryvas_core::{Labels, Real, Result, Rows, match_numeric};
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
/// The rows midway between two components, as a share of those at the lesser's mean, that make them one.
const MOST_BETWEEN: f64 = 0.6;
/// What a further component must save beyond its price in the BIC, which is too low for few rows.
const LEAST_SAVING: f64 = 10.0;
/// By how many the components may differ from the clusters that were found.
const MOST_CHANGE: usize = 4;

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

/// How far a mixture may depart from the clusters that were found.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// The least adjusted Rand index, with as many components.
    pub(super) agreement: f64,
    pub(super) may_add: bool,
    pub(super) may_drop: bool,
}

/// A mixture wins if it fits the rows, and either agrees with `found` or costs less with another number of
/// components. Those that it adds must be distinct, and it drops none while all are.
pub(super) fn challenge(job: &Job<'_>, found: &Labels, terms: Terms) -> Result<Option<Rival>> {
    if !suit(job) || job.len() < 4 {
        return Ok(None);
    }
    let (rows, control, given) = (job.rows()?.0, job.control.silent(), found.clusters());
    let Some(log_density) = mean_log_density(job, rows.width())? else { return Ok(None) };
    let (count, least_size) = (job.len() as f64, rows.width() + 2);
    let fewer = (given.saturating_sub(MOST_CHANGE).max(2)..given).filter(|_| terms.may_drop);
    let more = (given + 1..=given + MOST_CHANGE).filter(|_| terms.may_add);
    // Groups can cross with no dip between them, but not on a line. Principal components seek out heavy tails,
    // which look like a wide group across a narrow one.
    let may_cross = rows.width() > 1 && job.prepared.recipe.preparation.reduce.is_none();
    let (mut best, mut least_cost, mut are_firm) = (None, f64::INFINITY, false);
    for k in [given].into_iter().chain(fewer).chain(more).filter(|k| k * least_size <= job.len()) {
        let fit = gmm(rows, None, &Gmm::new(k)?.with_seed(job.seed), &control)?;
        let (misfit, doubt) = (log_density - fit.log_likelihood / count, doubt(&fit));
        if misfit > 3.0 * MOST_MISFIT && k > given && given > 1 {
            break;
        }
        // The integrated completed likelihood: BIC, and a charge for rows that could be in either component.
        let cost = fit.bic + 2.0 * doubt * count + LEAST_SAVING * k as f64;
        let is_whole = fit.labels.clusters() == k && fit.labels.sizes()[k - 1] >= least_size;
        let wins = match k.cmp(&given) {
            _ if k == 1 || misfit > MOST_MISFIT || !is_whole || cost >= least_cost => false,
            Ordering::Less => !are_firm,
            Ordering::Equal => {
                Confusion::new(found, &fit.labels, Noise::Cluster)?.adjusted_rand() >= terms.agreement
            }
            Ordering::Greater if given == 1 && may_cross => doubt <= MOST_DOUBT,
            Ordering::Greater => are_parted(rows, &fit, found),
        };
        if k == given && terms.may_drop {
            are_firm = are_parted(rows, &fit, &Labels::renumber(vec![0; job.len()]).0);
        }
        if wins || k == given {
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

/// Whether the rows thin out between any two components that share a cluster of `found`. A mixture's own
/// density proves nothing: it also ripples over one long shape.
fn are_parted(rows: &Rows<'_>, fit: &GmmFit, found: &Labels) -> bool {
    let (members, means) = (fit.labels.members(), fit.mixture.means());
    let home = |members: &Vec<u32>| {
        let mut votes = vec![0; found.clusters()];
        members
            .iter()
            .filter_map(|&row| found.cluster_of(row as usize))
            .for_each(|cluster| votes[cluster] += 1);
        (0..votes.len()).max_by_key(|&cluster| votes[cluster])
    };
    let homes: Vec<_> = members.iter().map(home).collect();
    let cell = |row: u32, column: usize| match_numeric!(rows, dense => dense.row(row as usize)[column].to_f64(), _ => 0.0, _ => 0.0);
    let thins_out = |(a, b): (usize, usize)| {
        let axis = || means.row(a).iter().zip(means.row(b)).map(|(&from, to)| (from, to - from)).enumerate();
        let length: f64 = axis().map(|(_, (_, step))| step * step).sum();
        let along = |&row: &u32| {
            axis().map(|(column, (from, step))| (cell(row, column) - from) * step).sum::<f64>() / length
        };
        let near = |place: f64| {
            members[a]
                .iter()
                .chain(&members[b])
                .map(along)
                .filter(|at| (at - place).abs() < 1.0 / 6.0)
                .count() as f64
        };
        near(0.5) < MOST_BETWEEN * near(0.0).min(near(1.0))
    };
    (0..homes.len())
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .filter(|&(a, b)| homes[a] == homes[b])
        .all(thins_out)
}
