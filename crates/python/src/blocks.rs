//! The steps of the one-machine methods, for `ryvas.dask` to run on one partition at a time.

mod centers;
mod neighbors;
mod sets;

pub(crate) use centers::{
    center_distances, merge_summaries, nearest_centers, seeding_sample, summarize, updated_centers,
};
pub(crate) use neighbors::{components, coordinates, crowded, knn_among, link};
pub(crate) use sets::{band_keys, verify_buckets};
