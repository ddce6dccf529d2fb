"""Scores of a clustering. As in scikit-learn, -1 is a label like any other, except in `dbcv_score`."""

from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, check_random_state

from . import _native, _recipe
from ._data import Array
from ._recipe import Measure, only


def _codes(labels: Any) -> Array:
    labels = np.asarray(labels)
    if labels.ndim != 1:
        raise ValueError(f"labels must be one-dimensional, not of shape {labels.shape}")
    if labels.dtype.kind == "i" and labels.size and -1 <= labels.min() <= labels.max() < 2**31 - 1:
        return labels.astype(np.int32) + 1
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def _external(name: str, labels_true: Any, labels_pred: Any) -> float:
    return _native.external_score(name, _codes(labels_true), _codes(labels_pred))


def _internal(
    name: str,
    X: Any,
    codes: Array,
    metric: str = "euclidean",
    p: float | None = None,
    n_jobs: int | None = None,
) -> Array:
    measure = Measure.of(metric, p)
    return _native.internal_score(
        name, measure.numbers(X), codes, measure.name or metric, _recipe.threads(n_jobs)
    )


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs on which two labellings agree, corrected so that chance gives 0."""
    return _external("adjusted_rand", labels_true, labels_pred)


def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs on which two labellings agree."""
    return _external("rand", labels_true, labels_pred)


def mutual_info_score(labels_true: Any, labels_pred: Any) -> float:
    """The mutual information of two labellings, in nats."""
    return _external("mutual_information", labels_true, labels_pred)


def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """The mutual information over the mean of the two entropies."""
    only("average_method", average_method, "arithmetic")
    return _external("nmi", labels_true, labels_pred)


def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """The normalised mutual information, corrected so that chance gives 0."""
    only("average_method", average_method, "arithmetic")
    return _external("ami", labels_true, labels_pred)


def purity_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of rows that are in their cluster's commonest class."""
    return _external("purity", labels_true, labels_pred)


def f_measure_score(labels_true: Any, labels_pred: Any) -> float:
    """Each class's best F-measure with any cluster, weighted by the class's size."""
    return _external("f_measure", labels_true, labels_pred)


def silhouette_samples(
    X: Any, labels: Any, *, metric: str = "euclidean", p: float | None = None, n_jobs: int | None = None
) -> Array:
    """Each row's silhouette, in linear memory."""
    return _internal("silhouette", X, _codes(labels), metric, p, n_jobs)


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **options: Any,
) -> float:
    """The mean silhouette, of all rows or of a sample."""
    if sample_size is not None:
        rows = check_random_state(_recipe.seed(random_state)).permutation(len(labels))[:sample_size]
        X, labels = _safe_indexing(X, rows), np.asarray(labels)[rows]
        X = _safe_indexing(X, rows, axis=1) if metric == "precomputed" else X
    return float(silhouette_samples(X, labels, metric=metric, **options).mean())


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """The variance between clusters over that within them."""
    return float(_internal("calinski_harabasz", X, _codes(labels))[0])


def davies_bouldin_score(X: Any, labels: Any) -> float:
    """The mean, over clusters, of the worst ratio of spread to separation. Lower is better."""
    return float(_internal("davies_bouldin", X, _codes(labels))[0])


def dbcv_score(X: Any, labels: Any, *, metric: str = "euclidean", n_jobs: int | None = None) -> float:
    """Density-based validity, from -1 to 1. The label -1 is noise."""
    codes = np.where(np.asarray(labels) == -1, -1, _codes(labels)).astype(np.int32)
    return float(_internal("dbcv", X, codes, metric, n_jobs=n_jobs)[0])
