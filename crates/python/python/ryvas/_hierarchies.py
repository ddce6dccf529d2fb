"""Agglomerative clustering and ROCK."""

from typing import Any

import numpy as np

from ._base import Clusterer
from ._recipe import only


class AgglomerativeClustering(Clusterer):
    """Agglomerative clustering, with scikit-learn's parameters, without the matrix of all distances.

    `linkage` may also be "centroid", "median", "weighted" or "group-average". The whole tree and its
    `distances_` are always computed; `linkage_matrix_` holds it in SciPy's layout.
    """

    _least_rows = 2

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str | None = "euclidean",
        memory: Any = None,
        connectivity: Any = None,
        compute_full_tree: bool | str = "auto",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        only("connectivity", self.connectivity, None)
        if self.linkage == "bisecting":
            raise ValueError("linkage='bisecting' does not merge; use BisectingKMeans")
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("give either n_clusters or distance_threshold, and None for the other")
        height = None
        if self.distance_threshold is not None:
            # scikit-learn makes no merge at the threshold itself.
            height = np.nextafter(self.distance_threshold * self._measure().unit, 0)
        return dict(name="linkage", method=self.linkage, k=self.n_clusters, height=height)

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        tree = self.linkage_matrix_ = found["tree"]
        tree[:, 2] /= self._measure().unit
        self.children_, self.distances_ = tree[:, :2].astype(np.intp), tree[:, 2]
        self.n_leaves_, self.n_connected_components_ = len(tree) + 1, found["trees"]


class Rock(Clusterer):
    """ROCK, for categories and sets: rows are neighbours at a Jaccard similarity of at least `theta`.

    The set of a numeric row is its non-zero columns. Merging stops at `n_clusters`, or when no links remain.
    """

    def __init__(
        self,
        theta: float = 0.5,
        n_clusters: int | None = None,
        *,
        min_cluster_size: int | None = None,
        sample: int | None = None,
        count_self: bool = False,
        attach_noise: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.theta = theta
        self.n_clusters = n_clusters
        self.min_cluster_size = min_cluster_size
        self.sample = sample
        self.count_self = count_self
        self.attach_noise = attach_noise
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="rock",
            theta=self.theta,
            k=self.n_clusters,
            min_size=self.min_cluster_size,
            sample=self.sample,
            count_self=self.count_self,
        )
