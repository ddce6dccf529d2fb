//! The commands. To add one for a method, declare its options in `methods`, and name it here twice.

mod methods;
mod parse;
mod shared;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

pub(crate) use self::methods::{Cut, Fingerprint, MethodArguments};
pub(crate) use self::parse::by_name;
pub(crate) use self::shared::{ClusterFiles, Files, MainFiles, Running, Shared};
use crate::failure::Result;
use crate::job::Job;
use crate::outputs::Paths;
use crate::session::Session;
use crate::tools;

/// Fast, exact clustering of tables, map points, embeddings, documents and graphs
#[derive(Parser)]
#[command(name = "ryvas", bin_name = "ryvas", version, max_term_width = 120)]
#[command(mut_subcommands = |command: clap::Command| command.allow_negative_numbers(true).args_override_self(true))]
#[command(
    after_help = "Start with `ryvas cluster FILE`. `ryvas COMMAND --help` gives a command's options and an example."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) running: Running,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Choose the preparation, metric, method and number of clusters from the data
    #[command(after_help = "Examples:
  ryvas cluster customers.csv -o segments.csv --report segments.html
  ryvas cluster embeddings.npy -k 20 -o labels.npy")]
    Cluster(Clustering<methods::Cluster>),
    /// k-means: round clusters of numeric rows or text
    #[command(after_help = "Examples:
  ryvas kmeans wine.csv -k 3 --scale standard --centers centers.csv
  ryvas kmeans news.csv --text body -k 2..20 --choose silhouette")]
    Kmeans(Clustering<methods::KMeans>),
    /// k-medoids: clusters around typical rows, under any metric
    #[command(after_help = "Example:\n  ryvas kmedoids customers.csv -k 4 --profile segments.csv")]
    Kmedoids(Clustering<methods::KMedoids>),
    /// Gaussian mixture: overlapping, elliptic clusters, with each row's probability
    #[command(after_help = "Example:\n  ryvas gmm iris.csv --ignore species -k 3 --covariance full")]
    Gmm(Clustering<methods::Gmm>),
    /// Build a hierarchy and cut it
    #[command(after_help = "Example:\n  ryvas linkage cells.npy --method ward -k 10 --tree tree.json")]
    Linkage(Clustering<methods::Linkage>),
    /// Cut a saved tree again
    #[command(after_help = "Examples:
  ryvas cut tree.json -k 5
  ryvas cut tree.json --choose silhouette --data cells.npy")]
    Cut(tools::Cut),
    /// ROCK: clusters of categories or baskets, by common neighbours
    #[command(after_help = "Example:\n  ryvas rock mushrooms.csv --ignore class --theta 0.8 -k 20")]
    Rock(Clustering<methods::Rock>),
    /// DBSCAN: dense regions of any shape, and noise
    #[command(after_help = "Example:
  ryvas dbscan stops.csv --columns latitude,longitude --metric haversine --eps 500m --min-points 5")]
    Dbscan(Clustering<methods::Dbscan>),
    /// HDBSCAN: clusters of differing density, and noise
    #[command(after_help = "Example:\n  ryvas hdbscan points.csv --min-size 25 -o clustered.csv")]
    Hdbscan(Clustering<methods::Hdbscan>),
    /// Clusters of any shape in a few dimensions, parted by valleys in the density
    #[command(after_help = "Example:\n  ryvas valleys points.csv -o clustered.csv")]
    Valleys(Clustering<methods::Valleys>),
    /// Clusters in many dimensions, found in a layout of the neighbour graph
    #[command(
        after_help = "Example:\n  ryvas manifold vectors.npy --metric cosine --content embeddings -o labels.npy"
    )]
    Manifold(Clustering<methods::Manifold>),
    /// Jarvis-Patrick: rows linked by the neighbours that they share
    #[command(after_help = "Example:\n  ryvas jarvis-patrick molecules.fps --neighbors 14 --min-shared 8")]
    JarvisPatrick(Clustering<methods::JarvisPatrick>),
    /// Shared-nearest-neighbour density clustering, for many dimensions
    #[command(
        after_help = "Example:\n  ryvas snn series.csv --ignore lat,lon --metric correlation --neighbors 20"
    )]
    Snn(Clustering<methods::Snn>),
    /// Chameleon: clusters of any shape and density, merged from small parts
    #[command(after_help = "Example:\n  ryvas chameleon points.csv -k 9 --plot points.png")]
    Chameleon(Clustering<methods::Chameleon>),
    /// OPOSSUM: clusters of equal size or value, for baskets and documents
    #[command(after_help = "Example:\n  ryvas opossum counts.mtx -k 30 --scale tfidf --metric cosine")]
    Opossum(Clustering<methods::Opossum>),
    /// Leiden: communities of a graph, or of the neighbour graph of rows
    #[command(after_help = "Examples:
  ryvas leiden friends.edges
  ryvas leiden cells.npy --neighbors 20 --resolution 0.5")]
    Leiden(Clustering<methods::Leiden>),
    /// Divide a graph into balanced parts with a small cut
    #[command(after_help = "Example:\n  ryvas partition mesh.graph -k 16 -o mesh.part")]
    Partition(Clustering<methods::Partition>),
    /// Find each row's nearest neighbours
    #[command(
        after_help = "Example:\n  ryvas knn embeddings.npy --metric cosine --neighbors 10 -o neighbors.npy"
    )]
    Knn(Tool<methods::Knn>),
    /// Build a proximity graph, which the graph methods take as input
    #[command(
        after_help = "Example:\n  ryvas graph cells.npy --kind snn --weighting jaccard --neighbors 20 -o cells.mtx"
    )]
    Graph(Tool<methods::Graph>),
    /// Reduce rows to fewer dimensions by truncated SVD or PCA
    #[command(after_help = "Example:\n  ryvas svd counts.npz --scale tfidf --rank 100 -o reduced.npy")]
    Svd(Tool<methods::Svd>),
    /// Make MinHash fingerprints of text, baskets or sparse rows
    #[command(
        after_help = "Example:\n  ryvas fingerprint documents.txt --hashes 64 --shingle 3 -o hashes.npy"
    )]
    Fingerprint(Tool<methods::Fingerprint>),
    /// Find near-duplicate texts, sets or embeddings
    #[command(
        after_help = "Example:\n  ryvas dedup corpus.jsonl --text body --threshold 0.8 --keep unique.jsonl"
    )]
    Dedup(Tool<methods::Dedup>),
    /// Build an on-disk MinHash index for `similar`
    #[command(after_help = "Example:\n  ryvas index documents.txt --shingle 3 -o documents.index")]
    Index(tools::Index),
    /// Find the rows of an index that are similar to a query
    #[command(after_help = "Examples:
  ryvas similar documents.index --row 17 --threshold 0.5
  ryvas similar documents.index --query new.txt")]
    Similar(tools::Similar),
    /// Score a clustering against reference classes, or by its data
    #[command(after_help = "Examples:
  ryvas score clustered.csv --truth species
  ryvas score labels.npy --truth classes.txt --data cells.npy")]
    Score(tools::Score),
    /// Measure how well each row lies in its cluster
    #[command(after_help = "Example:\n  ryvas silhouette cells.npy --labels labels.npy -o silhouette.npy")]
    Silhouette(Tool<methods::Silhouette>),
    /// Label new rows with a saved model
    #[command(after_help = "Example:
  ryvas kmeans old.csv -k 5 --save segments.model
  ryvas assign new.csv --model segments.model -o labelled.csv")]
    Assign(tools::Assign),
    /// Repeat a saved recipe on any input
    #[command(after_help = "Example:
  ryvas hdbscan may.csv --scale standard --save-recipe job.toml
  ryvas run job.toml june.csv -o june-clusters.csv")]
    Run(tools::Run),
    /// Describe an input: column types, missing cells, duplicates and parameters to try
    #[command(after_help = "Example:\n  ryvas inspect customers.csv")]
    Inspect(tools::Inspect),
}

