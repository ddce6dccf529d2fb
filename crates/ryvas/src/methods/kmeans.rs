use std::path::{Path, PathBuf};

use ryvas_centroid::{self as centroid, Order, kmeans};
use ryvas_core::{Dense, Error, Result, Rows, require};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Choose, Procedure, Takes, Traits, choice, set};
use crate::job::Job;
use crate::model::{Rule, dense_values};
use crate::{Clusters, Input, Outcome, Recipe};

/// What `choose` picks from if no range is given.
const USUAL_RANGE: Clusters = Clusters { least: 2, most: 20 };

/// k-means. Gives labels and [`Outcome::centers`]. See [`ryvas_centroid::KMeans`] for the defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KMeans {
    /// The number of clusters or a range of them. Given centres imply it.
    pub k: Option<Clusters>,
    /// How to choose from a range; by default the elbow.
    pub choose: Option<Choose>,
    /// How centres and rows move.
    pub variant: Option<Variant>,
    /// Where the first centres come from.
    pub init: Option<Init>,
    /// The number of starts, of which the best is kept.
    pub restarts: Option<usize>,
    /// The most passes over the rows in one descent.
    pub max_rounds: Option<usize>,
    /// The order in which the online and Hartigan variants visit rows.
    pub order: Option<Order>,
    /// Ends the rounds once the centres' squared moves are this small a share of the columns' variance.
    pub tolerance: Option<f64>,
    /// The number of rows in a mini-batch.
    pub batch_size: Option<usize>,
    /// How many mini-batches may pass without progress.
    pub patience: Option<usize>,
    /// Leaves out the search that moves the least useful centres to where the error is greatest.
    pub no_search: bool,
}

/// A variant of k-means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    /// Lloyd's rounds, with Hartigan's moves where they pay.
    Auto,
    /// All rows move, then all centres.
    Lloyd,
    /// One row at a time goes to its nearest centre.
    Online,
    /// One row at a time goes where the error falls most.
    Hartigan,
    /// Centres follow random batches of rows.
    #[serde(alias = "minibatch")]
    MiniBatch,
    /// The automatic variant, by cosine.
    Spherical,
}

/// Where the first centres come from. Given centres are in the input's columns and units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Init {
    /// Greedy k-means++.
    #[serde(rename = "kmeans++", alias = "k-means++")]
    PlusPlus,
    /// Random rows.
    #[serde(rename = "random")]
    Random,
    /// The rows of a file.
    #[serde(untagged)]
    File(PathBuf),
    /// These rows.
    #[serde(untagged)]
    Centers(Vec<Vec<f64>>),
}

impl KMeans {
    /// `k` clusters, with defaults for all else.
    pub fn new(k: usize) -> Self {
        Self { k: Some(k.into()), ..Self::default() }
    }

    fn parameters(&self, metric: Metric) -> Result<centroid::KMeans> {
        use centroid::KMeans as P;
        let variant = match self.variant {
            None | Some(Variant::Auto | Variant::Spherical) => centroid::Variant::Auto,
            Some(Variant::Lloyd) => centroid::Variant::Lloyd,
            Some(Variant::Online) => centroid::Variant::Online,
            Some(Variant::Hartigan) => centroid::Variant::Hartigan,
            Some(Variant::MiniBatch) => centroid::Variant::MiniBatch,
        };
        let parameters = P::new(1)?.with_metric(metric)?.with_variant(variant);
        let parameters = set(parameters, self.restarts, P::with_restarts)?;
        let parameters = set(parameters, self.tolerance, P::with_tolerance)?;
        let parameters = set(parameters, self.batch_size, P::with_batch_size)?;
        let parameters = self.max_rounds.into_iter().fold(parameters, P::with_max_rounds);
        let parameters = self.patience.into_iter().fold(parameters, P::with_patience);
        let parameters = self.order.into_iter().fold(parameters, P::with_order);
        Ok(if self.no_search { parameters.with_search(false) } else { parameters })
    }

