//! Exact neighbour search, proximity graphs and spanning trees.
