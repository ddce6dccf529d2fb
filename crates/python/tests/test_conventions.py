"""scikit-learn's own checks, and what a process expects of a library."""

import multiprocessing
import pickle
import signal
import threading
import time
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import ryvas
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

PUBLIC = [getattr(ryvas, name) for name in ryvas.__all__]
ESTIMATORS = [kind for kind in PUBLIC if isinstance(kind, type) and issubclass(kind, BaseEstimator)]
CLUSTERERS = [kind for kind in ESTIMATORS if issubclass(kind, ClusterMixin)]

WEIGHT_CHECKS = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ["dense", "sparse"]]
RANDOM_STARTS = dict.fromkeys(WEIGHT_CHECKS, "random starts are drawn from the rows, which repeating changes")
NEIGHBOURS = dict.fromkeys(
    WEIGHT_CHECKS, "a row of weight 0 adds no density, but is still some row's neighbour"
)
EXPECTED_FAILURES = {
    **dict.fromkeys(["KMeans", "MiniBatchKMeans", "KMedoids", "GaussianMixture"], RANDOM_STARTS),
    **dict.fromkeys(["HDBSCAN", "JarvisPatrick", "SNN"], NEIGHBOURS),
    "BisectingKMeans": dict.fromkeys(
        WEIGHT_CHECKS, "a tree has a leaf for each row, and one of weight 0 has no mean"
    ),
    "Rock": {
        "check_clustering": "ROCK compares sets, and rows of real numbers all have the same non-zero columns"
    },
}


@parametrize_with_checks(
    [kind(3) if kind is ryvas.GaussianMixture else kind() for kind in ESTIMATORS],
    expected_failed_checks=lambda estimator: EXPECTED_FAILURES.get(type(estimator).__name__, {}),
)
def test_scikit_learn_accepts(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", CLUSTERERS)
def test_clusterers_pickle_and_predict_in_a_pipeline(kind, blobs):
    pipeline = make_pipeline(StandardScaler(), kind())
    labels = pipeline.fit_predict(blobs)
    agreement = np.mean(pickle.loads(pickle.dumps(pipeline)).predict(blobs) == labels)
    assert agreement >= 0.99


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (ryvas.KMeans(5, random_state=3), "kmeans -k 5 --seed 3"),
        (ryvas.KMedoids(5, metric="manhattan"), "kmedoids -k 5 --metric manhattan"),
        (ryvas.DBSCAN(0.8, min_samples=6), "dbscan --eps 0.8 --min-points 6"),
        (ryvas.HDBSCAN(20), "hdbscan --min-size 20"),
        (ryvas.AgglomerativeClustering(6, linkage="average"), "linkage -k 6 --method average"),
        (ryvas.BisectingKMeans(6), "linkage -k 6 --method bisecting"),
        (ryvas.JarvisPatrick(), "jarvis-patrick"),
        (ryvas.SNN(), "snn"),
        (ryvas.Chameleon(), "chameleon"),
        (ryvas.Opossum(4), "opossum -k 4"),
        (ryvas.Leiden(), "leiden"),
        (ryvas.GaussianMixture(4, tol=1e-4), "gmm -k 4"),
        (ryvas.Valleys(), "valleys"),
        (ryvas.Manifold(3), "manifold -k 3"),
        (ryvas.AutoCluster(), "cluster"),
    ],
)
def test_the_command_line_gives_the_same_labels(estimator, options, blobs, command, tmp_path):
    np.save(tmp_path / "rows.npy", blobs)
    name, *options = options.split()
    command(
        name, tmp_path / "rows.npy", *options, "-o", tmp_path / "labels.npy", "--save", tmp_path / "model"
    )
    assert np.array_equal(estimator.fit_predict(blobs), np.load(tmp_path / "labels.npy"))
    assert np.array_equal(estimator.predict(blobs + 0.3), ryvas.assign(tmp_path / "model", blobs + 0.3))


@pytest.mark.parametrize(
    "estimator",
    [
        ryvas.HDBSCAN(alpha=0.5),
        ryvas.AgglomerativeClustering(connectivity=np.eye(600)),
        ryvas.BisectingKMeans(bisecting_strategy="largest_cluster"),
        ryvas.DBSCAN(metric="mahalanobis"),
        ryvas.DBSCAN(metric=lambda a, b: 0),
        ryvas.DBSCAN(eps=-1),
        ryvas.KMeans(0),
        ryvas.KMeans(n_jobs=0),
    ],
)
def test_what_cannot_be_honoured_raises(estimator, blobs):
    with pytest.raises(ValueError):
        estimator.fit(blobs)


def test_every_layout_gives_the_same_labels(blobs):
    expected = ryvas.DBSCAN(0.9).fit_predict(blobs)
    strided = np.repeat(blobs, 2, axis=1)[:, ::2]
    layouts = [
        np.asfortranarray(blobs),
        strided,
        blobs.astype(">f8"),
        blobs.tolist(),
        sp.coo_array(blobs),
        pd.DataFrame(blobs),
        pl.DataFrame(blobs),
    ]
    for rows in layouts:
        assert np.array_equal(ryvas.DBSCAN(0.9).fit_predict(rows), expected)


def test_an_array_is_not_copied():
    rows = np.random.default_rng(0).random((20_000, 50), np.float32)
    ryvas.KMeans(2).fit(rows[:10])
    tracemalloc.start()
    ryvas.KMeans(2, max_iter=2).fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 4


def test_mixed_frames_cluster_as_their_file_does(samples, command, tmp_path):
    command("kmedoids", samples / "customers.csv", "-k", "3", "-o", tmp_path / "labels.npy")
    for frame in [
        pd.read_csv(samples / "customers.csv"),
        pl.read_csv(samples / "customers.csv", null_values=["NA", "?"]),
    ]:
        fitted = ryvas.KMedoids(3).fit(frame)
        assert fitted.summary_["metric"] == "gower"
        assert np.array_equal(fitted.labels_, np.load(tmp_path / "labels.npy"))
        assert np.array_equal(fitted.predict(frame[list(frame.columns)[::-1]]), fitted.labels_)


def test_texts_are_clustered_and_deduplicated(samples):
    texts = (samples / "documents.txt").read_text().splitlines()
    fitted = ryvas.KMeans(4).fit(texts)
    assert len(fitted.summary_["terms"]) == 4
    assert np.array_equal(fitted.predict(pd.Series(texts)), fitted.labels_)
    groups, keep = ryvas.dedup(["a b c d e f", None, "other words", "A b c d e f", ""], return_keep=True)
    assert (groups.tolist(), keep.tolist()) == ([0, 1, 2, 0, 4], [True, True, True, False, True])


def test_the_report_shows_in_a_notebook(blobs):
    fitted = ryvas.AutoCluster().fit(blobs)
    assert fitted.n_clusters_ == 4
    assert fitted.command_.startswith("ryvas ")
    assert "srcdoc=" in fitted._repr_mimebundle_()["text/html"]


def _count_clusters(rows):
    return ryvas.KMeans(4).fit(rows).n_clusters_


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works(blobs):
    assert _count_clusters(blobs) == 4
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(_count_clusters, [blobs]).get(60) == 4


def test_another_thread_can_interrupt_a_long_job():
    rows = np.random.default_rng(0).random((150_000, 40), np.float32)
    # A process that was started in the background ignores interrupts.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer only fires if the job has released the GIL. Left alone, the job takes minutes.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ryvas.knn(rows, 5, metric="minkowski:3", n_jobs=1)
    signal.signal(signal.SIGINT, earlier)
    assert time.monotonic() - started < 20
