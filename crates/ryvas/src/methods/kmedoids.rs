use ryvas_centroid::{self as centroid, KMedoidsFit, kmedoids, nearest_medoid};
use ryvas_core::{Column, Control, Labels, MISSING_CATEGORY, NOISE, Result, Rows};
use ryvas_graph::Anchors;
use ryvas_metrics::{Metric, Subset};
use serde::{Deserialize, Serialize};

use super::{Choose, Procedure, Traits, choice, set};
use crate::job::Job;
use crate::model::Rule;
use crate::text::count;
use crate::{Clusters, Outcome};

/// k-medoids. Gives labels and [`Outcome::medoids`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KMedoids {
    /// The number of clusters, or a range of them.
    pub k: Clusters,
    /// How to choose from a range; by default the silhouette.
    pub choose: Option<Choose>,
    /// Whether the loss sums squared distances.
    #[serde(default)]
    pub squared: bool,
    /// Finds the medoids among this many rows.
    pub sample: Option<usize>,
    /// The number of starts, of which the best is kept.
    pub restarts: Option<usize>,
}

impl KMedoids {
    /// `k` clusters, with defaults for all else.
    pub fn new(k: usize) -> Self {
        Self { k: k.into(), choose: None, squared: false, sample: None, restarts: None }
    }

    fn parameters(&self, k: usize) -> Result<centroid::KMedoids> {
        let parameters = centroid::KMedoids::new(k)?.with_squared(self.squared);
        let parameters = set(parameters, self.sample, centroid::KMedoids::with_sample)?;
        set(parameters, self.restarts, centroid::KMedoids::with_restarts)
    }
}

/// The rows that lack most of their cells, if enough others remain for `k` medoids. Gower's distance passes over
/// missing cells, so such a row is near to everything, and would be a medoid that stands for nothing.
fn thin_rows(job: &Job<'_>, k: usize) -> Vec<u32> {
    let Ok((Rows::Mixed(rows), Metric::Gower)) = job.rows() else { return Vec::new() };
    let is_thin = |&row: &u32| {
        let is_missing = |column: &&Column<'_>| match column {
            Column::Number(values) => values[row as usize].is_nan(),
            Column::Category(codes) => codes[row as usize] == MISSING_CATEGORY,
        };
        2 * rows.columns().iter().filter(is_missing).count() > rows.width()
    };
    let thin: Vec<u32> = (0..rows.len() as u32).filter(is_thin).collect();
    if rows.len() - thin.len() >= k.max(thin.len()) { thin } else { Vec::new() }
}

/// Finds the medoids of all but the `thin` rows, and then gives each of those the nearest.
fn fit_without(
    thin: &[u32],
    job: &Job<'_>,
    parameters: &centroid::KMedoids,
    squared: bool,
    control: &Control,
) -> Result<KMedoidsFit> {
    let (space, weights) = (job.space()?, job.weights());
    if thin.is_empty() {
        return kmedoids(space, weights, parameters, control);
    }
    let others: Vec<u32> = (0..job.len() as u32).filter(|row| thin.binary_search(row).is_err()).collect();
    let weight = |row: u32| weights.map_or(1.0, |weights| weights[row as usize]);
    let their_weights = weights.map(|_| others.iter().map(|&row| weight(row)).collect::<Vec<_>>());
    let mut found = kmedoids(&Subset::new(space, &others), their_weights.as_deref(), parameters, control)?;
    let medoids: Vec<u32> = found.medoids.iter().map(|&at| others[at as usize]).collect();
    let mut groups = vec![NOISE; job.len()];
    others.iter().zip(found.labels.as_slice()).for_each(|(&row, &label)| groups[row as usize] = label);
    for (&row, label) in thin.iter().zip(nearest_medoid(space, &medoids, thin, control)?) {
        let distance = space.distance(row as usize, medoids[label as usize] as usize);
        found.loss += weight(row) * if squared { distance * distance } else { distance };
        groups[row as usize] = label;
    }
    let (labels, former) = Labels::renumber(groups);
    Ok(KMedoidsFit {
        labels,
        medoids: former.iter().map(|&cluster| medoids[cluster as usize]).collect(),
        ..found
    })
}

impl Procedure for KMedoids {
    fn traits(&self) -> Traits {
        Traits { weights: true, ..Traits::CLUSTERER }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        choice::check(self.k, self.choose)?;
        self.parameters(self.k.most).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        if self.k.exactly().is_none() {
            self.choose.get_or_insert(Choose::Silhouette);
        }
        let (thin, quiet) = (thin_rows(job, self.k.most), job.control.silent());
        let fit = |k, control: &_| {
            fit_without(&thin, job, &self.parameters(k)?.with_seed(job.seed), self.squared, control)
        };
        if !thin.is_empty() {
            outcome
                .notice(format!("{} with most cells missing could not be medoids", count(thin.len(), "row")));
        }
        let choose = self.choose.unwrap_or(Choose::Silhouette);
        let k = choice::number_of_clusters(self.k, choose, job, outcome, &|k| Ok(fit(k, &quiet)?.labels))?;
        let found = fit(k, job.control)?;
        choice::notice_shortfall(&found.labels, k, outcome);
        outcome.fact("loss", found.loss);
        let is_medoid =
            |row: usize| found.labels.cluster_of(row).is_some_and(|at| found.medoids[at] as usize == row);
        let medoids = || Anchors::new(&found.labels, |row| is_medoid(row).then_some(f64::MAX));
        outcome.rule = job.extras.model.then(|| Rule::Anchors(medoids()));
        outcome.medoids = Some(found.medoids);
        outcome.labels = Some(found.labels);
        Ok(())
    }
}
