//! k-means. `plan` sets the course; `lloyd`, `sweep` and `minibatch` descend; `assignment`, `finder` and
//! `filter` find nearest centres, each sparing the next most of its work; `points` gives the exact verdict.

mod assignment;
mod bisect;
mod cells;
mod centers;
mod drifts;
mod filter;
mod finder;
mod groups;
mod kernel;
mod lloyd;
mod means;
mod minibatch;
mod narrow;
mod params;
mod plan;
mod points;
mod search;
mod seeding;
mod summary;
mod sums;
mod sweep;

pub use bisect::two_means;
pub use centers::{Centers, Nearest, Sample, seeding_sample};
pub use params::{Init, KMeans, Order, Variant};
use ryvas_core::{Control, Error, Labels, NOISE, Result, Rows};
pub use summary::Summary;

use self::{means::Means, plan::Plan};
pub(crate) use self::{points::Points, seeding::rows_brought_nearer};

/// What [`kmeans`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KMeansFit {
    /// Each row's cluster, which is that of its nearest centre. There are fewer than k clusters only if there
    /// are fewer distinct rows. Only all-zero rows under cosine are noise.
    pub labels: Labels,
    /// Each cluster's centre.
    pub centers: Centers,
    /// The weighted sum of squared distances from rows to their centres: scikit-learn's inertia. If spherical,
    /// each squared distance is 2 − 2 cos.
    pub squared_error: f64,
    /// The rounds of the descent that led here.
    pub rounds: usize,
    /// Whether it ended by itself, before `max_rounds`.
    pub converged: bool,
    /// For each cluster, which of the given first centres it grew from, if there was no search.
    pub starts: Vec<u32>,
}

/// Groups dense or sparse rows around k centres, to a low sum of squared distances. Weights count as copies.
pub fn kmeans<'a>(
    rows: impl Into<Rows<'a>>,
    weights: Option<&'a [f64]>,
    params: &KMeans,
    control: &Control,
) -> Result<KMeansFit> {
    fit(rows.into(), weights, params, control)
}

fn fit<'a>(
    rows: Rows<'a>,
    weights: Option<&'a [f64]>,
    params: &KMeans,
    control: &Control,
) -> Result<KMeansFit> {
    crate::check_k(params.k, rows.len())?;
    Means::afford(params.k, rows.width(), control)?;
    let given = match &params.init {
        Init::Centers(centers) => Some(Centers::new(centers.view(), params.spherical)?),
        _ => None,
    };
    let given = given.as_ref().map(Centers::values);
    let points = Points::new(rows, weights, params.spherical, given)?.revisited();
    if points.total_weight() == 0.0 {
        return Err(Error::input(
            "every row has weight 0 or, under cosine, is all zeros: there is nothing to cluster",
        ));
    }
    let solution = Plan::new(&points, params, given.map(|given| points.means_from(given))).run(control)?;
    let label = |(row, label): (usize, u32)| if points.factor(row) == 0.0 { NOISE } else { label as i32 };
    let (labels, starts) = Labels::renumber(solution.labels.into_iter().enumerate().map(label).collect());
    let means = solution.means.select(starts.iter().map(|&start| start as usize));
    let squared_error = points.unscale_squared(solution.error);
    if !squared_error.is_finite() {
        return Err(Error::input("the squared error overflows; scale the columns or the weights first"));
    }
    Ok(KMeansFit {
        labels,
        centers: Centers::from_means(means, points.scale(), params.spherical)?,
        squared_error,
        rounds: solution.rounds,
        converged: solution.converged,
        starts: starts.into_iter().map(|start| start as u32).collect(),
    })
}
