//! Balanced graph partitioning, and the clustering methods that rest on it: Leiden, OPOSSUM and Chameleon.
//!
//! ```
//! use ryvas_partition::{Control, Graph, Leiden, Partitioner, leiden, partition};
//!
//! // Two triangles and an edge between them, as borrowed adjacency lists.
//! let offsets = [0, 2, 4, 7, 10, 12, 14];
//! let targets = [1, 2, 0, 2, 0, 1, 3, 2, 4, 5, 3, 5, 3, 4];
//! let graph = Graph::undirected(&offsets, &targets, None)?;
//!
//! let halves = partition(&graph, &Partitioner::new(2)?, &Control::default())?;
//! assert_eq!((halves.labels.as_slice(), halves.cut), (&[0, 0, 0, 1, 1, 1][..], 1.0));
//!
//! let communities = leiden(&graph, &Leiden::default(), &Control::default())?;
//! assert_eq!(communities.labels, halves.labels);
//! # Ok::<(), ryvas_partition::Error>(())
//! ```
//!
//! A result depends on the input and the seed, and never on the number of threads. The methods that start from
//! rows need the default feature `rows`; without it the only ryvas dependency is `ryvas-core`.

#[cfg(feature = "rows")]
mod chameleon;
mod leiden;
#[cfg(feature = "manifold")]
pub mod manifold;
mod multilevel;
mod net;
#[cfg(feature = "rows")]
mod opossum;
mod partition;

pub use leiden::{Communities, Leiden, Objective, leiden};
pub use partition::{Effort, Partition, Partitioner, partition};
pub use ryvas_core::{Control, Edge, Error, Graph, Labels, Meaning, Result};
#[cfg(feature = "rows")]
pub use {
    chameleon::{Chameleon, ChameleonClusters, Junction, Score, chameleon},
    leiden::leiden_rows,
    opossum::{Balance, Opossum, opossum, row_values},
    ryvas_graph::{Dendrogram, Dense, Metric, Proximity, Rows, Search, Space, Sparse, Weighting, space},
};
