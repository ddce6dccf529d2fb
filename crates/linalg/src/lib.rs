//! Truncated SVD, PCA, column scaling and TF-IDF.
