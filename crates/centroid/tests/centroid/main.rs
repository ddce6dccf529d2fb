//! k-means, k-medoids and Gaussian mixtures against their definitions.

mod data;
mod gmm;
mod hard_cases;
mod kmeans;
mod kmedoids;
mod naive;
mod parts;
