//! Scores of a clustering, with and without reference labels.
