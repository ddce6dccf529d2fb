//! k-means on dense and sparse rows, k-medoids on any distances, and Gaussian mixtures.
//!
//! ```
//! use ryvas_centroid::{Control, Dense, KMeans, kmeans};
//!
//! let values = [0.0, 0.0, 0.0, 2.0, 0.0, 4.0, 9.0, 9.0, 9.0, 11.0];
//! let control = Control::default();
//! let fit = kmeans(Dense::new(&values, 2)?, None, &KMeans::new(2)?, &control)?;
//! assert_eq!(fit.labels.as_slice(), [0, 0, 0, 1, 1]);
//! assert_eq!(fit.centers.values().row(1), [9.0, 10.0]);
//! assert_eq!(fit.centers.assign(Dense::new(&[8.0, 8.0], 2)?, &control)?, [1]);
//! # Ok::<(), ryvas_centroid::Error>(())
//! ```
//!
//! For rows that come in parts, or on several machines, start from a [`seeding_sample`] and merge each part's
//! [`Summary`].

mod gmm;
mod kmeans;
mod kmedoids;
mod lanes;
mod restarts;
mod weights;

pub use gmm::{Covariance, Gmm, GmmFit, Mixture, gmm};
pub use kmeans::{
    Centers, Init, KMeans, KMeansFit, Nearest, Order, Sample, Summary, Variant, kmeans, seeding_sample,
    two_means,
};
pub use kmedoids::{KMedoids, KMedoidsFit, kmedoids, nearest_medoid};
pub use ryvas_core::{Control, Dense, Error, Labels, NOISE, Result, Rows, Sparse};
pub use ryvas_metrics::{Metric, Space, space};

use crate::restarts::best_of;

type Random = rand::rngs::Xoshiro256PlusPlus;

fn check_k(k: usize, rows: usize) -> Result<()> {
    ryvas_core::require(k <= rows, "k", &format!("is {k}, but there are only {rows} rows"))
}
