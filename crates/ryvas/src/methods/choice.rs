//! Choosing the number of clusters from a range.

use ryvas_core::{Labels, Result, require};
use ryvas_eval::{Criterion, choose_k};
use serde::{Deserialize, Serialize};

use crate::job::Job;
use crate::text::{count, name_of};
use crate::{Clusters, Curve, Outcome};

/// How to choose the number of clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choose {
    /// The largest gap between a tree's consecutive heights.
    Gap,
    /// The elbow of the squared error.
    Elbow,
    /// The least description length.
    Mdl,
    /// The greatest mean silhouette.
    Silhouette,
}

/// Checks `k` and `choose` for a method that has no tree.
pub(super) fn check(k: Clusters, choose: Option<Choose>) -> Result<()> {
    k.check()?;
    require(choose != Some(Choose::Gap), "choose", "gap needs a tree; use elbow, mdl or silhouette")?;
    require(
        choose.is_none() || k.exactly().is_none(),
        "choose",
        "needs a range to choose from, such as -k 2..20",
    )
}

/// The one number in `k`, or the best of its range by `choose`, whose curve goes to the summary.
pub(super) fn number_of_clusters(
    k: Clusters,
    choose: Choose,
    job: &Job<'_>,
    outcome: &mut Outcome,
    cluster: &dyn Fn(usize) -> Result<Labels>,
) -> Result<usize> {
    let range = k.up_to(job.len().saturating_sub(1));
    if range.start() == range.end() {
        return Ok(job.clusters(*range.start()));
    }
    let (criterion, measure) = match choose {
        Choose::Gap | Choose::Elbow => (Criterion::Elbow, "squared error"),
        Choose::Mdl => (Criterion::Mdl, "description length"),
        Choose::Silhouette => (Criterion::Silhouette, "silhouette"),
    };
    let choice = choose_k(job.space()?, job.weights(), range.clone(), criterion, job.control, cluster)?;
    let points: Vec<_> = choice.curve.iter().map(|point| [point.k as f64, point.value]).collect();
    record(outcome, choose, measure, points, choice.k);
    if choice.k == k.most {
        outcome
            .notice(format!("the best k, {}, is the last that was tried; widen the range of -k", choice.k));
    }
    Ok(choice.k)
}

pub(super) fn record(outcome: &mut Outcome, choose: Choose, measure: &str, points: Vec<[f64; 2]>, k: usize) {
    let chosen = points.iter().copied().find(|point| point[0] == k as f64).unwrap_or([k as f64, 0.0]);
    let title = format!("Choosing k by {}", name_of(&choose));
    outcome.summary.curve = Some(Curve { title, axes: ["k".into(), measure.into()], points, chosen });
    outcome.fact("chosen_k", k);
}

/// Says so if copies of rows have left fewer clusters than `k`.
pub(super) fn notice_shortfall(labels: &Labels, k: usize, outcome: &mut Outcome) {
    if labels.clusters() < k {
        let clusters = count(labels.clusters(), "cluster");
        outcome.notice(format!(
            "there are too few distinct rows for k = {k}, so the result has only {clusters}"
        ));
    }
}
