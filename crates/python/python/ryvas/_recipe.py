"""From scikit-learn's conventions to a recipe, and running it."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from . import _data, _native
from ._data import Array


@dataclass(frozen=True)
class Measure:
    """A metric as scikit-learn and SciPy name it."""

    name: str | None = None
    precomputed: str | None = None

    @classmethod
    def of(
        cls, metric: Any, p: float | None = None, metric_params: Mapping[str, Any] | None = None
    ) -> "Measure":
        others = dict(metric_params or {})
        p = others.pop("p", p)
        if others:
            raise ValueError(f"metric_params {sorted(others)} are not supported")
        if metric is not None and not isinstance(metric, str):
            raise ValueError("metric must be a name; for a distance of your own, use metric='precomputed'")
        if metric in ("precomputed", "similarity"):
            return cls(precomputed="distances" if metric == "precomputed" else "similarities")
        return cls(f"minkowski:{2 if p is None else p}" if metric == "minkowski" else metric)

    @property
    def unit(self) -> float:
        """Our distances over the caller's. scikit-learn's haversine is in radians, and ours in metres."""
        return _native.EARTH_RADIUS if self.name == "haversine" else 1.0

    def numbers(self, rows: Any) -> Any:
        rows = _data.numbers(rows)
        return np.degrees(rows, dtype=np.float64) if self.name == "haversine" else rows

    def any_kind(self, data: Any) -> Any:
        return self.numbers(data) if self.name == "haversine" else _data.any_kind(data)


def threads(n_jobs: int | None) -> int:
    """The number of threads, where 0 is all."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max((os.cpu_count() or 1) + 1 + int(n_jobs), 1)


def seed(random_state: Any) -> int:
    """None is a fixed seed, so that results repeat."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is not None and not isinstance(random_state, Integral):
        raise ValueError(f"random_state must be None, an integer or a generator, not {random_state!r}")
    return int(random_state or 0)


def only(name: str, value: Any, *allowed: Any) -> None:
    """Refuses a value that would change the result in a way that we cannot honour."""
    if not any(value is other or (np.isscalar(value) and value == other) for other in allowed):
        raise ValueError(f"{name}={value!r} is not supported; it must be {' or '.join(map(repr, allowed))}")


def run(
    method: Mapping[str, Any],
    data: Any,
    measure: Measure,
    *,
    weights: Array | None = None,
    wanted: Sequence[str] = (),
    n_jobs: int | None = None,
    **shared: Any,
) -> dict[str, Any]:
    """Runs a method, given by its name and parameters, of which None means the default."""
    method = {name: value for name, value in method.items() if value is not None}
    centers = method.pop("init") if isinstance(method.get("init"), np.ndarray) else None
    recipe = json.dumps({"method": method, "metric": measure.name, **shared}, default=_plain, allow_nan=False)
    found = _native.run(recipe, data, measure.precomputed, (weights, centers), wanted, threads(n_jobs))
    summary = found["summary"] = json.loads(found["summary"])
    if summary["left_out"]:
        warnings.warn("; ".join(summary["notices"]), stacklevel=3)
    return found


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise ValueError(f"{value!r} is not a valid parameter")
