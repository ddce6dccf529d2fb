"""k-means, DBSCAN, neighbour graphs and deduplication on Dask.

Dask schedules, shuffles and retries; each task runs the same Rust code as one machine does, on one thread.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._assign import assign
    from ._dbscan import DBSCAN
    from ._dedup import dedup
    from ._kmeans import KMeans
    from ._knn import Neighbors, knn

__all__ = ["DBSCAN", "KMeans", "Neighbors", "assign", "dedup", "knn"]


# A worker imports only what its tasks need.
def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'ryvas.dask' has no attribute {name!r}")
    return getattr(import_module("._knn" if name == "Neighbors" else f"._{name.lower()}", __name__), name)


def __dir__() -> list[str]:
    return __all__
