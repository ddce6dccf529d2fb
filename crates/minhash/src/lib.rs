//! MinHash fingerprints, similarity search on disk and near-duplicate groups.
