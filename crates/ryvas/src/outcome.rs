//! What a run gives.

mod array;
mod confusion;
mod gather;
mod summary;

use ryvas_centroid::Mixture;
use ryvas_core::{Dense, Graph, Labels};
use ryvas_io::Tree;
use ryvas_linalg::Projection;
use serde::Serialize;

pub use self::array::{Array, NO_ROW, Values};
pub use self::confusion::NamedConfusion;
pub(crate) use self::gather::{Part, gather};
pub use self::summary::{Group, Summary};
use crate::model::Rule;
use crate::{Model, Recipe};

/// What a run works out only on request, because it costs time or memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    /// [`Outcome::model`], which may hold a copy of the rows.
    pub model: bool,
    /// The curve and scores that explain the result, even where no parameter depends on them.
    pub diagnostics: bool,
    /// The distances of `knn`'s neighbours.
    pub distances: bool,
}

/// The result of a run. Rows are numbered as in the input, whichever were left out.
#[non_exhaustive]
pub struct Outcome {
    /// Each row's cluster, from a method that makes clusters. A row that was left out counts as noise here.
    pub labels: Option<Labels>,
    /// Further values for each row: roles, strengths, neighbours, reduced rows. See [`Outcome::array`].
    pub arrays: Vec<Array>,
    /// Each cluster's centre among the prepared rows.
    pub centers: Option<Dense<'static, f64>>,
    /// The Gaussians that `gmm` fits, except under `within`.
    pub mixture: Option<Mixture>,
    /// Each cluster's medoid row.
    pub medoids: Option<Vec<u32>>,
    /// The hierarchy, except under `within`.
    pub tree: Option<Tree>,
    /// The graph that `graph` builds.
    pub graph: Option<Graph<'static>>,
    /// The singular values and vectors that `svd` finds.
    pub projection: Option<Projection>,
    /// The confusion matrix that `score` counts.
    pub confusion: Option<NamedConfusion>,
    /// What labels new rows, if [`Extras::model`] asked for it.
    pub model: Option<Model>,
    /// The recipe with its derived values filled in, which gives this outcome again.
    pub recipe: Recipe,
    /// The figures and notices to show.
    pub summary: Summary,
    pub(crate) rule: Option<Rule>,
}

impl Outcome {
    pub(crate) fn new(recipe: Recipe) -> Self {
        Self {
            labels: None,
            arrays: Vec::new(),
            centers: None,
            mixture: None,
            medoids: None,
            tree: None,
            graph: None,
            projection: None,
            confusion: None,
            model: None,
            recipe,
            summary: Summary::default(),
            rule: None,
        }
    }

    /// The array of this name, such as `role`, `strength`, `outlier_score`, `density` or `neighbors`.
    pub fn array(&self, name: &str) -> Option<&Array> {
        self.arrays.iter().find(|array| array.name == name)
    }

    /// Adds an array of one value a row.
    pub(crate) fn column(&mut self, name: &'static str, values: Values) {
        self.arrays.push(Array { name, width: 1, values });
    }

    /// Adds a figure to the summary.
    pub(crate) fn fact(&mut self, name: &str, value: impl Serialize) {
        self.summary.facts.insert(name.into(), serde_json::to_value(value).unwrap_or_default());
    }

    pub(crate) fn notice(&mut self, notice: impl Into<String>) {
        self.summary.notices.push(notice.into());
    }
}

/// The evidence behind a chosen parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// What it shows.
    pub title: String,
    /// The names of the two axes.
    pub axes: [String; 2],
    /// Its points, from left to right.
    pub points: Vec<[f64; 2]>,
    /// The point that was chosen.
    pub chosen: [f64; 2],
}
