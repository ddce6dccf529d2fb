//! Graph partitioning and community detection.

mod leiden;
mod net;

pub use leiden::{Communities, Leiden, Objective, leiden};
pub use ryvas_core::{Control, Edge, Error, Graph, Labels, Meaning, Result};
