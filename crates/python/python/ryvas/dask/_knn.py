"""The exact graph of nearest neighbours, block against block."""

from contextlib import suppress
from typing import Any, NamedTuple

import dask
import numpy as np
import scipy.sparse as sp
from dask.delayed import delayed

from .. import _data, _recipe
from .._data import Array
from .._recipe import Measure
from . import _steps
from ._parts import Parts, persisted

# Each row's candidates, nearest first: distances, padded with infinity, and row numbers.
Lists = tuple[Array, Array]


class Neighbors(NamedTuple):
    """Each row's nearest other rows, as two Dask arrays. Estimators with `metric="precomputed"` take it."""

    distances: Any
    indices: Any

    def tocsr(self) -> Any:
        """The whole graph on this machine, as a sparse matrix of distances."""
        distances, indices = dask.compute(*self)
        starts = np.arange(0, indices.size + 1, indices.shape[1])
        return sp.csr_array((distances.ravel(), indices.ravel(), starts), shape=(len(indices),) * 2)


def knn(X: Any, n_neighbors: int = 15, *, metric: str = "euclidean") -> Neighbors:
    """`ryvas.knn` for a Dask array or numeric data frame, with the same result.

    Two partitions meet unless their bounding boxes are too far apart, so rows that are sorted in space cost
    least.
    """
    measure, parts, k = Measure.of(metric), Parts.of(X), n_neighbors
    if measure.name in (None, "gower"):
        raise ValueError(f"metric={metric!r} does not measure one partition against another")
    if not 0 < k < parts.starts[-1]:
        raise ValueError(f"n_neighbors={k} must be at least 1 and below the {parts.starts[-1]} rows")
    blocks, starts = persisted([delayed(measure.numbers)(block) for block in parts.blocks]), parts.starts
    lists = persisted(
        [delayed(_within)(block, start, k, measure) for block, start in zip(blocks, starts, strict=False)]
    )
    lows, highs, reaches = map(
        np.array,
        zip(
            *dask.compute(*(delayed(_bounds)(*pair, measure) for pair in zip(blocks, lists, strict=True))),
            strict=True,
        ),
    )
    for own, block in enumerate(blocks):
        gaps = np.maximum(lows - highs[own], lows[own] - highs).max(axis=1)
        for other in np.argsort(gaps, kind="stable"):
            if other != own and gaps[other] <= reaches[own]:
                box = lows[other], highs[other]
                lists[own] = delayed(_meet)(lists[own], block, blocks[other], starts[other], box, k, measure)
    lists = persisted(lists)

    # Ties are broken by the rows' values, which only the blocks that hold them know.
    holders = dask.compute(*(delayed(_holders)(found, starts) for found in lists))
    for own, others in enumerate(holders):
        values = [delayed(_tied_values)(lists[own], blocks[other], starts[other]) for other in others]
        lists[own] = delayed(_break_ties)(lists[own], values, k)
    lists = persisted(lists)
    distances = parts.array([found[0] for found in lists], np.float64, k)
    return Neighbors(distances / measure.unit, parts.array([found[1] for found in lists], np.int64, k))


def _within(rows: Array, start: int, k: int, measure: Measure) -> Lists:
    distances, numbers = np.full((len(rows), k), np.inf), np.full((len(rows), k), -1)
    # This refuses rows that have no distance, which the recipe would leave out.
    _steps.knn_among(rows, len(rows), 1, str(measure.name), 1)
    if width := min(k, len(rows) - 1):
        found = _recipe.run(
            dict(name="knn", neighbors=width), _data.numbers(rows), measure, wanted=["distances"], n_jobs=1
        )
        distances[:, :width], numbers[:, :width] = (
            found["distances"],
            found["neighbors"].astype(np.int64) + start,
        )
    return distances, numbers


def _points(rows: Array, distances: Array, measure: Measure) -> tuple[Array, Array]:
    """The rows as points (one point, without coordinates), and each distance's reach along an axis."""
    with suppress(ValueError):
        points, reaches = _steps.coordinates(rows, str(measure.name), np.nan_to_num(distances))
        return points, np.where(np.isinf(distances), np.inf, reaches)
    return np.zeros((len(rows), 1)), np.zeros(len(rows))


def _bounds(rows: Array, lists: Lists, measure: Measure) -> tuple[Array, Array, float]:
    points, reaches = _points(rows, lists[0][:, -1], measure)
    return points.min(axis=0), points.max(axis=0), reaches.max()


def _meet(
    lists: Lists, rows: Array, others: Array, start: int, box: Lists, k: int, measure: Measure
) -> Lists:
    """Adds the nearest of `others` to the lists, which keep all that tie with their k-th."""
    points, reaches = _points(rows, lists[0][:, k - 1], measure)
    near = np.flatnonzero(np.maximum(box[0] - points, points - box[1]).max(axis=1) <= reaches)
    if len(near) == 0:
        return lists
    found, distances = _steps.knn_among(
        np.vstack([others, rows[near]]), len(others), min(k, len(others)), str(measure.name), 1
    )
    distances, found = (
        np.hstack([lists[0][near], distances]),
        np.hstack([lists[1][near], found.astype(np.int64) + start]),
    )
    order = distances.argsort(axis=1, kind="stable")
    distances, found = np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)
    distances[distances > distances[:, [k - 1]]] = np.inf
    width = max(lists[0].shape[1], np.isfinite(distances).sum(axis=1).max())
    padding = (0, 0), (0, width - lists[0].shape[1])
    merged = np.pad(lists[0], padding, constant_values=np.inf), np.pad(lists[1], padding)
    merged[0][near], merged[1][near] = distances[:, :width], found[:, :width]
    return merged


def _is_tied(distances: Array) -> Array:
    repeats = (distances[:, 1:] == distances[:, :-1]) & np.isfinite(distances[:, 1:])
    return np.pad(repeats, ((0, 0), (1, 0))) | np.pad(repeats, ((0, 0), (0, 1)))


def _holders(lists: Lists, starts: list[int]) -> Array:
    return np.unique(np.searchsorted(starts, lists[1][_is_tied(lists[0])], "right") - 1)


def _tied_values(lists: Lists, rows: Array, start: int) -> Array:
    tied = np.unique(lists[1][_is_tied(lists[0])]) - start
    return rows[tied[(tied >= 0) & (tied < len(rows))]]


def _break_ties(lists: Lists, values: list[Array], k: int) -> Lists:
    distances, numbers = lists
    if values:
        is_tied, ranks = _is_tied(distances), np.zeros_like(numbers)
        tied = np.unique(numbers[is_tied], return_inverse=True)[1]
        ranks[is_tied] = np.lexsort(np.concatenate(values).T[::-1]).argsort()[tied]
        numbers = np.take_along_axis(numbers, np.lexsort((ranks, distances)), 1)
    return distances[:, :k], numbers[:, :k]
