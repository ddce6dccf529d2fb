//! Exact, vectorised distances between dense, sparse, bit and mixed rows.
