//! The native module of the Python package: arrays in, a recipe or a building block run without the GIL, arrays
//! out. No algorithm lives here.

mod blocks;
mod data;
mod mixture;
mod recipes;
mod running;
mod scores;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::blocks::{
        band_keys, center_distances, components, coordinates, crowded, knn_among, link, merge_summaries,
        nearest_centers, seeding_sample, summarize, updated_centers, verify_buckets,
    };
    #[pymodule_export]
    use super::mixture::Mixture;
    #[pymodule_export]
    use super::recipes::{Model, command, run};
    #[pymodule_export]
    use super::scores::{external_score, internal_score};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const EARTH_RADIUS: f64 = ryvas::metrics::EARTH_RADIUS;
}
