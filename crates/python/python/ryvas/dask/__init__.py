"""k-means, DBSCAN, neighbour graphs and deduplication on Dask.

Dask schedules, shuffles and retries; each task runs the same Rust code as one machine does, on one thread.
"""

from ._assign import assign
from ._dbscan import DBSCAN
from ._dedup import dedup
from ._kmeans import KMeans
from ._knn import Neighbors, knn

__all__ = ["DBSCAN", "KMeans", "Neighbors", "assign", "dedup", "knn"]
