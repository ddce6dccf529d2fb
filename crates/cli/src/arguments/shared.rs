//! The options that commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::BoolishValueParser;
use ryvas::io::{DateOrder, DecimalMark, Delimiter, Format, ReadAs};
use ryvas::{
    ColumnType, ColumnWeight, Condition, Edges, Method, Metric, Missing, Preparation, Reading, Recipe, Scale,
};

use super::parse::{by_name, size};

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct Running {
    /// Threads to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), global = true, display_order = 200)]
    pub(crate) threads: Option<u16>,
    /// Refuse work that needs more, such as 4G [default: 80% of the machine or container]
    #[arg(long, value_name = "SIZE", value_parser = size, global = true, display_order = 200)]
    pub(crate) max_memory: Option<u64>,
    /// Show no summary and no progress
    #[arg(short, long, global = true, display_order = 200)]
    pub(crate) quiet: bool,
}

/// Everything in a recipe but its method.
#[derive(Args)]
pub(crate) struct Shared {
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    distances: Distances,
    #[command(flatten)]
    reading: Files,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = ryvas::DEFAULT_SEED, help_heading = "Running")]
    seed: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Rows and columns")]
struct Columns {
    /// The features, by name or number from 1; other columns are carried to the output
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// Columns that are not features
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The column of row names
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The column of row weights, which count as copies
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// The column of boundaries that clusters may not cross
    #[arg(long, value_name = "COLUMN")]
    within: Option<String>,
    /// The column of text
    #[arg(long, value_name = "COLUMN")]
    text: Option<String>,
    /// Use only rows where COLUMN=VALUE or COLUMN!=VALUE; the others stay in the output
    #[arg(long = "where", value_name = "TEST")]
    conditions: Vec<Condition>,
    /// Override inferred types, as in zip=category,tier=ordinal:low/middle/high
    #[arg(long, value_name = "COLUMN=TYPE", value_delimiter = ',')]
    types: Vec<ColumnType>,
    /// Leave out rows with missing cells, or fill in the column's mean
    #[arg(long, value_name = "WAY", value_parser = by_name::<Missing>())]
    missing: Option<Missing>,
}

#[derive(Args)]
#[command(next_help_heading = "Distances")]
struct Distances {
    /// euclidean, squared-euclidean, manhattan, chebyshev, minkowski:P, cosine, correlation, extended-jaccard,
    /// haversine, jaccard, hamming, matching or gower [default: by the columns' types]
    #[arg(long, value_name = "NAME")]
    metric: Option<Metric>,
    /// Replace each distance d with d / (d + T)
    #[arg(long, value_name = "T")]
    bound: Option<f64>,
    /// Scale the rows first [default: tfidf for text, otherwise none]
    #[arg(long, value_name = "WAY", value_parser = by_name::<Scale>())]
    scale: Option<Scale>,
    /// Weigh the columns after scaling, as in income=2,age=0.5
    #[arg(long, value_name = "COLUMN=W", value_delimiter = ',')]
    column_weights: Vec<ColumnWeight>,
    /// Project the rows onto this many singular vectors first
    #[arg(long, value_name = "RANK")]
    reduce: Option<usize>,
    /// Use approximate neighbours; the summary gives their recall
    #[arg(long)]
    approximate: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Files {
    /// The input's format [default: by its name and contents]
    #[arg(long, value_name = "NAME", value_parser = by_name::<Format>())]
    format: Option<Format>,
    /// What the numbers stand for
    #[arg(long = "as", value_name = "WHAT", value_parser = by_name::<ReadAs>())]
    read_as: Option<ReadAs>,
    /// What a graph's weights are
    #[arg(long, value_name = "WHAT", value_parser = by_name::<Edges>())]
    edges: Option<Edges>,
    /// The edges of an edge list run one way only
    #[arg(long)]
    directed: bool,
    /// A table of names or text to carry beside bare vectors
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// What separates cells: comma, semicolon, tab, pipe, colon, space or aligned
    #[arg(long, value_name = "MARK")]
    delimiter: Option<Delimiter>,
    /// The text encoding, such as latin1 or utf-16
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// A workbook's sheet, by name or number from 1
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = by_name::<DecimalMark>())]
    decimal: Option<DecimalMark>,
    /// How to read a date such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = by_name::<DateOrder>())]
    dates: Option<DateOrder>,
}

impl Shared {
    pub(crate) fn recipe(self, method: impl Into<Method>) -> Recipe {
        let Columns { columns, ignore, id, weights, within, text, conditions, types, missing } = self.columns;
        let Distances { metric, bound, scale, column_weights, reduce, approximate } = self.distances;
        let preparation = Preparation {
            columns,
            ignore,
            id,
            weights,
            within,
            text,
            conditions,
            types,
            missing,
            scale,
            column_weights,
            reduce,
        };
        let reading = self.reading.over(Reading::default());
        Recipe { metric, bound, approximate, seed: self.seed, preparation, reading, ..Recipe::new(method) }
    }
}

impl Files {
    /// The options that were given, and for the others those of `saved`.
    pub(crate) fn over(self, saved: Reading) -> Reading {
        Reading {
            format: self.format.or(saved.format),
            read_as: self.read_as.or(saved.read_as),
            edges: self.edges.or(saved.edges),
            directed: self.directed || saved.directed,
            rows: self.rows.or(saved.rows),
            header: self.header.or(saved.header),
            delimiter: self.delimiter.or(saved.delimiter),
            encoding: self.encoding.or(saved.encoding),
            sheet: self.sheet.or(saved.sheet),
            decimal: self.decimal.or(saved.decimal),
            dates: self.dates.or(saved.dates),
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Outputs")]
pub(crate) struct MainFiles {
    /// The result, in the format of its extension [default: CSV to a pipe, the first rows to a terminal]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// The summary as JSON
    #[arg(long, value_name = "FILE.json")]
    pub(crate) summary: Option<PathBuf>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Outputs")]
pub(crate) struct ClusterFiles {
    /// A picture of the clusters
    #[arg(long, value_name = "FILE.svg|png")]
    pub(crate) plot: Option<PathBuf>,
    /// What --plot shows [default: the dendrogram from linkage and cut, else the scatter plot]
    #[arg(long, value_name = "KIND", value_parser = by_name::<ryvas::PlotKind>(), requires = "plot")]
    pub(crate) plot_kind: Option<ryvas::PlotKind>,
    /// A page that explains the clusters
    #[arg(long, value_name = "FILE.html")]
    pub(crate) report: Option<PathBuf>,
    /// A table with a row for each cluster: size, means, commonest categories or terms
    #[arg(long, value_name = "FILE")]
    pub(crate) profile: Option<PathBuf>,
    /// A model with which `ryvas assign` labels new rows
    #[arg(long, value_name = "MODEL")]
    pub(crate) save: Option<PathBuf>,
}
