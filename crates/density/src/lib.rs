//! Density clustering of rows under any metric, of a distance matrix, or of a graph: DBSCAN, HDBSCAN,
//! Jarvis-Patrick and shared-nearest-neighbour clustering.
//!
//! ```
//! use ryvas_density::{Control, Dbscan, Dense, Metric, Role, dbscan, space};
//!
//! let values = [0.0, 0.1, 0.2, 0.3, 5.0, 5.1, 5.2, 9.0];
//! let space = space(Dense::new(&values, 1)?, Metric::Euclidean)?;
//! let found = dbscan(&space, None, &Dbscan::new(0.15, 3)?, &Control::default())?;
//! assert_eq!(found.labels.as_slice(), [0, 0, 0, 0, 1, 1, 1, -1]);
//! assert_eq!(found.roles[..2], [Role::Border, Role::Core]);
//! # Ok::<(), ryvas_density::Error>(())
//! ```
//!
//! A parameter that is left out is derived from the data, and the result names it.

mod dbscan;
mod hdbscan;
mod jarvis_patrick;
mod k_distance;
mod role;
mod shared;
mod snn;
mod valleys;

pub use dbscan::{Dbscan, DbscanClusters, dbscan, suggested_min_points};
pub use hdbscan::{Hdbscan, HdbscanClusters, Select, hdbscan, hdbscan_from_tree};
pub use jarvis_patrick::{JarvisPatrick, JarvisPatrickClusters, jarvis_patrick};
pub use k_distance::KDistances;
pub use role::Role;
pub use ryvas_graph::{Anchors, Proximity, Search, SpanningTree, attach_noise};
pub use ryvas_graph::{Control, Dense, Error, Graph, Labels, Metric, Result, Rows, Space, Sparse, space};
pub use snn::{Snn, SnnClusters, snn};
pub use valleys::{ValleyClusters, Valleys, valleys};

/// Refuses an input without rows, and weights that do not fit it.
fn check_input(input: &Proximity<'_>, weights: Option<&[f64]>) -> Result<()> {
    if input.is_empty() {
        return Err(Error::input("there are no rows to cluster"));
    }
    ryvas_graph::check_weights(weights, input.len())
}
