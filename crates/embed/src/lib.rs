//! Spectral and neighbour-preserving layouts of a graph, or of the neighbour graph of rows.
//!
//! ```
//! use ryvas_embed::{Control, Dense, Layout, Metric, layout, space};
//!
//! // Two groups of 20 rows.
//! let values: Vec<f64> = (0..40).map(|row| f64::from(row + row / 20 * 1000)).collect();
//! let space = space(Dense::new(values, 1)?, Metric::Euclidean)?;
//! let points = layout(&space, &Layout::default(), &Control::default())?;
//!
//! let apart = |a: usize, b: usize| (points.row(a)[0] - points.row(b)[0]).hypot(points.row(a)[1] - points.row(b)[1]);
//! assert!(apart(19, 18) < apart(19, 20));
//! # Ok::<(), ryvas_embed::Error>(())
//! ```

mod affinity;
mod forces;
mod layout;
mod spectral;

pub use affinity::affinities;
pub use layout::{Layout, layout};
pub use ryvas_graph::{Control, Dense, Error, Graph, Metric, Proximity, Result, Search, Space, space};
pub use spectral::{Spectrum, spectral};
