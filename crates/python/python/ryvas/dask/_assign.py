"""Labelling any number of rows."""

from os import PathLike
from typing import Any

import numpy as np
from dask.delayed import delayed

from .._functions import label, load_model
from ._parts import Parts


def assign(model: Any, X: Any) -> Any:
    """Labels a Dask array or data frame with a saved model's file, or with a fitted estimator of `ryvas`."""
    parts = Parts.of(X)
    if isinstance(model, str | PathLike):
        loaded = delayed(load_model(model), traverse=False)
        return parts.array([delayed(label)(loaded, block, 1) for block in parts.blocks], np.int32)
    estimator = delayed(model, traverse=False)
    return parts.array([estimator.predict(block) for block in parts.blocks], np.int32)
