"""The tasks of DBSCAN. They leave scikit-learn unimported, which would take a good part of a small worker."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._data import Array
from .._recipe import Measure
from . import _steps
from ._parts import number_by_size, release_buffers


@dataclass(frozen=True)
class Cells:
    """A k-d tree over `count` cells, numbered from `first`."""

    first: int
    count: int
    axis: int = 0
    pivot: float = 0.0
    halves: tuple["Cells", ...] = ()

    @classmethod
    def balanced(cls, sample: Array, first: int, count: int) -> "Cells":
        if count == 1 or len(sample) == 0:
            return cls(first, count)
        axis, left = int(sample.std(axis=0).argmax()), count // 2
        pivot = float(np.quantile(sample[:, axis], left / count))
        is_left = sample[:, axis] <= pivot
        halves = (
            cls.balanced(sample[is_left], first, left),
            cls.balanced(sample[~is_left], first + left, count - left),
        )
        return cls(first, count, axis, pivot, halves)

    def near(self, points: Array, rows: Array, margin: float) -> Iterator[tuple[int, Array]]:
        """Each cell with those of `rows` that lie within `margin` of it along every axis."""
        if not self.halves or len(rows) == 0:
            yield self.first, rows
            return
        offsets = points[rows, self.axis] - self.pivot
        yield from self.halves[0].near(points, rows[offsets <= margin], margin)
        yield from self.halves[1].near(points, rows[offsets > -margin], margin)


def _points(rows: Array, measure: Measure, eps: float = 0.0) -> tuple[Array, float]:
    points, reaches = _steps.coordinates(rows, str(measure.name), np.array([eps], float))
    return points, reaches[0]


def draw(block: Any, measure: Measure, step: int) -> Array:
    return _points(measure.numbers(np.asarray(block)[::step]), measure)[0]


def divide(samples: list[Array], count: int) -> Cells:
    return Cells.balanced(np.concatenate(samples), 0, count)


def spread(
    block: Any, start: int, weights: Array | None, cells: Cells, measure: Measure, eps: float
) -> pd.DataFrame:
    """A copy of each row for each cell that it is in or near."""
    values = measure.numbers(block)
    (points, reach), owners, everything = (
        _points(values, measure, eps),
        np.empty(len(values), np.int32),
        np.arange(len(values)),
    )
    for cell, rows in cells.near(points, everything, 0.0):
        owners[rows] = cell
    targets, members = zip(*cells.near(points, everything, 2 * reach), strict=True)
    rows = np.concatenate(members)
    copies = {
        "to": np.repeat(targets, list(map(len, members))),
        "row": rows + start,
        "owner": owners[rows],
        "is_shared": np.bincount(rows)[rows] > 1,
    }
    copies |= {f"x{at}": column[rows] for at, column in enumerate(values.T)}
    return pd.DataFrame(copies if weights is None else copies | {"weight": weights[rows]})


def cluster_cell(
    rows: pd.DataFrame, cell: int, metric: str, eps: float, min_points: int
) -> dict[str, pd.DataFrame]:
    release_buffers()
    values = np.ascontiguousarray(rows.filter(regex=r"^x\d").to_numpy())
    weights = np.ascontiguousarray(rows["weight"]) if "weight" in rows else None
    is_core = _steps.crowded(values, metric, eps, min_points, weights, 1)
    groups = _steps.link(values, metric, eps, is_core, 1).astype(np.int64)
    found = pd.DataFrame(
        {
            "to": rows["owner"].to_numpy(),
            "row": rows["row"].to_numpy(),
            "group": np.where(groups < 0, -1, cell << 32 | groups),
            "is_core": is_core,
        }
    )
    owned = found[found["to"] == cell].drop(columns="to")
    counted = owned[owned["group"] >= 0].groupby("group")["row"].agg(["size", "min"])
    return {"owned": owned, "groups": counted, "shared": found[is_core & rows["is_shared"].to_numpy()]}


def pair_groups(shared: pd.DataFrame) -> Array:
    """The pairs of groups that hold the same core row."""
    pairs = pd.DataFrame(
        {
            "first": shared.groupby("row")["group"].transform("min").to_numpy(),
            "group": shared["group"].to_numpy(),
        }
    )
    return pairs.drop_duplicates().to_numpy()


def number_groups(counted: list[pd.DataFrame], pairs: list[Array]) -> tuple[Array, Array]:
    """All groups in rising order, noise first, and the cluster of each."""
    groups, joined = pd.concat(counted), np.concatenate(pairs)
    names = np.union1d(groups.index, joined)
    parts = _steps.components(len(names), np.ascontiguousarray(names.searchsorted(joined), np.uint32))
    totals = groups.groupby(parts[names.searchsorted(groups.index)]).agg({"size": "sum", "min": "min"})
    clusters = np.full(len(names), -1, np.int32)
    clusters[totals.index] = number_by_size(totals["size"], totals["min"])
    return np.append(-1, names), np.append(-1, clusters[parts])


def label(owned: pd.DataFrame, numbers: tuple[Array, Array], starts: Array) -> pd.DataFrame:
    names, clusters = numbers
    return owned.assign(
        label=clusters[names.searchsorted(owned["group"])],
        to=np.searchsorted(starts, owned["row"], "right") - 1,
    )


def in_row_order(rows: pd.DataFrame) -> tuple[Array, Array]:
    release_buffers()
    order = rows["row"].to_numpy().argsort()
    return rows["label"].to_numpy()[order], rows["is_core"].to_numpy()[order]