impl Command {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let job = match self {
            Self::Cluster(command) => command.job(),
            Self::Kmeans(command) => command.job(),
            Self::Kmedoids(command) => command.job(),
            Self::Gmm(command) => command.job(),
            Self::Linkage(command) => command.job(),
            Self::Rock(command) => command.job(),
            Self::Dbscan(command) => command.job(),
            Self::Hdbscan(command) => command.job(),
            Self::Valleys(command) => command.job(),
            Self::Manifold(command) => command.job(),
            Self::JarvisPatrick(command) => command.job(),
            Self::Snn(command) => command.job(),
            Self::Chameleon(command) => command.job(),
            Self::Opossum(command) => command.job(),
            Self::Leiden(command) => command.job(),
            Self::Partition(command) => command.job(),
            Self::Knn(command) => command.job(),
            Self::Graph(command) => command.job(),
            Self::Svd(command) => command.job(),
            Self::Fingerprint(command) => command.job(),
            Self::Dedup(command) => command.job(),
            Self::Silhouette(command) => command.job(),
            Self::Run(command) => command.job()?,
            Self::Cut(command) => return command.run(session),
            Self::Index(command) => return command.run(session),
            Self::Similar(command) => return command.run(session),
            Self::Score(command) => return command.run(session),
            Self::Assign(command) => return command.run(session),
            Self::Inspect(command) => return command.run(session),
        };
        job.run(session)
    }
}

/// A command that runs a method on one input.
#[derive(Args)]
pub(crate) struct Tool<M: MethodArguments> {
    /// A table, matrix, graph or text; a folder; or - for standard input
    input: PathBuf,
    #[command(flatten)]
    method: M,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    main: MainFiles,
    /// The job with nothing left open, for `ryvas run`
    #[arg(long, value_name = "FILE.toml", help_heading = "Outputs")]
    save_recipe: Option<PathBuf>,
}

impl<M: MethodArguments> Tool<M> {
    fn job(self) -> Job {
        let mut paths = Paths { main: self.main, recipe: self.save_recipe, ..Paths::default() };
        let recipe = self.shared.recipe(self.method.method(&mut paths));
        Job::new(recipe, self.input, paths)
    }
}

/// A command that makes clusters.
#[derive(Args)]
pub(crate) struct Clustering<M: MethodArguments> {
    /// Give each noise row the nearest cluster
    #[arg(long, display_order = 100)]
    attach_noise: bool,
    #[command(flatten)]
    tool: Tool<M>,
    #[command(flatten)]
    files: ClusterFiles,
}

impl<M: MethodArguments> Clustering<M> {
    fn job(self) -> Job {
        let mut job = self.tool.job();
        (job.recipe.attach_noise, job.paths.clusters) = (self.attach_noise, self.files);
        job
    }
}
