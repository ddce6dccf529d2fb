//! DBSCAN, HDBSCAN, Jarvis-Patrick and shared-nearest-neighbour clustering.
