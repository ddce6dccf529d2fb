"""k-means and k-medoids."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import _check_sample_weight, check_array, check_is_fitted

from . import _data, _native, _recipe
from ._base import WeightedClusterer
from ._data import Array
from ._recipe import only


class _Centered(ClassNamePrefixFeaturesOutMixin, TransformerMixin, WeightedClusterer):
    """A clusterer whose clusters have means."""

    cluster_centers_: Array

    def _set_centers(self, centers: Array, X: Any) -> None:
        self.cluster_centers_ = centers.astype(getattr(X, "dtype", np.float64))
        self._n_features_out = len(centers)

    def _against_centers(self, X: Any) -> tuple[Array, Any, int]:
        check_is_fitted(self, "cluster_centers_")
        return (
            self.cluster_centers_.astype(np.float64),
            self._checked(X, reset=False)[1],
            _recipe.threads(self.n_jobs),
        )

    def transform(self, X: Any) -> Array:
        """Each row's distance to each centre."""
        return _native.center_distances(*self._against_centers(X)).astype(
            self.cluster_centers_.dtype, copy=False
        )

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The negative sum of the rows' squared distances to their nearest centres."""
        squares = _native.nearest_centers(*self._against_centers(X))[1]
        return -float(squares @ _check_sample_weight(sample_weight, squares))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class _Lloyd(_Centered):
    n_clusters: int
    init: Any
    n_init: int | str
    max_iter: int
    tol: float | None

    def _method(self) -> dict[str, Any]:
        if isinstance(self.init, str) or callable(self.init):
            only("init", self.init, "k-means++", "random")
        init = self.init
        if not isinstance(init, str):
            init = np.require(init if _data.is_plain(init) else check_array(init), np.float64, ["C", "A"])
        restarts = None if self.n_init == "auto" else self.n_init
        return dict(
            name="kmeans",
            k=self.n_clusters,
            init=init,
            restarts=restarts,
            max_rounds=self.max_iter,
            tolerance=self.tol,
        )

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self._set_centers(found["centers"], X)
        self.inertia_, self.n_iter_ = found["summary"]["squared_error"], found["summary"]["rounds"]


class KMeans(_Lloyd):
    """k-means, with scikit-learn's parameters.

    The default `algorithm="auto"` adds a search that frees stuck centres. "lloyd" and "elkan" run Lloyd's
    rounds alone, as does an array for `init`. "hartigan" and "online" are the other variants.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float | None = None,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        only("algorithm", self.algorithm, "auto", "lloyd", "elkan", "hartigan", "online")
        variant = {"auto": None, "elkan": "lloyd"}.get(self.algorithm, self.algorithm)
        return dict(super()._method(), variant=variant, no_search=variant is not None)


class MiniBatchKMeans(_Lloyd):
    """Mini-batch k-means, with scikit-learn's parameters. `max_iter` counts passes over the rows."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        max_iter: int = 100,
        batch_size: int = 1024,
        verbose: int = 0,
        compute_labels: bool = True,
        random_state: Any = None,
        tol: float = 0.0,
        max_no_improvement: int | None = 10,
        init_size: int | None = None,
        n_init: int | str = "auto",
        reassignment_ratio: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.verbose = verbose
        self.compute_labels = compute_labels
        self.random_state = random_state
        self.tol = tol
        self.max_no_improvement = max_no_improvement
        self.init_size = init_size
        self.n_init = n_init
        self.reassignment_ratio = reassignment_ratio
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        only("init_size", self.init_size, None)
        only("reassignment_ratio", self.reassignment_ratio, None, 0)
        patience = 2**31 if self.max_no_improvement is None else self.max_no_improvement
        return dict(super()._method(), variant="mini-batch", batch_size=self.batch_size, patience=patience)


class BisectingKMeans(_Centered):
    """Bisecting k-means: splits the cluster of greatest squared error by 2-means until there are enough.

    Each split runs to convergence from k-means++ starts, so the parameters that steer it must keep their
    defaults.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int = 1,
        random_state: Any = None,
        max_iter: int = 300,
        verbose: int = 0,
        tol: float = 1e-4,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        bisecting_strategy: str = "biggest_inertia",
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.random_state = random_state
        self.max_iter = max_iter
        self.verbose = verbose
        self.tol = tol
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.bisecting_strategy = bisecting_strategy
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        defaults = dict(
            init="k-means++", n_init=1, max_iter=300, tol=1e-4, bisecting_strategy="biggest_inertia"
        )
        for name, default in defaults.items():
            only(name, getattr(self, name), default)
        only("algorithm", self.algorithm, "lloyd", "elkan")
        return dict(name="linkage", method="bisecting", k=self.n_clusters)

    def _run(self, data: Any, weights: Array | None, wanted: list[str]) -> dict[str, Any]:
        return super()._run(data, weights, wanted) | {"weights": weights}

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        if isinstance(X, list) or _data.is_frame(X):
            return
        weights = np.ones(X.shape[0]) if found["weights"] is None else found["weights"]
        totals = np.maximum(np.bincount(self.labels_, weights), np.finfo(float).tiny)
        shares = sp.csc_array((weights / totals[self.labels_], self.labels_, np.arange(X.shape[0] + 1)))
        if sp.issparse(X):
            centers = (shares @ X).toarray()
            self.inertia_ = float(
                weights @ np.ravel(X.multiply(X).sum(1)) - totals @ np.square(centers).sum(1)
            )
        else:
            centers = shares @ X
            self.inertia_ = 0.0
            # In batches, so that the rows are never copied whole.
            for batch in gen_batches(len(X), max(2**16 // X.shape[1], 1)):
                gaps = X[batch] - centers[self.labels_[batch]]
                self.inertia_ += float(np.einsum("i,ij,ij", weights[batch], gaps, gaps))
        self._set_centers(centers, X)


class KMedoids(WeightedClusterer):
    """k-medoids by FasterPAM, under any metric. `sample` looks for the medoids among that many rows.

    Fitted attributes: `medoid_indices_`, `inertia_` (the loss) and, for an array, `cluster_centers_`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str | None = None,
        squared: bool = False,
        sample: int | None = None,
        n_init: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.squared = squared
        self.sample = sample
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="kmedoids", k=self.n_clusters, squared=self.squared, sample=self.sample, restarts=self.n_init
        )

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self.medoid_indices_ = found["medoids"].astype(np.intp)
        self.inertia_ = found["summary"]["loss"] / self._measure().unit ** (1 + self.squared)
        if hasattr(X, "dtype") and not self._measure().precomputed:
            self.cluster_centers_ = X[self.medoid_indices_]
