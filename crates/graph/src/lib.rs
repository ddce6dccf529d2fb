//! Exact neighbour search, proximity graphs and spanning trees, in any [`Space`].
//!
//! ```
//! use ryvas_graph::{Control, Dense, Metric, Symmetry, components, knn, space};
//!
//! let space = space(Dense::new(&[0.0, 1.0, 3.0, 20.0, 21.0, 23.0], 1)?, Metric::Euclidean)?;
//! let neighbors = knn(&*space, 2, &Control::default())?;
//! assert_eq!(neighbors.of(2), [1, 0]);
//! assert_eq!(neighbors.distances_of(2), [2.0, 3.0]);
//!
//! let graph = neighbors.to_graph(Symmetry::Mutual)?;
//! assert_eq!(components(&graph).as_slice(), [0, 0, 0, 1, 1, 1]);
//! # Ok::<(), ryvas_graph::Error>(())
//! ```

mod anchors;
pub mod approximate;
mod attach;
mod boruvka;
mod box_tree;
mod components;
mod distinct;
mod index;
mod interop;
pub mod merging;
mod neighborhoods;
mod neighbors;
mod point_index;
mod proximity;
mod search;
mod shared;
mod shared_slots;
mod spanning;

pub use anchors::Anchors;
pub use attach::attach_noise;
pub use box_tree::BoxTree;
pub use components::components;
pub use distinct::Distinct;
pub use interop::{from_petgraph, to_petgraph};
pub use neighborhoods::{Listed, Neighborhoods};
pub use neighbors::{Neighbors, Symmetry};
pub use point_index::PointIndex;
pub use proximity::Proximity;
pub use ryvas_core::{
    Control, Dendrogram, Dense, Edge, Error, Graph, Labels, Meaning, Result, Rows, Sparse, check_weights,
};
pub use ryvas_metrics::{Metric, Space, space};
pub use search::{Finder, Search, Strategy, knn};
pub use shared::Weighting;
pub use spanning::{SpanningTree, reachability_tree, spanning_tree};
