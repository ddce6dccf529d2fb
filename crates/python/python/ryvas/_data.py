"""Users' data in the forms that the native module takes."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Array = NDArray[Any]


def numbers(rows: Any) -> Any:
    """Dense or sparse rows. A C-ordered float32 or float64 array is lent as it is."""
    if sp.issparse(rows):
        rows = rows.tocsr()
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        columns = (
            rows.indices.view(np.uint32) if rows.indices.dtype == np.int32 else rows.indices.astype(np.uint32)
        )
        return rows.indptr.astype(np.uintp), np.ascontiguousarray(columns), _floats(rows.data), rows.shape[1]
    rows = _floats(np.asarray(rows))
    if rows.ndim != 2:
        raise ValueError(f"expected a 2-D array of rows, got {rows.ndim} dimensions")
    return rows


def _floats(values: Array) -> Array:
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    is_narrow = values.dtype.kind == "f" and values.dtype.itemsize <= 4
    return np.require(values, np.float32 if is_narrow else np.float64, ["C", "A"])


def is_plain(rows: Any, least_rows: int = 1) -> bool:
    """Whether scikit-learn's checks, which can outlast a small job, would pass the rows unchanged."""
    if type(rows) is not np.ndarray or rows.ndim != 2 or rows.dtype not in (np.float64, np.float32):
        return False
    with np.errstate(all="ignore"):
        return len(rows) >= least_rows and rows.size > 0 and bool(np.isfinite(rows.sum()))


def is_frame(data: Any) -> bool:
    """Whether it is a pandas or Polars data frame."""
    return hasattr(data, "columns") and hasattr(data, "dtypes")


def _series(frame: Any) -> list[Any]:
    return frame.get_columns() if hasattr(frame, "get_columns") else [series for _, series in frame.items()]


def _is_numeric(dtype: Any) -> bool:
    if hasattr(dtype, "is_numeric"):
        return dtype.is_numeric() or str(dtype) == "Boolean"
    return dtype.kind in "biuf"


def is_mixed(data: Any) -> bool:
    """Whether it is a frame with a column that is not numeric."""
    return is_frame(data) and not all(map(_is_numeric, data.dtypes))


def columns(frame: Any) -> list[tuple[str, Any]]:
    """A frame's columns, as numbers or as strings, with their missing cells."""
    return [(str(series.name), _column(series)) for series in _series(frame)]


def _column(series: Any) -> Any:
    is_pandas = hasattr(series, "isna")
    if not _is_numeric(series.dtype):
        missing = series.isna() if is_pandas else series.is_null()
        return [
            None if gap else str(value)
            for value, gap in zip(series.to_list(), missing.to_list(), strict=True)
        ]
    values = series.to_numpy(np.float64, na_value=np.nan) if is_pandas else series.cast(float).to_numpy()
    return np.require(values, np.float64, ["C", "A"])


def texts(data: Any) -> list[str] | None:
    """A list, array or series of strings as a list, in which a missing one is empty; otherwise None."""
    if sp.issparse(data) or len(getattr(data, "shape", [0])) != 1 or isinstance(data, str):
        return None
    values = data.to_list() if hasattr(data, "to_list") else data
    if (
        not isinstance(values, list | tuple | np.ndarray)
        or getattr(values, "dtype", np.dtype("O")).kind not in "OUT"
    ):
        return None
    first = next((value for value in values if isinstance(value, str) or np.ndim(value) > 0), None)
    return as_strings(values) if isinstance(first, str) else None


def as_strings(values: Any) -> list[str]:
    """Texts, of which a missing one is empty."""
    return [value if isinstance(value, str) else _missing_text(value) for value in values]


def _missing_text(value: Any) -> str:
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    raise ValueError(f"expected texts, but {value!r} is among them")


def any_kind(data: Any) -> Any:
    """Texts, a table or numbers, whichever the data are."""
    return columns(data) if is_mixed(data) else texts(data) or numbers(data)
