"""Near-duplicate texts. Band keys are shuffled for all rows, and texts only for those that share a key."""

from typing import Any

import numpy as np
import pandas as pd
from dask.delayed import delayed

from .. import _data, _recipe
from .._data import Array
from . import _steps
from ._parts import Parts, persisted, route

ODD = np.uint64(0x9E3779B97F4A7C15)


def dedup(
    texts: Any, threshold: float = 0.8, *, shingle: int = 5, hashes: int = 128, random_state: Any = None
) -> Any:
    """`ryvas.dedup` for a Dask series of texts: each row's group, as the number of its first row."""
    parts, settings = Parts.of(texts), (shingle, threshold, hashes, _recipe.seed(random_state))
    count, starts = len(parts.blocks), parts.starts
    _steps.band_keys([], *settings, 1)
    keys = [delayed(_keys)(block, start, settings, count) for start, block in parts.numbered()]
    buckets = [
        delayed(_buckets)(keyed, starts) for keyed in route(keys, {"row": np.int64, "key": np.uint64}, count)
    ]
    columns = {"row": np.int64, "bucket": np.uint64}
    wanted = persisted(route(buckets, columns | {"first": np.int64}, count))
    sent = [
        delayed(_with_texts)(members, block, start, count)
        for members, (start, block) in zip(wanted, parts.numbered(), strict=True)
    ]
    pairs = [
        delayed(_verify)(members, shingle, threshold)
        for members in route(sent, columns | {"text": "string[pyarrow]"}, count)
    ]
    groups = delayed(_join)(pairs).persist()
    return parts.array(list(map(delayed(_firsts), [groups] * count, starts, starts[1:])), np.int64)


def _keys(texts: Any, start: int, settings: tuple[int, float, int, int], count: int) -> pd.DataFrame:
    keys = _steps.band_keys(_data.as_strings(texts.tolist()), *settings, 1)
    rows = np.flatnonzero(keys[:, 0])
    by_band = (keys[rows] + ODD * np.arange(keys.shape[1], dtype=np.uint64)).ravel()
    return pd.DataFrame(
        {"to": by_band % np.uint64(count), "row": np.repeat(rows + start, keys.shape[1]), "key": by_band}
    )


def _buckets(keyed: pd.DataFrame, starts: list[int]) -> pd.DataFrame:
    """The rows that share a key. A bucket is named by its rows, so a repeated one is verified once."""
    shared = keyed[keyed.duplicated("key", keep=False)]
    rows, keys = shared["row"].to_numpy(), shared["key"].to_numpy()
    by_key = pd.DataFrame({"row": rows, "hash": pd.util.hash_array(rows)}).groupby(keys)
    names = {"bucket": by_key["hash"].transform("sum"), "first": by_key["row"].transform("min")}
    return pd.DataFrame({"to": np.searchsorted(starts, rows, "right") - 1, "row": rows, **names})


def _with_texts(members: pd.DataFrame, texts: Any, start: int, count: int) -> pd.DataFrame:
    """Buckets with the same first row go to one task, which gets each text once."""
    members = members.drop_duplicates().reset_index(drop=True)
    members["to"] = pd.util.hash_array(members["first"].to_numpy()) % np.uint64(count)
    sent = members["row"][~members.duplicated(["to", "row"])]
    chosen = pd.Series(texts).iloc[sent.to_numpy() - start].tolist()
    return members.assign(text=pd.Series(_data.as_strings(chosen), sent.index, "string[pyarrow]"))


def _verify(members: pd.DataFrame, shingle: int, threshold: float) -> Array:
    texts, members = (
        members.dropna().sort_values("row"),
        members[["bucket", "row"]].sort_values(["bucket", "row"]),
    )
    rows = texts["row"].to_numpy()
    starts = np.append(np.unique(members["bucket"], return_index=True)[1], len(members)).astype(np.uintp)
    numbers = rows.searchsorted(members["row"]).astype(np.uint32)
    return rows[_steps.verify_buckets(texts["text"].tolist(), numbers, starts, shingle, threshold, 1)]


def _join(pairs: list[Array]) -> tuple[Array, Array]:
    """The rows that have a duplicate, in rising order, and the first row of each one's group."""
    rows, ends = np.unique(np.concatenate(pairs), return_inverse=True)
    groups = _steps.components(len(rows), ends.reshape(-1, 2).astype(np.uint32))
    return rows, rows[np.unique(groups, return_index=True)[1]][groups]


def _firsts(groups: tuple[Array, Array], start: int, end: int) -> Array:
    firsts, here = np.arange(start, end), slice(*groups[0].searchsorted([start, end]))
    firsts[groups[0][here] - start] = groups[1][here]
    return firsts
