"""Density clustering."""

from typing import Any

import numpy as np

from ._base import WeightedClusterer
from ._recipe import only

SEARCHES = ("auto", "ball_tree", "kd_tree", "brute")


class DBSCAN(WeightedClusterer):
    """DBSCAN, with scikit-learn's parameters, in linear memory.

    A border row joins its nearest core row. `eps=None` or `min_samples=None` derives that value from the
    data.
    """

    def __init__(
        self,
        eps: float | None = 0.5,
        *,
        min_samples: int | None = 5,
        metric: str | None = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        attach_noise: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.attach_noise = attach_noise
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        only("algorithm", self.algorithm, *SEARCHES)
        eps = None if self.eps is None else self.eps * self._measure().unit
        return dict(name="dbscan", eps=eps, min_points=self.min_samples)

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self.core_sample_indices_ = np.flatnonzero(found["role"])
        if isinstance(X, np.ndarray):
            self.components_ = X.take(self.core_sample_indices_, axis=0)
        elif hasattr(X, "dtype"):
            self.components_ = X[self.core_sample_indices_]


class HDBSCAN(WeightedClusterer):
    """HDBSCAN, with scikit-learn's parameters. Merges at equal height are taken together.

    Fitted attributes: `probabilities_`, `outlier_scores_` (GLOSH) and, on request, `centroids_`.
    """

    _least_rows = 2

    def __init__(
        self,
        min_cluster_size: int | None = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: str | None = "euclidean",
        metric_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: bool = False,
        *,
        approximate: bool = False,
        attach_noise: bool = False,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.metric_params = metric_params
        self.alpha = alpha
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.store_centers = store_centers
        self.copy = copy
        self.approximate = approximate
        self.attach_noise = attach_noise

    def _method(self) -> dict[str, Any]:
        only("algorithm", self.algorithm, *SEARCHES)
        only("cluster_selection_method", self.cluster_selection_method, "eom", "leaf")
        only("store_centers", self.store_centers, None, "centroid")
        only("alpha", self.alpha, 1)
        return dict(
            name="hdbscan",
            min_size=self.min_cluster_size,
            min_points=self.min_samples,
            select="leaf" if self.cluster_selection_method == "leaf" else "mass",
            eps=self.cluster_selection_epsilon * self._measure().unit or None,
            max_size=self.max_cluster_size,
            allow_single=self.allow_single_cluster,
        )

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self.probabilities_, self.outlier_scores_ = found["strength"].ravel(), found["outlier_score"].ravel()
        if self.store_centers:
            if not isinstance(X, np.ndarray) or self._measure().precomputed:
                raise ValueError("store_centers needs dense numeric rows")
            members = (self.labels_ == cluster for cluster in range(self.n_clusters_))
            means = [np.average(X[rows], axis=0, weights=self.probabilities_[rows]) for rows in members]
            self.centroids_ = np.reshape(means, (-1, X.shape[1]))


class JarvisPatrick(WeightedClusterer):
    """Jarvis-Patrick clustering: mutual neighbours are linked when they share `min_shared` - 1 neighbours.

    A parameter that is None is derived from the data, and `summary_["parameters"]` names it.
    """

    def __init__(
        self,
        n_neighbors: int | None = None,
        min_shared: int | None = None,
        *,
        min_cluster_size: int = 2,
        metric: str | None = None,
        approximate: bool = False,
        attach_noise: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.min_shared = min_shared
        self.min_cluster_size = min_cluster_size
        self.metric = metric
        self.approximate = approximate
        self.attach_noise = attach_noise
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="jarvis-patrick",
            neighbors=self.n_neighbors,
            min_shared=self.min_shared,
            min_size=self.min_cluster_size,
        )


class SNN(WeightedClusterer):
    """Shared-nearest-neighbour density clustering. A parameter that is None is derived from the data.

    Fitted attributes: `core_sample_indices_` and `density_`.
    """

    def __init__(
        self,
        n_neighbors: int | None = None,
        min_shared: int | None = None,
        min_samples: int | None = None,
        *,
        metric: str | None = None,
        approximate: bool = False,
        attach_noise: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.min_shared = min_shared
        self.min_samples = min_samples
        self.metric = metric
        self.approximate = approximate
        self.attach_noise = attach_noise
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="snn", neighbors=self.n_neighbors, min_shared=self.min_shared, min_points=self.min_samples
        )

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self.core_sample_indices_, self.density_ = np.flatnonzero(found["role"]), found["density"].ravel()


class Valleys(WeightedClusterer):
    """Clusters of any shape in few dimensions, parted by valleys in the density. It leaves no noise.

    Without `n_clusters` it finds their number. `sample` clusters that many rows, and the others follow them.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        sample: int | None = None,
        metric: str | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.sample = sample
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(name="valleys", k=self.n_clusters, sample=self.sample)
