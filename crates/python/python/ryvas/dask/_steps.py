"""The native building blocks, for arrays that may have crossed the network and lost their alignment."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import _native


def _call(name: str, *arguments: Any) -> Any:
    aligned = (
        np.require(value, None, ["C", "A"]) if isinstance(value, np.ndarray) else value for value in arguments
    )
    return getattr(_native, name)(*aligned)


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_") or not hasattr(_native, name):
        raise AttributeError(name)
    return partial(_call, name)
