//! One page that explains a clustering.

mod cards;
mod data;
mod page;

use crate::frame::Census;
use crate::{Curve, Labels, Scatter, Tree};

/// What the HTML report says. A part that is empty is left out of the page.
///
/// All text is shown as text, and long text is shortened.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The heading, such as the name of the input.
    pub title: String,
    /// The method, the metric, the parameters and so on, each with its name.
    pub facts: Vec<(String, String)>,
    /// What the reader should know about the result.
    pub notices: Vec<String>,
    /// The command that repeats the run.
    pub command: Option<String>,
    /// The zoomable map.
    pub map: Option<Scatter>,
    /// What to show when the pointer rests on each of the map's [`Scatter::rows`].
    pub captions: Vec<String>,
    /// The dendrogram, whose cut can be dragged and recolours the map.
    pub tree: Option<Tree>,
    /// The curves behind chosen parameters.
    pub curves: Vec<Curve>,
    /// The headings of the cells of every [`Example`].
    pub columns: Vec<String>,
    /// The first clusters, in their order; no more than [`Report::MOST_PROFILES`] are shown.
    pub profiles: Vec<ClusterProfile>,
    /// The rows that fit worst, the worst first.
    pub outliers: Vec<Example>,
    /// What makes a row an outlier, and so what its [`Example::score`] means.
    pub outlier_note: String,
    census: Census,
}

/// What one cluster is like.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterProfile {
    /// What sets it apart, the most telling first.
    pub traits: Vec<Trait>,
    /// Its most typical rows.
    pub typical: Vec<Example>,
}

/// One way in which a cluster differs from the other rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Trait {
    /// Its values in a numeric column.
    Number {
        /// The column's name.
        column: String,
        /// The values of its rows.
        inside: Spread,
        /// The values of the others.
        outside: Spread,
    },
    /// How often it has a category, term or item.
    Share {
        /// Such as `plan: basic`, or a term.
        name: String,
        /// The share of its rows that have it, from 0 to 1.
        inside: f64,
        /// The share of the others.
        outside: f64,
    },
}

/// Where most values of a column lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// The 10th percentile.
    pub low: f64,
    /// The median.
    pub middle: f64,
    /// The 90th percentile.
    pub high: f64,
}

/// One row of the input, as the reader knows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    /// One cell for each of [`Report::columns`].
    pub cells: Vec<String>,
    /// Its cluster, unless it is noise.
    pub cluster: Option<usize>,
    /// How much of an outlier it is.
    pub score: Option<f64>,
}

impl Report {
    /// The most clusters that are described one by one.
    pub const MOST_PROFILES: usize = 50;

    /// A report that gives only the sizes of the clusters, until its other parts are filled in.
    pub fn new(title: impl Into<String>, labels: &Labels) -> Self {
        Self {
            title: title.into(),
            facts: Vec::new(),
            notices: Vec::new(),
            command: None,
            map: None,
            captions: Vec::new(),
            tree: None,
            curves: Vec::new(),
            columns: Vec::new(),
            profiles: Vec::new(),
            outliers: Vec::new(),
            outlier_note: String::new(),
            census: Census::of(labels),
        }
    }
}
