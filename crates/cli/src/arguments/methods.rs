//! Each method's own options, which have the names of its fields in a recipe.

use std::path::PathBuf;

use clap::Args;
use ryvas::centroid::{Covariance, Order};
use ryvas::density::Select;
use ryvas::graph::Weighting;
use ryvas::methods::{self, Choose, GraphKind, Hierarchy, Init, Variant};
use ryvas::partition::{Balance, Effort, Objective, Score};
use ryvas::{Clusters, Distance, Method};

use super::parse::by_name;
use crate::outputs::Paths;

/// A command's own options.
pub(crate) trait MethodArguments: Args {
    /// Gives the method, and notes the files that it alone writes.
    fn method(self, paths: &mut Paths) -> Method;
}

/// Declares a method's options: its fields in a recipe, and after `writes` the files that it alone writes.
macro_rules! arguments {
    ($name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* } $(writes { $($(#[$what:meta])* $file:ident,)+ })?) => {
        #[derive(Args)]
        pub(crate) struct $name {
            $($(#[$about])* $field: $type,)*
            $($($(#[$what])* #[arg(long, value_name = "FILE")] $file: Option<PathBuf>,)+)?
        }

        impl MethodArguments for $name {
            fn method(self, _paths: &mut Paths) -> Method {
                $($(_paths.own.$file = self.$file;)+)?
                methods::$name { $($field: self.$field,)* }.into()
            }
        }
    };
}

fn init(text: &str) -> Result<Init, serde_json::Error> {
    serde_json::from_value(text.into())
}

arguments! {
    Cluster {
        /// The number of clusters [default: chosen too]
        #[arg(short, value_name = "N")]
        k: Option<usize>,
    }
}

arguments! {
    KMeans {
        /// The number of clusters, or a range such as 2..20
        #[arg(short, value_name = "N")]
        k: Option<Clusters>,
        /// How to choose from a range: elbow, mdl or silhouette [default: elbow]
        #[arg(long, value_name = "WAY", value_parser = by_name::<Choose>(), hide_possible_values = true)]
        choose: Option<Choose>,
        /// How centres and rows move [default: auto]
        #[arg(long, value_name = "NAME", value_parser = by_name::<Variant>())]
        variant: Option<Variant>,
        /// The first centres; from a file, only Lloyd's rounds follow [default: kmeans++]
        #[arg(long, value_name = "kmeans++|random|FILE", value_parser = init)]
        init: Option<Init>,
        /// Keep the best of this many starts [default: by the input's size]
        #[arg(long, value_name = "N")]
        restarts: Option<usize>,
        /// The most passes over the rows in one descent [default: 300]
        #[arg(long, value_name = "N")]
        max_rounds: Option<usize>,
        /// The order in which the online and Hartigan variants visit rows
        #[arg(long, value_name = "ORDER", value_parser = by_name::<Order>())]
        order: Option<Order>,
        /// Stop once the centres' squared moves are this share of the columns' variance
        #[arg(long, value_name = "T")]
        tolerance: Option<f64>,
        /// The rows in a mini-batch
        #[arg(long, value_name = "N")]
        batch_size: Option<usize>,
        /// Stop after this many mini-batches without progress
        #[arg(long, value_name = "N")]
        patience: Option<usize>,
        /// Do not go on by moving the least useful centres
        #[arg(long)]
        no_search: bool,
    }
    writes {
        /// Write the centres, in the input's columns and units
        centers,
    }
}

arguments! {
    KMedoids {
        /// The number of clusters, or a range such as 2..20
        #[arg(short, value_name = "N")]
        k: Clusters,
        /// How to choose from a range: elbow, mdl or silhouette [default: silhouette]
        #[arg(long, value_name = "WAY", value_parser = by_name::<Choose>(), hide_possible_values = true)]
        choose: Option<Choose>,
        /// Minimise the sum of squared distances
        #[arg(long)]
        squared: bool,
        /// Find the medoids among this many rows
        #[arg(long, value_name = "N")]
        sample: Option<usize>,
        /// Keep the best of this many starts
        #[arg(long, value_name = "N")]
        restarts: Option<usize>,
    }
}

arguments! {
    Gmm {
        /// The number of components
        #[arg(short, value_name = "N")]
        k: usize,
        /// The shapes that they may take [default: full]
        #[arg(long, value_name = "SHAPE", value_parser = by_name::<Covariance>())]
        covariance: Option<Covariance>,
        /// Keep the likeliest of this many starts [default: 1]
        #[arg(long, value_name = "N")]
        restarts: Option<usize>,
        /// The most rounds [default: 100]
        #[arg(long, value_name = "N")]
        max_rounds: Option<usize>,
        /// Stop once a round raises a row's mean log density by no more than this
        #[arg(long, value_name = "T")]
        tolerance: Option<f64>,
        /// The share of each column's variance that every component gets on top of its own
        #[arg(long, value_name = "SHARE")]
        ridge: Option<f64>,
        /// Fit this many random rows, then label all
        #[arg(long, value_name = "N")]
        sample: Option<usize>,
    }
}

arguments! {
    Linkage {
        /// How the tree is built [default: ward for Euclidean rows, otherwise average]
        #[arg(long, value_name = "NAME", value_parser = by_name::<Hierarchy>())]
        method: Option<Hierarchy>,
        /// Cut into this many clusters; with --choose, a range such as 2..20
        #[arg(short, value_name = "N")]
        k: Option<Clusters>,
        /// Cut at this height
        #[arg(long, value_name = "H")]
        height: Option<Distance>,
        /// Choose the number of clusters [default: by the method and the number of rows]
        #[arg(long, value_name = "WAY", value_parser = by_name::<Choose>())]
        choose: Option<Choose>,
        /// Measure the cophenetic correlation, which takes all pairs of rows
        #[arg(long)]
        cophenetic: bool,
    }
    writes {
        /// Write the tree as a SciPy matrix (.npy, .csv), Newick (.nwk) or .json
        tree,
    }
}

arguments! {
    Cut {
        /// Cut into this many clusters; with --choose, a range such as 2..20
        #[arg(short, value_name = "N")]
        k: Option<Clusters>,
        /// Cut at this height
        #[arg(long, value_name = "H")]
        height: Option<Distance>,
        /// Choose the number of clusters; all but gap need --data [default: gap]
        #[arg(long, value_name = "WAY", value_parser = by_name::<Choose>())]
        choose: Option<Choose>,
        /// Make a cluster of each of these nodes, numbered as in SciPy
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        nodes: Option<Vec<u32>>,
    }
    writes {
        /// Write the tree again, in another format
        tree,
    }
}

arguments! {
    Rock {
        /// The least Jaccard similarity of neighbours
        #[arg(long, value_name = "T", default_value_t = methods::Rock::default().theta)]
        theta: f64,
        /// Stop at this many clusters [default: when no links remain]
        #[arg(short, value_name = "N")]
        k: Option<usize>,
        /// Smaller clusters become noise
        #[arg(long, value_name = "N")]
        min_size: Option<usize>,
        /// Cluster this many rows, then place the others
        #[arg(long, value_name = "N")]
        sample: Option<usize>,
        /// Count a row among its own neighbours
        #[arg(long)]
        count_self: bool,
    }
}

arguments! {
    Dbscan {
        /// The radius, such as 0.5, or 50m or 2km for places [default: the knee of the k-distance curve]
        #[arg(long, value_name = "D")]
        eps: Option<Distance>,
        /// The rows that a core row has within --eps, itself included [default: by the number of rows]
        #[arg(long, value_name = "N")]
        min_points: Option<usize>,
    }
}

arguments! {
    Hdbscan {
        /// The least size of a cluster [default: by the number of rows]
        #[arg(long, value_name = "N")]
        min_size: Option<usize>,
        /// The rows, itself included, whose distance measures a row's density [default: a given --min-size]
        #[arg(long, value_name = "N")]
        min_points: Option<usize>,
        /// Report the clusters that last longest, or those that do not split
        #[arg(long, value_name = "WAY", value_parser = by_name::<Select>(), default_value = "mass")]
        select: Select,
        /// Keep together the clusters that would part below this distance
        #[arg(long, value_name = "DISTANCE")]
        eps: Option<Distance>,
        /// Pass over clusters of more rows than this, when selecting by mass
        #[arg(long, value_name = "N")]
        max_size: Option<usize>,
        /// Let the whole input be one cluster
        #[arg(long)]
        allow_single: bool,
    }
    writes {
        /// Write the single-linkage tree of mutual reachability
        tree,
    }
}

arguments! {
    Valleys {
        /// The number of clusters [default: as many as stand out from chance]
        #[arg(short, value_name = "N")]
        k: Option<usize>,
        /// Cluster this many rows, then place the others
        #[arg(long, value_name = "N")]
        sample: Option<usize>,
    }
}

arguments! {
    Manifold {
        /// The number of clusters [default: the one that scores best]
        #[arg(short, value_name = "N")]
        k: Option<usize>,
        /// The neighbours of each row in the graph that is laid out [default: 20]
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
        /// What the rows hold, by which the borders are redrawn at the end
        #[arg(long, value_name = "KIND", value_parser = by_name::<ryvas::methods::Content>())]
        content: Option<ryvas::methods::Content>,
        /// Cluster this many rows, then place the others
        #[arg(long, value_name = "N")]
        sample: Option<usize>,
    }
}

arguments! {
    JarvisPatrick {
        /// The length of each row's list of neighbours [default: derived]
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
        /// The neighbours that linked rows share, plus 1 [default: derived]
        #[arg(long, value_name = "N")]
        min_shared: Option<usize>,
        /// Smaller clusters become noise [default: 2]
        #[arg(long, value_name = "N")]
        min_size: Option<usize>,
    }
}

arguments! {
    Snn {
        /// The length of each row's list of neighbours [default: derived]
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
        /// The neighbours that linked rows share, plus 1 [default: derived]
        #[arg(long, value_name = "N")]
        min_shared: Option<usize>,
        /// The links that a core row has, plus 1 [default: derived]
        #[arg(long, value_name = "N")]
        min_points: Option<usize>,
    }
}

arguments! {
    Chameleon {
        /// The number of clusters [default: found]
        #[arg(short, value_name = "N")]
        k: Option<usize>,
        /// The neighbours of each row [default: derived]
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
        /// The most rows in a part [default: derived]
        #[arg(long, value_name = "N")]
        part_size: Option<usize>,
        /// The power of closeness in the score
        #[arg(long, value_name = "A")]
        alpha: Option<f64>,
        /// How a pair of clusters is scored
        #[arg(long, value_name = "NAME", value_parser = by_name::<Score>())]
        score: Option<Score>,
        /// Merge in rounds the pairs of at least this relative interconnectivity
        #[arg(long, value_name = "RI")]
        min_interconnectivity: Option<f64>,
        /// Merge in rounds the pairs of at least this relative closeness
        #[arg(long, value_name = "RC")]
        min_closeness: Option<f64>,
    }
    writes {
        /// Write the tree over the parts, and add the column `part` to the result
        tree,
    }
}

arguments! {
    Opossum {
        /// The number of clusters
        #[arg(short, value_name = "N")]
        k: usize,
        /// What the clusters have equal amounts of
        #[arg(long, value_name = "WHAT", value_parser = by_name::<Balance>(), default_value = "rows")]
        balance: Balance,
        /// The edges that each row keeps [default: derived]
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
        /// The fraction by which a cluster may exceed an even share [default: 0.05]
        #[arg(long, value_name = "F")]
        imbalance: Option<f64>,
        /// Spend more time for a smaller cut [default: fast]
        #[arg(long, value_name = "LEVEL", value_parser = by_name::<Effort>())]
        effort: Option<Effort>,
    }
}

arguments! {
    Leiden {
        /// Greater values give more and smaller communities [default: 1 for modularity]
        #[arg(long, value_name = "R")]
        resolution: Option<f64>,
        /// What to maximise [default: modularity]
        #[arg(long, value_name = "NAME", value_parser = by_name::<Objective>())]
        objective: Option<Objective>,
        /// The neighbours of each row, where the input is rows
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
        /// Weigh the graph that is built from rows by shared neighbours
        #[arg(long, value_name = "WAY", value_parser = by_name::<Weighting>())]
        weighting: Option<Weighting>,
        /// Passes over the graph
        #[arg(long, value_name = "N")]
        iterations: Option<usize>,
    }
}

arguments! {
    Partition {
        /// The number of parts
        #[arg(short, value_name = "N")]
        k: usize,
        /// The fraction by which a part may exceed an even share [default: 0.03]
        #[arg(long, value_name = "F")]
        imbalance: Option<f64>,
        /// Spend more time for a smaller cut [default: fast]
        #[arg(long, value_name = "LEVEL", value_parser = by_name::<Effort>())]
        effort: Option<Effort>,
    }
}

arguments! {
    Knn {
        /// The neighbours of each row [default: 15]
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
    }
}

arguments! {
    Graph {
        /// Which pairs become edges [default: knn]
        #[arg(long, value_name = "KIND", value_parser = by_name::<GraphKind>())]
        kind: Option<GraphKind>,
        /// The neighbours of each row [default: 15]
        #[arg(long, value_name = "N")]
        neighbors: Option<usize>,
        /// The greatest distance in a radius graph, such as 0.5 or 2km
        #[arg(long, value_name = "D", visible_alias = "radius")]
        eps: Option<Distance>,
        /// The least similarity in a threshold graph
        #[arg(long, value_name = "S")]
        threshold: Option<f64>,
        /// How an SNN graph weighs its edges [default: shared]
        #[arg(long, value_name = "WAY", value_parser = by_name::<Weighting>())]
        weighting: Option<Weighting>,
    }
}

arguments! {
    Svd {
        /// The number of singular vectors [default: 50, or as many as there are]
        #[arg(long, value_name = "N")]
        rank: Option<usize>,
        /// Subtract each column's mean first, as PCA does
        #[arg(long)]
        center: bool,
        /// The greatest residual of a component, as a share of its squared singular value [default: 1e-6; 1e-3 for
        /// float32]
        #[arg(long, value_name = "T")]
        tolerance: Option<f64>,
    }
    writes {
        /// Write the singular values
        values,
        /// Write the right singular vectors, one a row
        components,
    }
}

arguments! {
    Fingerprint {
        /// The length of a fingerprint
        #[arg(long, value_name = "N", default_value_t = methods::Fingerprint::default().hashes)]
        hashes: usize,
        /// The words in a shingle of text [default: 5]
        #[arg(long, value_name = "WORDS")]
        shingle: Option<usize>,
    }
}

arguments! {
    Dedup {
        /// The least similarity of duplicates [default: Jaccard 0.8; for dense rows, cosine 0.95]
        #[arg(long, value_name = "S")]
        threshold: Option<f64>,
        /// The words in a shingle of text [default: 5]
        #[arg(long, value_name = "WORDS")]
        shingle: Option<usize>,
        /// The length of the fingerprints that find candidates [default: 128]
        #[arg(long, value_name = "N")]
        hashes: Option<usize>,
    }
    writes {
        /// Write the rows that survive, as they were
        keep,
    }
}

arguments! {
    Silhouette {
        /// The clusters to judge [default: the input's column of clusters]
        #[arg(long, value_name = "FILE_OR_COLUMN")]
        labels: Option<String>,
    }
}
