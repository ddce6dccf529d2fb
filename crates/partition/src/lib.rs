//! Graph partitioning and community detection.

mod leiden;
mod multilevel;
mod net;
mod partition;

pub use leiden::{Communities, Leiden, Objective, leiden};
pub use partition::{Effort, Partition, Partitioner, partition};
pub use ryvas_core::{Control, Edge, Error, Graph, Labels, Meaning, Result};
