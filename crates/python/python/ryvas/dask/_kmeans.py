"""k-means in rounds of summaries, one for each partition."""

from typing import Any

import dask
import numpy as np
from dask.delayed import delayed
from sklearn.utils.validation import check_array, check_is_fitted

from .. import _centers, _data, _recipe
from .._data import Array
from . import _steps
from ._parts import Parts, number_by_size, persisted

# The summaries that one task merges.
FAN_IN = 16


class KMeans(_centers.KMeans):
    """`ryvas.KMeans` for a Dask array or numeric data frame. `labels_` and `predict` give Dask arrays.

    The first centres come from k-means on a weighted sample of every partition, to which `init`, `n_init` and
    `algorithm` apply. Lloyd's rounds then run on all rows.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "KMeans":
        self._method()
        parts = Parts.of(X)
        if parts.starts[-1] < self.n_clusters:
            raise ValueError(f"n_samples={parts.starts[-1]} is less than n_clusters={self.n_clusters}")
        blocks, weights = (
            persisted([delayed(_data.numbers)(block) for block in parts.blocks]),
            parts.weights(sample_weight),
        )
        weights = weights if sample_weight is None else persisted(weights)
        centers = self._first_centers(parts, blocks, weights)
        enough = (
            self.tol * _mean_variance(blocks, weights, centers[:1], parts.starts[-1]) if self.tol else 0.0
        )
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter:
            earlier, (centers, _) = centers, _round(centers, blocks, weights)
            self.n_iter_ += 1
            if np.square(centers - earlier).sum() <= enough:
                break

        shared = delayed(centers)
        nearest = persisted([delayed(_steps.nearest_centers)(shared, block, 1) for block in blocks])
        tallies = map(delayed(_tally), nearest, weights, parts.starts, [len(centers)] * len(blocks))
        sizes, firsts, errors = zip(*dask.compute(*tallies), strict=True)
        numbers = number_by_size(np.sum(sizes, axis=0), np.min(firsts, axis=0))
        self.n_clusters_ = np.count_nonzero(np.sum(sizes, axis=0))
        self.cluster_centers_, self.inertia_ = centers[np.argsort(numbers)][: self.n_clusters_], sum(errors)
        self.n_features_in_, self._n_features_out = centers.shape[1], self.n_clusters_
        self.labels_ = parts.array([delayed(np.take)(numbers, found[0]) for found in nearest], np.int32)
        return self

    def _first_centers(self, parts: Parts, blocks: list[Any], weights: Any) -> Array:
        if not isinstance(self.init, str):
            centers = check_array(self.init, dtype=np.float64, order="C")
            if len(centers) != self.n_clusters:
                raise ValueError(f"init has {len(centers)} centres, but n_clusters={self.n_clusters}")
            return centers
        seed, wanted = _recipe.seed(self.random_state), max(20_000, 40 * self.n_clusters)
        sizes = [-(-wanted * size // parts.starts[-1]) for size in parts.sizes]
        samples = list(map(delayed(_sample), blocks, weights, sizes, range(seed, seed + len(blocks))))
        return delayed(_fit_samples)(self.get_params() | {"random_state": seed}, samples).compute()

    def _each_block(self, step: Any, X: Any) -> tuple[Parts, list[Any]]:
        check_is_fitted(self, "cluster_centers_")
        parts, centers = Parts.of(X), delayed(self.cluster_centers_)
        return parts, [delayed(step)(centers, delayed(_data.numbers)(block), 1) for block in parts.blocks]

    def predict(self, X: Any) -> Any:
        parts, nearest = self._each_block(_steps.nearest_centers, X)
        return parts.array([found[0] for found in nearest], np.int32)

    def transform(self, X: Any) -> Any:
        parts, distances = self._each_block(_steps.center_distances, X)
        return parts.array(distances, np.float64, self.n_clusters_)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        parts, nearest = self._each_block(_steps.nearest_centers, X)
        return -sum(dask.compute(*map(delayed(_error), nearest, parts.weights(sample_weight))))

    def _fitted_model(self) -> Any:
        """The model of the centres alone, each weighing as its own cluster."""
        check_is_fitted(self, "cluster_centers_")
        centers = self.cluster_centers_
        return _centers.KMeans(len(centers), init=centers).fit(centers)._model


def _sample(rows: Array, weights: Array | None, size: int, seed: int) -> tuple[Array, Array]:
    chosen, shares = _steps.seeding_sample(rows, weights, size, seed)
    return rows[chosen], shares


def _fit_samples(parameters: dict[str, Any], samples: list[tuple[Array, Array]]) -> Array:
    rows, weights = map(np.concatenate, zip(*samples, strict=True))
    return _centers.KMeans(**parameters).fit(rows, sample_weight=weights).cluster_centers_.astype(np.float64)


def _round(centers: Array, blocks: list[Any], weights: Any) -> tuple[Array, float]:
    """The next centres, and the squared error of these."""
    shared = delayed(centers)
    summaries = [delayed(_steps.summarize)(shared, *block, 1) for block in zip(blocks, weights, strict=True)]
    while len(summaries) > 1:
        groups = (summaries[at : at + FAN_IN] for at in range(0, len(summaries), FAN_IN))
        summaries = [delayed(_steps.merge_summaries)(first, others) for first, *others in groups]
    return _steps.updated_centers(centers, summaries[0].compute())


def _mean_variance(blocks: list[Any], weights: Any, any_center: Array, rows: int) -> float:
    mean = _round(any_center, blocks, weights)[0]
    total = rows if weights[0] is None else sum(dask.compute(*(block.sum() for block in weights)))
    return _round(mean, blocks, weights)[1] / total / mean.size


def _error(nearest: tuple[Array, Array], weights: Array | None) -> float:
    return float(nearest[1].sum() if weights is None else nearest[1] @ weights)


def _tally(
    nearest: tuple[Array, Array], weights: Array | None, start: int, k: int
) -> tuple[Array, Array, float]:
    """Each cluster's size and first row in one block, and the block's squared error."""
    labels, firsts = nearest[0], np.full(k, np.iinfo(np.int64).max)
    np.minimum.at(firsts, labels, np.arange(start, start + len(labels)))
    return np.bincount(labels, minlength=k), firsts, _error(nearest, weights)
