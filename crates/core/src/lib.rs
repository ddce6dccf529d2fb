//! The plain data that the ryvas crates hand each other: rows, labels, graphs and dendrograms, and the
//! [`Control`] through which a caller watches, cancels and budgets a job.
//!
//! ```
//! use ryvas_core::{Dense, Labels, Rows};
//!
//! let values = [0.0, 0.0, 0.1, 0.0, 9.0, 9.0];
//! let rows = Rows::from(Dense::new(&values[..], 2)?); // borrowed, not copied
//! assert_eq!(rows.len(), 3);
//!
//! // Clusters are numbered by falling size.
//! let labels = Labels::from_groups([Some(7), Some(3), Some(3), None]);
//! assert_eq!(labels.as_slice(), [1, 0, 0, -1]);
//! # Ok::<(), ryvas_core::Error>(())
//! ```

mod buffer;
mod checked;
mod control;
mod dendrogram;
mod error;
mod graph;
mod labels;
mod pairwise;
mod real;
mod rows;
pub mod simd;

pub use buffer::Buffer;
pub use control::{Control, Progress, Stage};
pub use dendrogram::{Dendrogram, Merge};
pub use error::{Error, Result, check_weights, require};
pub use graph::{Edge, Graph, Meaning};
pub use labels::{Labels, NOISE};
pub use pairwise::{Pairwise, condensed_len, condensed_position};
pub use real::Real;
pub use rows::{Bits, Column, Dense, MISSING_CATEGORY, Mixed, Rows, Sparse};

/// The most rows or vertices that an input may have, so that row numbers fit labels of type `i32`.
pub const MAX_ROWS: usize = i32::MAX as usize;

/// The seed of every randomised method unless the caller gives another.
pub const DEFAULT_SEED: u64 = 0;
