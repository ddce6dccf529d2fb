//! Spectral and neighbour-preserving layouts of a graph.
