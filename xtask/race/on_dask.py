#!/usr/bin/env python3
"""Measures ryvas.dask, which must be installed: `on_dask.py shuffled|workers|dask-ml|memory`."""

import logging
import sys
from contextlib import contextmanager
from time import perf_counter
from unittest.mock import patch

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import ryvas.dask
from distributed import Client, LocalCluster, wait


@contextmanager
def workers(count, memory=None):
    options = dict(host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=logging.ERROR)
    with (
        LocalCluster(n_workers=count, threads_per_worker=1, memory_limit=memory, **options) as cluster,
        Client(cluster),
    ):
        yield


def _points(block, rows, width):
    groups, rng = np.random.default_rng(0).uniform(0, 1000, (200, width)), np.random.default_rng(block + 1)
    return groups[rng.integers(0, 200, rows)] + rng.normal(0, 5, (rows, width))


def points(blocks, rows, width):
    parts = (dask.delayed(_points)(block, rows, width) for block in range(blocks))
    return da.concatenate([da.from_delayed(part, (rows, width), float) for part in parts])


def _texts(block, rows, words):
    """One text in ten is also in the neighbouring block."""
    rng, letters = np.random.default_rng(block + 1), (rows, words, 6)
    cells = rng.integers(97, 123, letters, np.uint8)
    cells[: rows // 10] = np.random.default_rng([0, block // 2]).integers(
        97, 123, cells[: rows // 10].shape, np.uint8
    )
    cells[:, :, -1] = 32
    return pd.Series([text.tobytes().decode() for text in cells])


def texts(blocks, rows, words):
    return dd.from_map(_texts, range(blocks), args=[rows, words], meta=pd.Series(dtype=str))


def timed(job):
    started = perf_counter()
    job()
    return perf_counter() - started


def shuffled():
    """The bytes that each job hands to Dask's shuffle, for each input row."""
    from ryvas.dask import _dbscan, _dedup, _parts

    jobs = {
        "DBSCAN, 2 columns, 8 cells": (
            _dbscan,
            400_000,
            lambda: ryvas.dask.DBSCAN(0.5).fit(points(8, 50_000, 2)),
        ),
        "dedup, texts of 900 bytes": (_dedup, 40_000, lambda: ryvas.dask.dedup(texts(8, 5000, 150))),
    }
    for name, (module, rows, job) in jobs.items():
        sizes = []

        def route(*arguments, sizes=sizes):
            routed = _parts.route(*arguments)
            sizes.append(sum(frame.memory_usage(deep=True).sum() for frame in dask.compute(*routed)))
            return routed

        with patch.object(module, "route", route):
            job()
        print(name, "bytes a row in each shuffle:", [round(int(size) / rows, 1) for size in sizes])


def scaling():
    """Two one-thread workers against one."""
    seconds = []
    for count in [1, 2]:
        with workers(count):
            wide, flat = dask.persist(points(8, 125_000, 32), points(8, 500_000, 2))
            wait([wide, flat])
            jobs = {
                "KMeans": lambda wide=wide: ryvas.dask.KMeans(200, init=_points(0, 200, 32), max_iter=10).fit(
                    wide
                ),
                "DBSCAN": lambda flat=flat: ryvas.dask.DBSCAN(0.5, min_samples=20).fit(flat),
                "knn": lambda wide=wide: wait(
                    ryvas.dask.knn(wide[:200_000].rechunk((50_000, -1)), 10).indices.persist()
                ),
                "dedup": lambda: ryvas.dask.dedup(texts(8, 25_000, 150)).max().compute(),
            }
            seconds.append({name: timed(job) for name, job in jobs.items()})
    for name, (one, two) in ((name, (seconds[0][name], seconds[1][name])) for name in seconds[0]):
        print(f"{name:8} one worker {one:.2f} s, two {two:.2f} s: {one / two:.2f}x")


def against_dask_ml():
    from dask_ml.cluster import KMeans

    with workers(2):
        rows = points(8, 125_000, 32).persist()
        wait(rows)
        options = dict(init=_points(0, 200, 32), max_iter=10, tol=0)
        ours, theirs = (
            timed(lambda kind=kind: wait(kind(200, **options).fit(rows).labels_.persist()))
            for kind in [ryvas.dask.KMeans, KMeans]
        )
    print(f"ryvas {ours:.2f} s, dask-ml {theirs:.2f} s: {theirs / ours:.1f}x")


def memory():
    """Inputs of 6 GB, on two workers of 750 MB."""
    with workers(2, "750MB"):
        print(f"dedup {timed(lambda: ryvas.dask.dedup(texts(400, 2500, 1000)).max().compute()):.0f} s")
    with workers(2, "750MB"):
        rows = points(400, 469_000, 4)
        print(f"DBSCAN {timed(lambda: ryvas.dask.DBSCAN(0.5, min_samples=10).fit(rows)):.0f} s")


if __name__ == "__main__":
    {"shuffled": shuffled, "workers": scaling, "dask-ml": against_dask_ml, "memory": memory}[sys.argv[1]]()
