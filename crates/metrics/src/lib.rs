//! Exact, vectorised distances. A [`Space`] is rows bound to a [`Metric`], a precomputed matrix, or a closure.
//!
//! ```
//! use ryvas_metrics::{Dense, Metric, space};
//!
//! let rows = Dense::new(&[0.0, 0.0, 3.0, 4.0, 6.0, 8.0], 2)?;
//! let space = space(rows, Metric::Euclidean)?;
//! assert_eq!(space.distance(0, 1), 5.0);
//!
//! // Many distances at once: rows 0 and 1 against rows 1 and 2.
//! let mut tile = [0.0; 4];
//! space.panel(&[1, 2]).fill(&[0, 1], &mut tile);
//! assert_eq!(tile, [5.0, 10.0, 0.0, 5.0]);
//! # Ok::<(), ryvas_metrics::Error>(())
//! ```

mod adapters;
mod bind;
mod bits;
mod content;
mod coordinates;
mod dense;
mod metric;
mod mixed;
mod norm;
pub mod screen;
mod space;
mod sparse;
mod strips;
mod wide;

pub use adapters::{Bounded, Custom, Precomputed, Subset};
pub use bind::{space, undefined_rows};
pub use coordinates::{Coordinates, EARTH_RADIUS};
pub use metric::{Metric, bounded_distance, distance_from_similarity, similarity_from_distance};
pub use norm::Norm;
pub use ryvas_core::{Bits, Column, Dense, Error, Meaning, Mixed, Pairwise, Result, Rows, Sparse};
pub use space::{Panel, Space};
