//! Fast, exact clustering of tables, map points, embeddings, documents and graphs.
//!
//! A [`Recipe`] holds a preparation, a metric and one of the [`methods`]. It runs on an [`Input`] to an
//! [`Outcome`], and on request to a [`Model`] that labels new rows. The command line is a thin layer over it.
//!
//! ```
//! use ryvas::methods::Dbscan;
//! use ryvas::{Control, Dense, Extras, Input, Recipe};
//!
//! let control = Control::default();
//! let input = Input::from(Dense::new(&[0.0, 0.1, 0.2, 5.0, 5.1, 9.0], 1)?);
//! let recipe = Recipe::new(Dbscan { eps: Some(0.5.into()), min_points: Some(2) });
//! let outcome = recipe.prepare(&input, &control)?.run(Extras { model: true, ..Extras::default() }, &control)?;
//! assert_eq!(outcome.labels.unwrap().as_slice(), [0, 0, 0, 1, 1, -1]);
//! assert_eq!(recipe.command("rows.csv"), "ryvas dbscan rows.csv --eps 0.5 --min-points 2");
//!
//! let new_rows = Input::from(Dense::new(&[5.2, 70.0], 1)?);
//! assert_eq!(outcome.model.unwrap().predict(&new_rows, false, &control)?.labels, [1, -1]);
//! # Ok::<(), ryvas::Error>(())
//! ```
//!
//! Each algorithm is also a plain function in its own crate, re-exported here as a module. The default
//! features `parquet` and `workbook` add those file formats.

mod auto;
mod input;
mod inspect;
mod job;
pub mod methods;
mod model;
mod outcome;
mod prepare;
mod profile;
mod recipe;
mod report;
mod run;
mod similar;
mod terms;
mod text;

pub use input::Input;
pub use inspect::{ColumnFacts, Inspection, inspect};
pub use methods::Method;
pub use model::{Assignment, Model};
pub use outcome::{Array, Curve, Extras, Group, NO_ROW, NamedConfusion, Outcome, Summary, Values};
pub use prepare::{Carried, Prepared};
pub use recipe::{
    Clusters, ColumnType, ColumnWeight, Condition, Distance, Edges, Missing, Preparation, Reading, Recipe,
};
pub use report::PlotKind;
pub use ryvas_centroid as centroid;
pub use ryvas_core::{
    Bits, Buffer, Column, Control, DEFAULT_SEED, Dendrogram, Dense, Edge, Error, Graph, Labels, Meaning,
    Merge, Mixed, NOISE, Pairwise, Progress, Real, Result, Rows, Sparse, require,
};
pub use ryvas_density::{self as density, Role};
pub use ryvas_embed as embed;
pub use ryvas_eval as eval;
pub use ryvas_graph as graph;
pub use ryvas_io as io;
pub use ryvas_linalg::{self as linalg, Scale};
pub use ryvas_linkage as linkage;
pub use ryvas_metrics::{self as metrics, Metric};
pub use ryvas_minhash as minhash;
pub use ryvas_partition as partition;
pub use ryvas_plot as plot;
pub use similar::{Similar, SimilarityIndex};
pub use text::aligned;