    /// The given centres, prepared as the rows were.
    fn first_centers(&self, job: &Job<'_>) -> Result<Option<Dense<'static, f64>>> {
        let given = match (&job.prepared.input.centers, &self.init) {
            (Some(centers), _) => Ok(centers.view().into()),
            (_, Some(Init::File(path))) => read_centers(path, job),
            (_, Some(Init::Centers(rows))) => {
                Dense::new(rows.concat(), rows.first().map_or(0, Vec::len)).map(Input::from)
            }
            _ => return Ok(None),
        };
        let Some(source) = &job.prepared.source else { return Ok(None) };
        let prepare = |given| job.prepared.steps.apply(source.encode(&given)?, job.control).and_then(widened);
        let fault = |error| {
            Error::parameter("init", format!("must be kmeans++, random, or centres like the rows: {error}"))
        };
        given.and_then(prepare).map(Some).map_err(fault)
    }
}

/// Columns may be named by numbers, such as years, and then only the rows' own names show that it is a header.
fn read_centers(path: &Path, job: &Job<'_>) -> Result<Input<'static>> {
    let mut recipe = Recipe::new(KMeans::default());
    let given = Input::read(path, &recipe)?;
    let Some(table) = given.table().filter(|table| !table.has_header()) else { return Ok(given) };
    let names = job.prepared.source.as_ref().map(|source| source.columns()).unwrap_or_default();
    if table.head(1)?.concat() != names {
        return Ok(given);
    }
    recipe.reading.header = Some(true);
    Input::read(path, &recipe)
}

fn widened(rows: Rows<'_>) -> Result<Dense<'static, f64>> {
    Dense::new(dense_values(&rows).ok_or_else(|| Error::input("centres are numbers"))??, rows.width())
}

impl Procedure for KMeans {
    fn traits(&self) -> Traits {
        let metric = (self.variant == Some(Variant::Spherical)).then_some(Metric::Cosine);
        Traits { takes: Takes::Numbers, weights: true, metric, ..Traits::CLUSTERER }
    }

    fn check(&self, metric: Option<Metric>) -> Result<()> {
        let has_centers = matches!(self.init, Some(Init::File(_) | Init::Centers(_)));
        match self.k {
            Some(k) => {
                require(
                    !has_centers || k.exactly().is_some(),
                    "k",
                    "cannot be a range when --init gives the centres",
                )?;
                choice::check(k, self.choose)?;
            }
            None if has_centers => require(
                self.choose.is_none(),
                "choose",
                "has no range to choose from when --init gives the centres",
            )?,
            None => {
                require(self.choose.is_some(), "k", "is needed: a number, or a range such as 2..20")?;
                choice::check(USUAL_RANGE, self.choose)?;
            }
        }
        if let Some(Init::Centers(rows)) = &self.init {
            require(
                rows.iter().all(|row| row.len() == rows[0].len()),
                "init",
                "has centres of different lengths",
            )?;
        }
        self.parameters(metric.unwrap_or_default()).map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let (rows, metric) = job.rows()?;
        let (weights, parameters) = (job.weights(), self.parameters(metric)?.with_seed(job.seed));
        let given = self.first_centers(job)?;
        let k = *self.k.get_or_insert(given.as_ref().map_or(USUAL_RANGE, |given| given.len().into()));
        let init = match (given, &self.init) {
            (Some(centers), _) => centroid::Init::Centers(centers),
            (None, Some(Init::Random)) => centroid::Init::Random,
            (None, _) => centroid::Init::PlusPlus,
        };
        let fit = |k, control: &_| {
            kmeans(rows, weights, &parameters.clone().with_k(k)?.with_init(init.clone())?, control)
        };
        let choose =
            if k.exactly().is_some() { Choose::Elbow } else { *self.choose.get_or_insert(Choose::Elbow) };
        let quiet = job.control.silent();
        let k = choice::number_of_clusters(k, choose, job, outcome, &|k| Ok(fit(k, &quiet)?.labels))?;
        let found = fit(k, job.control)?;
        choice::notice_shortfall(&found.labels, k, outcome);
        outcome.fact("squared_error", found.squared_error);
        outcome.fact("rounds", found.rounds);
        outcome.fact("converged", found.converged);
        outcome.centers = Some(found.centers.values().clone());
        outcome.labels = Some(found.labels);
        outcome.rule = Some(Rule::Centers(found.centers));
        Ok(())
    }
}
