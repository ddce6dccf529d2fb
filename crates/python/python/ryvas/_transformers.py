"""Truncated SVD and the graph of nearest neighbours."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from . import _native, _recipe
from ._data import Array, is_plain
from ._density import SEARCHES
from ._functions import knn
from ._recipe import Measure, only


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    def _checked(self, X: Any, *, reset: bool) -> Any:
        if not reset:
            check_is_fitted(self)
        forms: dict[str, Any] = dict(accept_sparse="csr", dtype=[np.float64, np.float32])
        return validate_data(self, X, reset=reset, skip_check_array=is_plain(X), **forms)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class TruncatedSVD(_Transformer):
    """Truncated SVD, with scikit-learn's parameters.

    It iterates until the singular values are accurate to `tol`, or to its own default if that is 0. The other
    parameters only trade accuracy for time in scikit-learn, so they have no bearing here.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: str = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        tol: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "TruncatedSVD":
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        only("algorithm", self.algorithm, "randomized", "arpack")
        X, measure = self._checked(X, reset=True), Measure()
        if self.n_components > min(X.shape):
            raise ValueError(
                f"n_components={self.n_components} exceeds n_samples={X.shape[0]} or n_features={X.shape[1]}"
            )
        method = dict(name="svd", rank=self.n_components, tolerance=self.tol or None)
        found = _recipe.run(
            method, measure.numbers(X), measure, n_jobs=self.n_jobs, seed=_recipe.seed(self.random_state)
        )
        scores, values = found["component"], np.array(found["summary"]["singular_values"])
        self.components_, self.singular_values_ = found["components"], values.astype(X.dtype)
        self.explained_variance_ = scores.var(axis=0)
        mean_square = (values @ values + found["summary"]["frobenius_error"] ** 2) / X.shape[0]
        total = mean_square - np.square(X.mean(axis=0, dtype=np.float64)).sum()
        if total < 1e-2 * mean_square and not sp.issparse(X):
            # Far from the origin, the subtraction leaves too few digits.
            total = X.var(axis=0, dtype=np.float64).sum()
        self.explained_variance_ratio_ = (self.explained_variance_ / (total or 1)).astype(X.dtype)
        self._n_features_out = self.n_components
        return scores

    def transform(self, X: Any) -> Array:
        return self._checked(X, reset=False) @ self.components_.T

    def inverse_transform(self, X: Any) -> Array:
        return check_array(X) @ self.components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class KNeighborsTransformer(_Transformer):
    """Rows to the sparse graph of their nearest fitted rows, with scikit-learn's parameters.

    As there, a fitted row is its own nearest neighbour, and `mode="distance"` lists one neighbour more.
    """

    def __init__(
        self,
        *,
        mode: str = "distance",
        n_neighbors: int = 5,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.mode = mode
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "KNeighborsTransformer":
        only("mode", self.mode, "distance", "connectivity")
        only("algorithm", self.algorithm, *SEARCHES)
        self._measure = Measure.of(self.metric, self.p, self.metric_params)
        if self._measure.precomputed:
            raise ValueError("metric='precomputed' is not supported here; ryvas.knn takes it")
        self._fit_X = self._checked(X, reset=True)
        self.n_samples_fit_ = self._n_features_out = self._fit_X.shape[0]
        self.effective_metric_, self.effective_metric_params_ = self.metric, dict(self.metric_params or {})
        return self

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and numbers of each row's nearest fitted rows; without `X`, those among them."""
        check_is_fitted(self)
        k, measure = self.n_neighbors if n_neighbors is None else n_neighbors, self._measure
        if X is None:
            return knn(
                self._fit_X, k, metric=str(measure.name), return_distance=return_distance, n_jobs=self.n_jobs
            )
        both = [self._fit_X, self._checked(X, reset=False)]
        rows = (
            sp.vstack([sp.csr_array(part) for part in both])
            if any(map(sp.issparse, both))
            else np.vstack(both)
        )
        found, distances = _native.knn_among(
            measure.numbers(rows), self.n_samples_fit_, k, str(measure.name), _recipe.threads(self.n_jobs)
        )
        return (distances / measure.unit, found.astype(np.intp)) if return_distance else found.astype(np.intp)

    def kneighbors_graph(
        self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Any:
        only("mode", mode, "distance", "connectivity")
        distances, found = self.kneighbors(X, n_neighbors)
        return self._graph(distances, found, mode)

    def transform(self, X: Any) -> Any:
        return self.kneighbors_graph(X, self.n_neighbors + (self.mode == "distance"), self.mode)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        others = self.fit(X).n_neighbors - (self.mode != "distance")
        if others == 0:
            return self.transform(X)
        distances, found = self.kneighbors(None, others)
        own = np.arange(len(found))
        return self._graph(
            np.column_stack([np.zeros(len(own)), distances]), np.column_stack([own, found]), self.mode
        )

    def _graph(self, distances: Array, found: Array, mode: str) -> Any:
        weights = distances.ravel() if mode == "distance" else np.ones(found.size)
        starts = np.arange(0, found.size + 1, found.shape[1])
        return sp.csr_matrix((weights, found.ravel(), starts), shape=(len(found), self.n_samples_fit_))
