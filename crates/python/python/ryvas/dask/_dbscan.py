"""DBSCAN in cells that overlap.

A cell holds its own rows and all within 2 eps of it. It then knows exactly which rows within eps of it are
core, and so the group of each row of its own. Groups of two cells are one cluster if they share a core row.
"""

from typing import Any

import dask
import numpy as np
from dask.delayed import delayed

from .. import _density
from .._recipe import only
from . import _cells
from ._parts import Parts, persisted, route

SAMPLE_FOR_A_CELL = 500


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
        cells = delayed(_cells.divide)(
            [delayed(_cells.draw)(block, measure, step) for block in parts.blocks], count
        ).compute()
        cells = delayed(cells, traverse=False)

        weights = parts.weights(sample_weight)
        spread = [
            delayed(_cells.spread)(block, start, weight, cells, measure, eps)
            for (start, block), weight in zip(parts.numbered(), weights, strict=True)
        ]
        columns = {"row": np.int64, "owner": np.int32, "is_shared": bool} | {
            f"x{at}": np.float64 for at in range(width)
        }
        columns |= {} if sample_weight is None else {"weight": np.float64}
        filled = enumerate(route(spread, columns, count, max(parts.sizes)))
        found = persisted(
            [delayed(_cells.cluster_cell)(rows, cell, measure.name, eps, min_points) for cell, rows in filled]
        )

        shared = route([cell["shared"] for cell in found], {"row": np.int64, "group": np.int64}, count)
        numbers = delayed(_cells.number_groups)(
            [cell["groups"] for cell in found], list(map(delayed(_cells.pair_groups), shared))
        ).persist()
        starts = delayed(np.array(parts.starts))
        labelled = [delayed(_cells.label)(cell["owned"], numbers, starts) for cell in found]
        columns = {"row": np.int64, "label": np.int32, "is_core": bool}
        returned = route(labelled, columns, count, max(parts.sizes))
        results = persisted(list(map(delayed(_cells.in_row_order), returned)))
        self.labels_ = parts.array([result[0] for result in results], np.int32)
        self.core_sample_mask_ = parts.array([result[1] for result in results], bool)
        self.n_clusters_ = int(dask.compute(self.labels_.max())[0]) + 1
        return self

    def _fitted_model(self) -> Any:
        raise ValueError("the rows of a DBSCAN on Dask stay distributed, so it has no model for new rows")
