"""DBSCAN in cells that overlap.

A cell holds its own rows and all within 2 eps of it. It then knows exactly which rows within eps of it are
core, and so the group of each row of its own. Groups of two cells are one cluster if they share a core row.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import dask
import numpy as np
import pandas as pd
from dask.delayed import delayed

from .. import _density
from .._data import Array
from .._recipe import Measure, only
from . import _steps
from ._parts import Parts, number_by_size, persisted, route

SAMPLE_FOR_A_CELL = 500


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


class DBSCAN(_density.DBSCAN):
    """`ryvas.DBSCAN` for a Dask array or numeric data frame of few columns, with the same result.

    `labels_` and `core_sample_mask_` are Dask arrays. There are as many cells as partitions.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "DBSCAN":
        only("attach_noise", self.attach_noise, False)
        method, measure, parts = self._method(), self._measure(), Parts.of(X)
        eps, min_points, count = method["eps"], method["min_points"], len(parts.blocks)
        if measure.name is None or eps is None or min_points is None:
            raise ValueError("on Dask, DBSCAN needs eps, min_samples and the name of a metric")
        self.n_features_in_ = width = X.shape[1]
        step = max(parts.starts[-1] // (SAMPLE_FOR_A_CELL * count), 1)
        cells = delayed(_divide)(
            [delayed(_sample)(block, measure, step) for block in parts.blocks], count
        ).compute()
        cells = delayed(cells, traverse=False)

        weights = parts.weights(sample_weight)
        spread = [
            delayed(_spread)(block, start, weight, cells, measure, eps)
            for (start, block), weight in zip(parts.numbered(), weights, strict=True)
        ]
        columns = {"row": np.int64, "owner": np.int32, "is_shared": bool} | {
            f"x{at}": np.float64 for at in range(width)
        }
        columns |= {} if sample_weight is None else {"weight": np.float64}
        filled = enumerate(route(spread, columns, count))
        found = persisted(
            [delayed(_cluster_cell)(rows, cell, measure.name, eps, min_points) for cell, rows in filled]
        )

        shared = route([cell["shared"] for cell in found], {"row": np.int64, "group": np.int64}, count)
        numbers = delayed(_number_groups)(
            [cell["groups"] for cell in found], list(map(delayed(_pair_groups), shared))
        ).persist()
        labelled = [delayed(_label)(cell["owned"], numbers, parts.starts) for cell in found]
        returned = route(labelled, {"row": np.int64, "label": np.int32, "is_core": bool}, count)
        results = persisted(list(map(delayed(_in_row_order), returned)))
        self.labels_ = parts.array([result[0] for result in results], np.int32)
        self.core_sample_mask_ = parts.array([result[1] for result in results], bool)
        self.n_clusters_ = int(dask.compute(self.labels_.max())[0]) + 1
        return self

    def _fitted_model(self) -> Any:
        raise ValueError("the rows of a DBSCAN on Dask stay distributed, so it has no model for new rows")


def _points(rows: Array, measure: Measure, eps: float = 0.0) -> tuple[Array, float]:
    points, reaches = _steps.coordinates(rows, str(measure.name), np.array([eps], float))
    return points, reaches[0]


def _sample(block: Any, measure: Measure, step: int) -> Array:
    return _points(measure.numbers(np.asarray(block)[::step]), measure)[0]


def _divide(samples: list[Array], count: int) -> Cells:
    return Cells.balanced(np.concatenate(samples), 0, count)


def _spread(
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


def _cluster_cell(
    rows: pd.DataFrame, cell: int, metric: str, eps: float, min_points: int
) -> dict[str, pd.DataFrame]:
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


def _pair_groups(shared: pd.DataFrame) -> Array:
    """The pairs of groups that hold the same core row."""
    pairs = pd.DataFrame(
        {
            "first": shared.groupby("row")["group"].transform("min").to_numpy(),
            "group": shared["group"].to_numpy(),
        }
    )
    return pairs.drop_duplicates().to_numpy()


def _number_groups(counted: list[pd.DataFrame], pairs: list[Array]) -> tuple[Array, Array]:
    """All groups in rising order, noise first, and the cluster of each."""
    groups, joined = pd.concat(counted), np.concatenate(pairs)
    names = np.union1d(groups.index, joined)
    parts = _steps.components(len(names), np.ascontiguousarray(names.searchsorted(joined), np.uint32))
    totals = groups.groupby(parts[names.searchsorted(groups.index)]).agg({"size": "sum", "min": "min"})
    clusters = np.full(len(names), -1, np.int32)
    clusters[totals.index] = number_by_size(totals["size"], totals["min"])
    return np.append(-1, names), np.append(-1, clusters[parts])


def _label(owned: pd.DataFrame, numbers: tuple[Array, Array], starts: list[int]) -> pd.DataFrame:
    names, clusters = numbers
    return owned.assign(
        label=clusters[names.searchsorted(owned["group"])],
        to=np.searchsorted(starts, owned["row"], "right") - 1,
    )


def _in_row_order(rows: pd.DataFrame) -> tuple[Array, Array]:
    order = rows["row"].to_numpy().argsort()
    return rows["label"].to_numpy()[order], rows["is_core"].to_numpy()[order]
