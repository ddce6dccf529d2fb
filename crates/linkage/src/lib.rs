//! Exact hierarchical clustering in linear memory, and ROCK.
//!
//! [`linkage`] agglomerates rows or a matrix under any [`Linkage`], and [`graph_linkage`] a sparse graph.
//! [`divisive_mst`] and [`bisecting()`] build a tree from the top. Each gives a [`Dendrogram`] to cut as often as
//! you like. [`rock()`] clusters categories and baskets. New rows go to the cluster of the nearest fitted row,
//! through [`Anchors::unbounded`].
//!
//! ```
//! use ryvas_linkage::{Control, Dense, Linkage, Metric, linkage, space};
//!
//! let rows = Dense::new(&[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 9.0, 9.0, 9.0, 8.0], 2)?;
//! let space = space(rows, Metric::Euclidean)?;
//! let tree = linkage(&*space, Linkage::Ward, None, &Control::default())?;
//! assert_eq!(tree.cut(2)?.as_slice(), [0, 0, 0, 1, 1]);
//! # Ok::<(), ryvas_linkage::Error>(())
//! ```

mod agglomerate;
mod bisecting;
mod centers;
mod chain;
mod diagnostics;
mod divisive;
mod edges;
mod farthest;
mod history;
mod matrix;
mod members;
mod nearby;
mod outer_join;

mod rock;
mod rounds;
mod rule;
mod screened;

pub use agglomerate::linkage;
pub use bisecting::{Bisecting, bisecting, bisecting_top};
pub use diagnostics::{cophenetic_correlation, merge_distance};
pub use divisive::divisive_mst;
pub use edges::graph_linkage;
pub use rock::{Rock, RockClusters, rock};
pub use rule::Linkage;
pub use ryvas_core::{Control, Dendrogram, Dense, Error, Graph, Labels, Merge, Result, Rows};
pub use ryvas_graph::{Anchors, Proximity, Search};
pub use ryvas_metrics::{Metric, Space, space};
