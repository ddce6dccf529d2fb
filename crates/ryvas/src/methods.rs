//! The parameters of each method, as a [`Recipe`](crate::Recipe) holds them.
//!
//! A field that is `None` is derived from the data or left to the method's own crate. To add a method, write
//! its module here and name it in the list below.

use ryvas_core::Result;
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Outcome;
use crate::job::Job;

mod chameleon;
mod choice;
mod cluster;
mod cut;
mod dbscan;
mod dedup;
mod fingerprint;
mod gmm;
mod graph;
mod hdbscan;
mod jarvis_patrick;
mod kmeans;
mod kmedoids;
mod knn;
mod leiden;
mod linkage;
mod manifold;
mod opossum;
mod partition;
mod rock;
mod sample;
mod score;
mod sets;
mod silhouette;
mod snn;
mod svd;
mod valleys;

pub use choice::Choose;
pub(crate) use sets::{DEFAULT_SHINGLE, with_sets};

macro_rules! methods {
    ($($name:literal => $module:ident::$variant:ident $({ $($also:ident),+ })?,)+) => {
        $(
            pub use $module::{$variant $($(, $also)+)?};

            impl From<$variant> for Method {
                fn from(method: $variant) -> Self {
                    Self::$variant(method)
                }
            }
        )+

        /// What a recipe does with the rows.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "name")]
        #[non_exhaustive]
        pub enum Method {
            $(#[doc = concat!("`ryvas ", $name, "`")] #[serde(rename = $name)] $variant($variant),)+
        }

        impl Method {
            /// The name of its command.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)+ }
            }

            fn procedure(&self) -> &dyn Procedure {
                match self { $(Self::$variant(method) => method,)+ }
            }

            /// Runs the method, and fills in the parameters that it derives.
            pub(crate) fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
                match self { $(Self::$variant(method) => method.run(job, outcome),)+ }
            }
        }
    };
}

methods! {
    "cluster" => cluster::Cluster,
    "kmeans" => kmeans::KMeans { Init, Variant },
    "kmedoids" => kmedoids::KMedoids,
    "gmm" => gmm::Gmm,
    "linkage" => linkage::Linkage { Hierarchy },
    "cut" => cut::Cut,
    "rock" => rock::Rock,
    "dbscan" => dbscan::Dbscan,
    "hdbscan" => hdbscan::Hdbscan,
    "valleys" => valleys::Valleys,
    "jarvis-patrick" => jarvis_patrick::JarvisPatrick,
    "snn" => snn::Snn,
    "chameleon" => chameleon::Chameleon,
    "opossum" => opossum::Opossum,
    "leiden" => leiden::Leiden,
    "manifold" => manifold::Manifold { Content },
    "partition" => partition::Partition,
    "knn" => knn::Knn,
    "graph" => graph::Graph { GraphKind },
    "svd" => svd::Svd,
    "fingerprint" => fingerprint::Fingerprint,
    "dedup" => dedup::Dedup,
    "score" => score::Score,
    "silhouette" => silhouette::Silhouette,
}

impl Method {
    /// The parameters that are set, by name.
    pub fn parameters(&self) -> Map<String, Value> {
        let mut parameters = crate::text::fields(self);
        parameters.shift_remove("name");
        parameters
    }

    /// Whether the outcome has labels.
    pub fn makes_clusters(&self) -> bool {
        self.traits().clusters
    }

    /// Whether the outcome can have a tree.
    pub fn makes_tree(&self) -> bool {
        self.traits().tree
    }

    pub(crate) fn traits(&self) -> Traits {
        self.procedure().traits()
    }

    pub(crate) fn check(&self, metric: Option<Metric>) -> Result<()> {
        self.procedure().check(metric)
    }

    pub(crate) fn label_columns(&self) -> impl Iterator<Item = &str> {
        self.procedure().label_columns().into_iter()
    }
}

/// What the pipeline needs of a method.
trait Procedure {
    fn traits(&self) -> Traits;

    /// Fails if the parameters are wrong whatever the input.
    fn check(&self, metric: Option<Metric>) -> Result<()>;

    /// Puts the results for the job's rows in `outcome`, and fills in the parameters that it derives.
    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()>;

    /// Columns that the method reads as labels, which are therefore not features.
    fn label_columns(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// How the shared options apply to a method.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub(crate) takes: Takes,
    /// Whether it gives labels.
    pub(crate) clusters: bool,
    /// Whether it can give a tree.
    pub(crate) tree: bool,
    /// Whether it defines row weights.
    pub(crate) weights: bool,
    /// Whether it can start from approximate neighbours.
    pub(crate) approximate: bool,
    /// Whether the metric bears on its result.
    pub(crate) needs_metric: bool,
    /// The metric that its parameters imply.
    pub(crate) metric: Option<Metric>,
    /// Its default metric for plain numbers.
    pub(crate) numeric_metric: Metric,
    pub(crate) advice: Option<Advice>,
}

impl Traits {
    /// A method that clusters under any metric.
    const CLUSTERER: Self = Self {
        takes: Takes::Distances,
        clusters: true,
        tree: false,
        weights: false,
        approximate: false,
        needs_metric: true,
        metric: None,
        numeric_metric: Metric::Euclidean,
        advice: None,
    };

    /// A method that gives something other than clusters.
    const TOOL: Self = Self { clusters: false, ..Self::CLUSTERER };
}

/// The form in which a method wants its input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    Distances,
    /// Distances, by default between sets of items or of attribute-value pairs.
    Categories,
    /// Rows that can be averaged.
    Numbers,
    /// Sets, for which text is cut into shingles.
    Sets,
    Graph,
}

impl Takes {
    pub(crate) fn is_distances(self) -> bool {
        matches!(self, Self::Distances | Self::Categories)
    }
}

/// Which parameter to move, when a result is degenerate.
#[derive(Clone, Copy)]
pub(crate) struct Advice {
    /// When every row is noise.
    pub(crate) for_more_rows: &'static str,
    /// When there is one cluster.
    pub(crate) for_more_clusters: &'static str,
}

/// Applies a builder's `with` if there is a value for it.
fn set<P, T>(parameters: P, value: Option<T>, with: impl FnOnce(P, T) -> Result<P>) -> Result<P> {
    match value {
        Some(value) => with(parameters, value),
        None => Ok(parameters),
    }
}
