//! Choosing the number of clusters, for any method that can give labels for each k.

use std::ops::RangeInclusive;

use ryvas_core::{Control, Labels, Result, require};
use ryvas_metrics::{Metric, Space};

use crate::{Scatter, silhouette};

/// What makes one k better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Criterion {
    /// The point farthest below the chord of the logarithm of the squared error against k.
    Elbow,
    /// The least [description length](Scatter::description_length).
    Mdl,
    /// The greatest mean [silhouette].
    Silhouette,
}

/// One k that was tried.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CurvePoint {
    /// The number of clusters.
    pub k: usize,
    /// The squared error, the description length or the mean silhouette.
    pub value: f64,
}

/// What [`choose_k`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Choice {
    /// The best k; the least of equally good ones.
    pub k: usize,
    /// What it was chosen by.
    pub criterion: Criterion,
    /// Every k that was tried, rising.
    pub curve: Vec<CurvePoint>,
}

/// Scores the labels that `labels_for` gives for each of `ks`, and picks the best k.
///
/// The elbow and the description length need a space of numeric rows; under cosine they measure the rows at
/// length 1. The silhouette takes any space but no weights, skips k = 1, and counts as 0 where only
/// one cluster is found. The curve stops short of one cluster for each row, and where `labels_for` can find no
/// more clusters.
pub fn choose_k(
    space: &dyn Space,
    weights: Option<&[f64]>,
    ks: RangeInclusive<usize>,
    criterion: Criterion,
    control: &Control,
    mut labels_for: impl FnMut(usize) -> Result<Labels>,
) -> Result<Choice> {
    let is_silhouette = criterion == Criterion::Silhouette;
    require(*ks.start() > 0, "k", "must be at least 1")?;
    require(!ks.is_empty(), "k", "must be a range that rises, such as 2..20")?;
    require(
        !is_silhouette || weights.is_none(),
        "weights",
        "are not defined for the silhouette; choose by elbow or mdl",
    )?;
    let (least, rows) = (if is_silhouette { 2 } else { 1 }, space.len());
    let ks = least.max(*ks.start())..=rows.saturating_sub(1).min(*ks.end());
    require(
        !ks.is_empty(),
        "k",
        &format!("must offer a choice that is at least {least} and below the {rows} rows"),
    )?;
    let content = space.content();
    require(
        is_silhouette || content.is_some(),
        "choose",
        "by elbow or mdl needs numeric rows; choose by silhouette",
    )?;

    let (stage, silent) = (control.stage("choosing k", ks.end() - ks.start() + 1), control.silent());
    let mut curve: Vec<CurvePoint> = Vec::new();
    for k in ks {
        let labels = labels_for(k)?;
        if labels.clusters() < k && !curve.is_empty() {
            break;
        }
        let value = match content.filter(|_| !is_silhouette) {
            None if labels.clusters() < 2 => 0.0,
            None => silhouette(space, &labels, &silent)?.mean,
            Some((rows, metric)) => {
                let measure = if metric == Metric::Cosine { Scatter::of_directions } else { Scatter::new };
                let scatter = measure(rows, &labels, weights)?;
                if criterion == Criterion::Elbow {
                    scatter.positive_error()
                } else {
                    scatter.description_length()
                }
            }
        };
        curve.push(CurvePoint { k, value });
        stage.advance(1)?;
    }
    Ok(Choice { k: best_k(&curve, criterion), criterion, curve })
}

fn best_k(curve: &[CurvePoint], criterion: Criterion) -> usize {
    let (first, last) = (curve[0], curve[curve.len() - 1]);
    // An error of nothing but rounding: every cluster is copies of one row, and no k can do better.
    if criterion == Criterion::Elbow && last.value < 1e-13 * first.value {
        return curve.iter().find(|point| point.value <= 2.0 * last.value).unwrap_or(&last).k;
    }
    let cost = |point: &CurvePoint| match criterion {
        // Scaling both axes to 0-1 multiplies all distances from the chord alike, so heights rank them.
        Criterion::Elbow => {
            let along = (point.k - first.k) as f64 / (last.k - first.k).max(1) as f64;
            (point.value.ln() - first.value.ln()) - along * (last.value.ln() - first.value.ln())
        }
        Criterion::Mdl => point.value,
        Criterion::Silhouette => -point.value,
    };
    curve.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(&first).k
}
