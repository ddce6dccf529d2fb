"""What all clusterers share."""

from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from . import _data, _recipe
from ._data import Array
from ._recipe import Measure

Self = TypeVar("Self", bound="Clusterer")


class Clusterer(ClusterMixin, BaseEstimator):
    """An estimator that runs a recipe.

    After `fit`, `labels_` numbers the clusters from 0 by falling size, with -1 for noise, and `summary_`
    holds what the command line's `--summary` does.
    """

    n_jobs: int | None
    _least_rows: ClassVar[int] = 1
    _takes_any_table: ClassVar[bool] = False
    _takes_sparse: ClassVar[bool] = True

    def _method(self) -> dict[str, Any]:
        """The method's name and parameters, as a recipe has them."""
        raise NotImplementedError

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        """Sets the fitted attributes that are the method's own."""

    def _measure(self) -> Measure:
        return Measure.of(*(getattr(self, name, None) for name in ("metric", "p", "metric_params")))

    def _checked(self, X: Any, *, reset: bool) -> tuple[Any, Any]:
        """The rows as scikit-learn would have them, and as the native module takes them."""
        measure = self._measure()
        # The neighbours that `ryvas.dask.knn` gives.
        X = X.tocsr() if isinstance(X, tuple) and hasattr(X, "tocsr") else X
        is_table = _data.is_mixed(X) or (self._takes_any_table and _data.is_frame(X))
        if is_table if reset else bool(self._model and self._model.columns()) and _data.is_frame(X):
            # New rows are matched by column name, so their other columns do not matter.
            return validate_data(self, X, skip_check_array=True) if reset else X, _data.columns(X)
        if texts := _data.texts(X):
            return texts, texts
        X = validate_data(
            self,
            X,
            reset=reset,
            skip_check_array=_data.is_plain(X, self._least_rows),
            accept_sparse=self._takes_sparse and "csr",
            dtype=[np.float64, np.float32],
            ensure_min_samples=self._least_rows if reset else 1,
            ensure_all_finite="allow-nan" if measure.name == "gower" else True,
        )
        return X, measure.numbers(X)

    def _run(self, data: Any, weights: Array | None, wanted: list[str]) -> dict[str, Any]:
        shared = {"seed": _recipe.seed(getattr(self, "random_state", None))}
        shared |= {name: bool(getattr(self, name, False)) for name in ("approximate", "attach_noise")}
        return _recipe.run(
            self._method(),
            data,
            self._measure(),
            weights=weights,
            wanted=wanted,
            n_jobs=self.n_jobs,
            **shared,
        )

    def _fit(self: Self, X: Any, sample_weight: Any = None) -> Self:
        X, data = self._checked(X, reset=True)
        rows = X.shape[0] if hasattr(X, "shape") else len(X)
        clusters = getattr(self, "n_clusters", getattr(self, "n_components", None))
        if isinstance(clusters, int) and rows < clusters:
            raise ValueError(f"n_samples={rows} is less than n_clusters={clusters}")
        if sample_weight is not None:
            sample_weight = _check_sample_weight(
                sample_weight, np.empty((rows, 0)), dtype=np.float64, ensure_non_negative=True
            )
        found = self._run(data, sample_weight, [] if self._measure().precomputed else ["model"])
        self.labels_, self.summary_, self._model = found["labels"], found["summary"], found["model"]
        self.n_clusters_ = self.summary_["clusters"]
        self._keep(found, X)
        return self

    def fit(self: Self, X: Any, y: Any = None) -> Self:
        """Clusters an array, a sparse matrix, a data frame or a list of texts."""
        return self._fit(X)

    def _fitted_model(self) -> Any:
        check_is_fitted(self, "labels_")
        if self._model is None:
            raise ValueError(
                "an estimator that was fitted to precomputed values has no rows to compare new ones with"
            )
        return self._model

    def predict(self, X: Any) -> Array:
        """Labels new rows with the fitted cluster numbers."""
        return self._fitted_model().predict(self._checked(X, reset=False)[1], _recipe.threads(self.n_jobs))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model that `ryvas.assign` and the command `ryvas assign` read."""
        Path(path).write_bytes(self._fitted_model().to_bytes())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        metric = getattr(self, "metric", None)
        tags.input_tags.sparse = self._takes_sparse
        tags.input_tags.pairwise = metric in ("precomputed", "similarity")
        tags.input_tags.allow_nan = metric == "gower"
        return tags


class WeightedClusterer(Clusterer):
    """A clusterer for which a row's weight counts as that many copies."""

    def fit(self: Self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Clusters an array, a sparse matrix, a data frame or a list of texts."""
        return self._fit(X, sample_weight)
