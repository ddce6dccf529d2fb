"""Each job on two worker processes against the same job on one machine."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import ryvas
import ryvas.dask
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["workers", "local"])
def scheduler(request, client):
    with dask.config.set(scheduler=client if request.param == "workers" else "threads"):
        yield


def uneven(rows):
    """Partitions of unequal size, two of them empty and one a single row."""
    sizes = (0, len(rows) // 2, 1, 0, len(rows) // 5)
    return da.from_array(rows, chunks=((*sizes, len(rows) - sum(sizes)), -1))


def places():
    """Skewed places on both sides of the 180th meridian, in radians."""
    rng = np.random.default_rng(2)
    degrees = rng.normal(size=(3000, 2)) * rng.choice([0.02, 0.5, 4], (3000, 1)) + [-17, 180]
    degrees[:, 1] = (degrees[:, 1] + 180) % 360 - 180
    return np.radians(degrees)


def grid():
    return np.random.default_rng(3).integers(0, 40, (1500, 2)).astype(np.float32)


def texts():
    rng = np.random.default_rng(4)
    words = rng.integers(0, 5000, (400, 60)).astype(str)[rng.integers(0, 400, 900)]
    words[np.arange(900), rng.integers(0, 60, 900)] = "edited"
    return pd.Series([*map(" ".join, words), "", "", "short", "short"])


@pytest.mark.parametrize(
    ("rows", "eps", "metric"),
    [(places(), 0.002, "haversine"), (grid(), 1.0, "euclidean"), (np.ones((40, 1)), 0.0, "manhattan")],
)
def test_dbscan(scheduler, rows, eps, metric):
    weights = 1.0 + (rows[:, 0] > rows[0, 0])
    whole = ryvas.DBSCAN(eps, min_samples=7, metric=metric).fit(rows, sample_weight=weights)
    spread = ryvas.dask.DBSCAN(eps, min_samples=7, metric=metric).fit(uneven(rows), sample_weight=weights)
    assert_array_equal(spread.labels_.compute(), whole.labels_)
    assert_array_equal(np.flatnonzero(spread.core_sample_mask_.compute()), whole.core_sample_indices_)


@pytest.mark.parametrize(
    ("rows", "metric"),
    [
        (places(), "haversine"),
        (grid(), "euclidean"),
        (np.sort(grid(), axis=0), "manhattan"),
        (grid() + 1, "extended-jaccard"),
    ],
)
def test_knn(scheduler, rows, metric):
    found, (distances, indices) = (
        ryvas.dask.knn(uneven(rows), 6, metric=metric),
        ryvas.knn(rows, 6, metric=metric),
    )
    assert_array_equal(found.indices.compute(), indices)
    assert_array_equal(found.distances.compute(), distances)


def test_graph_methods_take_the_neighbours(scheduler, blobs):
    found = ryvas.dask.knn(dd.from_array(blobs, chunksize=170), 15)
    for estimator in [
        ryvas.JarvisPatrick(15),
        ryvas.SNN(15),
        ryvas.Leiden(n_neighbors=15, weighting="jaccard"),
    ]:
        expected = estimator.fit_predict(blobs)
        assert_array_equal(estimator.set_params(metric="precomputed").fit_predict(found), expected)


def test_dedup(scheduler):
    series = dd.from_pandas(texts(), npartitions=6)
    kept = (series.index < 150) | (series.index > 320)
    expected = ryvas.dedup(series[kept].compute(), 0.75)
    assert 100 < len(np.unique(expected)) < len(expected) - 100
    assert_array_equal(ryvas.dask.dedup(series[kept], 0.75).compute(), expected)
    assert_array_equal(
        ryvas.dask.dedup(dd.from_pandas(pd.Series(["a", "b", "c"]), npartitions=2)).compute(), [0, 1, 2]
    )


def test_kmeans(scheduler, blobs):
    whole, spread = (
        ryvas.KMeans(5, init=blobs[:5]).fit(blobs),
        ryvas.dask.KMeans(5, init=blobs[:5]).fit(uneven(blobs)),
    )
    assert_allclose(spread.cluster_centers_, whole.cluster_centers_)
    assert_allclose([spread.inertia_, -spread.score(uneven(blobs))], whole.inertia_)
    assert_array_equal(spread.labels_.compute(), whole.labels_)
    assert_array_equal(spread.predict(uneven(blobs)).compute(), whole.labels_)
    assert_array_equal(
        ryvas.dask.KMeans(4, tol=1e-4).fit_predict(uneven(blobs)), ryvas.KMeans(4).fit_predict(blobs)
    )


def test_assign(scheduler, blobs, tmp_path):
    fitted = ryvas.HDBSCAN(20).fit(blobs)
    fitted.save(tmp_path / "model")
    for model in [fitted, tmp_path / "model"]:
        assert_array_equal(
            ryvas.dask.assign(model, uneven(blobs * 1.1)).compute(), fitted.predict(blobs * 1.1)
        )


def _die_once(weights, marker, block_id=None):
    if block_id == (3,) and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return weights


def test_a_worker_killed_during_the_shuffle_changes_nothing(client, tmp_path):
    rows, marker = grid(), tmp_path / "died"
    # Only the shuffle reads the weights.
    weights = da.ones(len(rows), chunks=250).map_blocks(_die_once, marker, meta=np.empty(0))
    with dask.config.set(scheduler=client):
        spread = ryvas.dask.DBSCAN(1.0, min_samples=6).fit(
            da.from_array(rows, (250, -1)), sample_weight=weights
        )
        labels = spread.labels_.compute()
    assert marker.exists()
    assert_array_equal(labels, ryvas.DBSCAN(1.0, min_samples=6).fit_predict(rows))
