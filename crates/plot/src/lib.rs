//! Pictures of a clustering, as SVG or PNG, and a self-contained HTML [`Report`]. Nothing here needs a system
//! library or a system font, and the same data gives the same bytes.
//!
//! ```
//! use ryvas_core::Labels;
//! use ryvas_plot::{Aspect, Scatter};
//!
//! let points = [[0.0, 0.1], [0.2, 0.0], [5.0, 5.1], [5.2, 4.9], [9.0, 0.0]];
//! let labels = Labels::from_groups([Some(0), Some(0), Some(1), Some(1), None]);
//!
//! // Of a large input, a sample that shows every cluster.
//! let shown = ryvas_plot::sample(&labels, 20_000);
//! let scatter = Scatter::new(&labels, shown.iter().map(|&row| (row, points[row as usize])))?
//!     .with_axes("east", "north", Aspect::Equal);
//!
//! let figure = scatter.figure("Two pairs");
//! assert!(figure.svg().contains("Two pairs"));
//! assert!(figure.png().starts_with(b"\x89PNG"));
//! # Ok::<(), ryvas_core::Error>(())
//! ```

mod axis;
mod curve;
mod figure;
mod frame;
mod palette;
mod report;
mod sample;
mod scatter;
mod text;
mod tree;

pub use curve::Curve;
pub use figure::Figure;
pub use report::{ClusterProfile, Example, Report, Spread, Trait};
pub use ryvas_core::{Dendrogram, Error, Labels, Result};
pub use sample::sample;
pub use scatter::{Aspect, Scatter};
pub use tree::Tree;
