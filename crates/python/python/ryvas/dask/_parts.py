"""Collections as lists of partitions, and moving rows between partitions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.base import get_scheduler
from dask.delayed import delayed
from distributed import Client

# Dask's shuffle takes some fifteen times the bytes of the frame in hand, and cannot spill them.
PIECE_BYTES = 3 << 20


@dataclass(frozen=True)
class Parts:
    """The partitions of a collection that are not empty, as tasks, and the size of every partition."""

    blocks: list[Any]
    all_sizes: tuple[int, ...]

    @classmethod
    def of(cls, collection: Any) -> "Parts":
        if isinstance(collection, da.Array):
            collection = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
            blocks, sizes = list(collection.to_delayed().ravel()), collection.chunks[0]
        elif isinstance(collection, dd.DataFrame | dd.Series):
            blocks, sizes = collection.to_delayed(), (np.nan,)
        else:
            raise TypeError(f"expected a Dask array or data frame, not {type(collection).__name__}")
        if np.isnan(sizes).any():
            sizes = dask.compute(*map(delayed(len), blocks))
        if not any(sizes):
            raise ValueError("there are no rows")
        return cls([block for block, size in zip(blocks, sizes, strict=True) if size], tuple(sizes))

    @property
    def sizes(self) -> list[int]:
        return [size for size in self.all_sizes if size]

    @property
    def starts(self) -> list[int]:
        """The number of each block's first row, and then the number of rows."""
        return np.cumsum([0, *self.sizes]).tolist()

    def weights(self, sample_weight: Any) -> Sequence[Any]:
        """The weights of each block's rows, or None for each."""
        if sample_weight is None:
            return [None] * len(self.blocks)
        is_series = isinstance(sample_weight, dd.Series)
        weights = sample_weight.to_dask_array(lengths=True) if is_series else da.asarray(sample_weight)
        if weights.shape != (self.starts[-1],):
            raise ValueError(
                f"sample_weight has the shape {weights.shape}, but there are {self.starts[-1]} rows"
            )
        contiguous = delayed(np.ascontiguousarray)
        return [contiguous(block, np.float64) for block in weights.rechunk((tuple(self.sizes),)).to_delayed()]

    def array(self, results: Sequence[Any], dtype: Any, *width: int) -> Any:
        """One result for each block, as an array with a row for each row of the collection."""
        shapes = ((size, *width) for size in self.sizes)
        return da.concatenate(
            [da.from_delayed(result, shape, dtype) for result, shape in zip(results, shapes, strict=True)]
        )

    def numbered(self) -> Iterator[tuple[int, Any]]:
        """Each block with the number of its first row."""
        return zip(self.starts, self.blocks, strict=False)


def route(frames: Sequence[Any], columns: dict[str, Any], partitions: int, rows_each: int = 0) -> list[Any]:
    """Shuffles each row to the partition that its column "to" names. `columns` types the others.

    `rows_each` is about the most rows in a frame, where that may be large.
    """
    meta = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in {"to": np.int32, **columns}.items()})
    count = 1 + rows_each * sum(getattr(dtype, "itemsize", 0) for dtype in meta.dtypes) // PIECE_BYTES
    pieces = [piece for frame in frames for piece in delayed(_pieces, nout=count)(frame, meta, count)]
    rows, divisions = dd.from_delayed(pieces, meta, verify_meta=False), [*range(partitions), partitions]
    return rows.set_index("to", divisions=divisions, shuffle_method=_shuffle_method()).to_delayed()


def _shuffle_method() -> str:
    """Dask picks "disk" under any client but the default, and there a retried task adds its rows twice."""
    is_cluster = isinstance(getattr(get_scheduler(), "__self__", None), Client)
    return "p2p" if is_cluster else "disk"


def _pieces(frame: pd.DataFrame, meta: pd.DataFrame, count: int) -> list[pd.DataFrame]:
    """The frame in the types of `meta`, cut so that each piece goes to few partitions."""
    release_buffers()
    typed = frame[meta.columns].astype(meta.dtypes)
    order = typed["to"].to_numpy().argsort(kind="stable")
    return [typed.take(rows).reset_index(drop=True) for rows in np.array_split(order, count)]


def release_buffers() -> None:
    """Hands back what the shuffle has freed, which would count against the worker's memory."""
    pa.default_memory_pool().release_unused()


def persisted(tasks: Sequence[Any]) -> list[Any]:
    """The results of `tasks`, kept on the workers, which write to disk what does not fit."""
    results = list(dask.persist(*tasks))
    # Were the next stage submitted at once, the input that both read would be kept until then.
    dask.compute(*map(delayed(id), results))
    return results


def number_by_size(sizes: Any, firsts: Any) -> Any:
    """The cluster number of each group: by falling size, ties by first row."""
    return np.argsort(np.lexsort((firsts, -np.asarray(sizes)))).astype(np.int32)
