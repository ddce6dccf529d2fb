//! Prepares numeric rows for clustering: column scaling, TF-IDF, truncated SVD and PCA. Each is fitted to
//! some rows, and then applies to new ones too.
//!
//! ```
//! use ryvas_linalg::{Control, Dense, Rows, Scale, Transform};
//!
//! let rows = Rows::from(Dense::new(vec![1.0, 100.0, 2.0, 300.0, 3.0, 500.0], 2)?);
//! let range = Transform::fit(Scale::Range, &rows, None, &Control::default())?;
//! assert_eq!(range.apply(rows)?, Dense::new(vec![0.0, 0.0, 0.5, 0.5, 1.0, 1.0], 2)?.into());
//! # Ok::<(), ryvas_linalg::Error>(())
//! ```

mod numeric;
mod svd;
mod transform;

pub use ryvas_core::{Control, Dense, Error, Result, Rows, Sparse};
pub use svd::{Decomposition, Projection, Svd, svd};
pub use transform::{Scale, Transform};
