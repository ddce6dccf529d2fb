//! k-means and k-medoids against their definitions.

mod data;
mod hard_cases;
mod kmeans;
mod kmedoids;
mod naive;
mod parts;
