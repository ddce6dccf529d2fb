//! Gaussian mixtures, fitted by expectation-maximisation from a k-means start.

mod block;
mod mixture;
mod moments;
mod params;

pub use mixture::Mixture;
pub use params::{Covariance, Gmm};
use rand::{RngExt, SeedableRng};
use ryvas_core::{Control, Labels, Result, Rows};

use self::block::Input;
use self::moments::Moments;
use crate::{KMeans, Random, best_of, kmeans};

/// What [`gmm`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GmmFit {
    /// Each row's likeliest component. There are fewer than k clusters if there are fewer distinct rows, or a
    /// component is the likeliest for none.
    pub labels: Labels,
    /// The probability that each row is of that component.
    pub strength: Vec<f64>,
    /// The components, numbered as the clusters are; those without rows come last.
    pub mixture: Mixture,
    /// The weighted sum of the rows' log densities.
    pub log_likelihood: f64,
    /// The Bayesian information criterion. Of two fits to the same rows, the lower is better.
    pub bic: f64,
    /// The number of rounds.
    pub rounds: usize,
    /// Whether they ended before `max_rounds`.
    pub converged: bool,
}

/// Fits k Gaussians to dense rows. Weights count as copies.
pub fn gmm<'a>(
    rows: impl Into<Rows<'a>>,
    weights: Option<&[f64]>,
    params: &Gmm,
    control: &Control,
) -> Result<GmmFit> {
    fit(&rows.into(), weights, params, control)
}

fn fit(rows: &Rows<'_>, weights: Option<&[f64]>, params: &Gmm, control: &Control) -> Result<GmmFit> {
    let (input, mut random) = (Input::new(rows, weights)?, Random::seed_from_u64(params.seed));
    crate::check_k(params.k, rows.len())?;
    let bytes = (params.k as u64 * 8 * 6).saturating_mul(params.covariance.cells(rows.width()) as u64);
    control.afford(bytes, "the covariances", "use diagonal covariances, or reduce the columns first")?;
    let sample = params.sample.filter(|&size| size < rows.len()).map(|size| {
        let chosen = crate::weights::uniform_sample(weights, rows.len(), size.max(params.k), &mut random);
        (rows.select(&chosen), chosen.iter().map(|&row| input.weight(row as usize)).collect::<Vec<_>>())
    });
    let few = sample.as_ref().map_or(input, |(rows, weights)| Input { rows, weights: Some(weights) });
    let attempt = |random: &mut Random, control: &Control| climb(few, params, random.random(), control);
    let best = best_of(
        crate::restarts::Restarts::exactly(params.restarts),
        true,
        &mut random,
        control,
        &attempt,
        |climb| -climb.log_likelihood,
    )?;

    let verdicts = best.mixture.verdicts(input, control)?;
    let log_likelihood = verdicts
        .iter()
        .enumerate()
        .map(|(row, verdict)| verdict.log_density * input.weight(row))
        .sum::<f64>();
    let (labels, order) = Labels::renumber(verdicts.iter().map(|verdict| verdict.component as i32).collect());
    let total: f64 = (0..rows.len()).map(|row| input.weight(row)).sum();
    Ok(GmmFit {
        labels,
        strength: verdicts.iter().map(|verdict| verdict.probability).collect(),
        bic: best.mixture.parameters() as f64 * total.ln() - 2.0 * log_likelihood,
        mixture: best.mixture.starting_with(&order),
        log_likelihood,
        rounds: best.rounds,
        converged: best.converged,
    })
}

struct Climb {
    mixture: Mixture,
    /// For each unit of weight, before the last round.
    log_likelihood: f64,
    rounds: usize,
    converged: bool,
}

fn climb(input: Input<'_>, params: &Gmm, seed: u64, control: &Control) -> Result<Climb> {
    let k = params.k.min(input.rows.len()).max(1);
    let start =
        kmeans(input.rows, input.weights, &KMeans::new(k)?.with_restarts(1)?.with_seed(seed), control)?;
    let centers = start.centers.values();
    let moments = Moments::of_labels(input, centers, params.covariance, start.labels.as_slice(), control)?;
    let ridges = moments.ridges(centers, params.ridge)?;
    let mixture = moments.mixture(centers, &ridges)?;
    let mut climb = Climb { mixture, log_likelihood: f64::NEG_INFINITY, rounds: 0, converged: false };
    let stage = control.stage("fitting Gaussians", params.max_rounds);
    while climb.rounds < params.max_rounds && !climb.converged {
        let moments = Moments::of_mixture(input, &climb.mixture, control)?;
        climb = Climb {
            mixture: moments.mixture(climb.mixture.means(), &ridges)?,
            log_likelihood: moments.mean_log_density(),
            rounds: climb.rounds + 1,
            converged: moments.mean_log_density() - climb.log_likelihood <= params.tolerance,
        };
        stage.advance(1)?;
    }
    Ok(climb)
}
