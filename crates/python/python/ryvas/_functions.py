"""Methods as plain functions."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from . import _data, _native, _recipe
from ._data import Array
from ._recipe import Measure


def linkage(
    y: Any,
    method: str = "single",
    metric: str = "euclidean",
    optimal_ordering: bool = False,
    *,
    n_jobs: int | None = None,
) -> Array:
    """SciPy's `linkage`: the (n - 1) x 4 matrix of merges, from rows or from condensed distances."""
    is_condensed = np.ndim(y) == 1
    measure = Measure.of("precomputed" if is_condensed else metric)
    data = measure.any_kind(np.reshape(y, (1, -1)) if is_condensed else y)
    found = _recipe.run(dict(name="linkage", method=method, choose="gap"), data, measure, n_jobs=n_jobs)
    if found["summary"]["left_out"] or found["summary"]["rows"] < 2:
        raise ValueError("a linkage needs at least two rows, and a distance between every two")
    tree = found["tree"]
    tree[:, 2] /= measure.unit
    if optimal_ordering:
        from scipy.cluster.hierarchy import optimal_leaf_ordering

        return optimal_leaf_ordering(tree, y, metric)
    return tree


def knn(
    X: Any,
    n_neighbors: int = 15,
    *,
    metric: str | None = None,
    approximate: bool = False,
    return_distance: bool = True,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Any:
    """The distances and numbers of each row's nearest other rows, nearest first, as `kneighbors` gives them.

    A row that has no distance, such as one of zeros under cosine, has the neighbours -1.
    """
    measure, method = Measure.of(metric), dict(name="knn", neighbors=n_neighbors)
    shared: dict[str, Any] = dict(approximate=approximate, seed=_recipe.seed(random_state))
    found = _recipe.run(
        method, measure.any_kind(X), measure, wanted=["distances"] * return_distance, n_jobs=n_jobs, **shared
    )
    rows = found["neighbors"].view(np.int32)
    if return_distance and measure.unit != 1:
        found["distances"] /= measure.unit
    return (found["distances"], rows) if return_distance else rows


def partition(
    graph: Any,
    n_parts: int,
    *,
    imbalance: float = 0.03,
    effort: str = "fast",
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Array:
    """Each vertex's part in a balanced partition with a small cut, from a sparse matrix of edge weights."""
    method = dict(name="partition", k=n_parts, imbalance=imbalance, effort=effort)
    edges = _data.numbers(graph if sp.issparse(graph) else sp.csr_array(graph))
    return _recipe.run(
        method, edges, Measure.of("similarity"), n_jobs=n_jobs, seed=_recipe.seed(random_state)
    )["labels"]


def dedup(
    X: Any,
    threshold: float | None = None,
    *,
    shingle: int | None = None,
    hashes: int | None = None,
    return_keep: bool = False,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Any:
    """Each row's group of near-duplicates, as the number of the group's first row.

    Texts and sparse rows are compared by Jaccard (default 0.8), dense rows by cosine (0.95). `return_keep`
    adds a mask that drops a row only where a kept one is similar to it.
    """
    method = dict(name="dedup", threshold=threshold, shingle=shingle, hashes=hashes)
    found = _recipe.run(method, _data.any_kind(X), Measure(), n_jobs=n_jobs, seed=_recipe.seed(random_state))
    groups = found["group"].ravel().view(np.int32)
    return (groups, found["keep"].ravel()) if return_keep else groups


def load_model(path: str | PathLike[str]) -> _native.Model:
    return _native.Model(Path(path).read_bytes())


def label(model: _native.Model, X: Any, n_jobs: int | None) -> Array:
    data = _data.columns(X) if _data.is_frame(X) and model.columns() else _data.any_kind(X)
    return model.predict(data, _recipe.threads(n_jobs))


def assign(model: str | PathLike[str], X: Any, *, n_jobs: int | None = None) -> Array:
    """Labels rows with a model that an estimator or the command line saved. Places are in degrees."""
    return label(load_model(model), X, n_jobs)
