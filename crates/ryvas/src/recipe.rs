//! A job as data: how to read, prepare, measure and cluster.

mod command;
mod preparation;
mod reading;
mod values;

use std::path::Path;

use ryvas_core::{Control, DEFAULT_SEED, Error, Result, require};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

pub use self::preparation::{ColumnType, ColumnWeight, Condition, Missing, Preparation};
pub use self::reading::{Edges, Reading};
pub use self::values::{Clusters, Distance};
use crate::methods::{Init, KMeans};
use crate::{Extras, Input, Method, Outcome, Prepared};

/// The version of the saved form. Later releases read every earlier one.
const VERSION: i64 = 1;

/// Everything that decides a job's result, but for its input. Whatever is `None` is derived from the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The distance between rows. By default Euclidean for numbers, matching for categories, Gower for a mix,
    /// Jaccard for sets and cosine for text.
    pub metric: Option<Metric>,
    /// Replaces each distance d with d / (d + bound).
    pub bound: Option<f64>,
    /// Whether neighbours may be approximate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub approximate: bool,
    /// Whether noise rows get the nearest cluster.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attach_noise: bool,
    /// The seed of all random choices.
    #[serde(default = "default_seed", with = "values::seed")]
    pub seed: u64,
    /// What to do with the rows.
    pub method: Method,
    /// Which rows and columns to use, and how to scale them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preparation: Preparation,
    /// How [`Input::read`] takes a file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: Reading,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn default_seed() -> u64 {
    DEFAULT_SEED
}

impl Recipe {
    /// The method, with every shared option at its default.
    pub fn new(method: impl Into<Method>) -> Self {
        Self {
            metric: None,
            bound: None,
            approximate: false,
            attach_noise: false,
            seed: DEFAULT_SEED,
            method: method.into(),
            preparation: Preparation::default(),
            reading: Reading::default(),
        }
    }

    /// Prepares the input and runs the method. For a model, call [`Recipe::prepare`] and [`Prepared::run`].
    pub fn run(&self, input: &Input<'_>, control: &Control) -> Result<Outcome> {
        self.prepare(input, control)?.run(Extras::default(), control)
    }

    /// Chooses the columns, rows and metric, and scales the rows.
    pub fn prepare<'a>(&self, input: &'a Input<'a>, control: &Control) -> Result<Prepared<'a>> {
        self.check()?;
        match &self.method {
            Method::Cluster(cluster) => crate::auto::prepare(self, cluster.k, input, control),
            _ => Prepared::new(self.clone(), input, control),
        }
    }

    /// Fails if the recipe is wrong whatever the input.
    pub fn check(&self) -> Result<()> {
        let (name, traits) = (self.method.name(), self.method.traits());
        let refuse = |is_wrong: bool, option, reason: &str| {
            require(!is_wrong, option, &format!("does not apply to {name}, which {reason}"))
        };
        refuse(self.approximate && !traits.approximate, "approximate", "starts from no neighbour graph")?;
        refuse(self.attach_noise && !traits.clusters, "attach_noise", "makes no clusters")?;
        refuse(self.preparation.weights.is_some() && !traits.weights, "weights", "defines no weighting")?;
        refuse(self.bound.is_some() && !traits.takes.is_distances(), "bound", "does not work on distances")?;
        require(self.bound.is_none_or(|bound| bound > 0.0 && bound.is_finite()), "bound", "must be above 0")?;
        require(self.preparation.reduce != Some(0), "reduce", "must be at least 1")?;
        if let (Some(given), Some(needed)) = (self.metric, traits.metric) {
            let problem = format!("{given} does not suit the options of {name}, which imply {needed}");
            require(given == needed, "metric", &problem)?;
        }
        self.method.check(self.metric)
    }

    /// The files that it may read beside its input.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let centers = match &self.method {
            Method::KMeans(KMeans { init: Some(Init::File(path)), .. }) => Some(path.as_path()),
            _ => None,
        };
        self.method.label_columns().map(Path::new).chain(centers).chain(self.reading.rows.as_deref())
    }

    /// The recipe as a TOML file.
    pub fn to_toml(&self) -> Result<String> {
        let body = toml::to_string(self)
            .map_err(|error| Error::input(format!("cannot save the recipe: {error}")))?;
        if body.parse::<toml::Table>().is_err() {
            return Err(Error::input("cannot save the recipe: it holds a count that is too large for TOML"));
        }
        Ok(format!("version = {VERSION}\n{body}"))
    }

    /// Reads and checks what [`Recipe::to_toml`] wrote, or a person.
    pub fn from_toml(text: &str) -> Result<Self> {
        let fault =
            |error: toml::de::Error| Error::input(format!("not a recipe: {}", error.to_string().trim_end()));
        let mut table: toml::Table = text.parse().map_err(fault)?;
        match table.remove("version") {
            None | Some(toml::Value::Integer(VERSION)) => {}
            Some(other) => {
                let problem =
                    format!("the recipe has version {other}, and this ryvas reads version {VERSION}");
                return Err(Error::input(problem));
            }
        }
        let recipe: Self = table.try_into().map_err(fault)?;
        recipe.check()?;
        Ok(recipe)
    }
}
