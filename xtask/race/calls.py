"""The jobs of the sweep. Each takes the rows and gives our command, our Python call and the peers' calls."""

import os

import dbscan as wang
import faiss
import fastcluster
import genieclust
import hdbscan as mcinnes
import igraph
import kmedoids as fasterpam
import numpy as np
import pymetis
import quitefastmst
import ryvas
import scipy.sparse as sp
import sklearnex.cluster
import sklearnex.neighbors
from pykdtree.kdtree import KDTree
from scipy.cluster import hierarchy
from scipy.spatial import cKDTree
from sklearn import cluster, decomposition, metrics, mixture, neighbors, preprocessing
from sparse_dot_topn import sp_matmul_topn

THREADS = len(os.sched_getaffinity(0))
POWERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf, "minkowski:3": 3, "minkowski:1.5": 1.5}


def _named(metric):
    """A metric as scikit-learn and our estimators take it."""
    name, _, power = metric.partition(":")
    return dict(metric=name, p=float(power)) if power else dict(metric=name)


def _as_wanted(x, metric):
    return x.astype(bool) if metric == "jaccard" else x


def _is_plain(x, metric):
    return metric == "euclidean" and not sp.issparse(x) and x.ndim == 2


def _command(words, metric):
    """Our files hold places in degrees, so those have no command here."""
    return None if metric == "haversine" else f"{words} --metric {metric}"


def knn(x, k=10, metric="euclidean"):
    def search(module):
        found = module.NearestNeighbors(n_neighbors=k, n_jobs=-1, **_named(metric))
        return lambda: found.fit(_as_wanted(x, metric)).kneighbors()

    def flat():
        rows = np.ascontiguousarray(preprocessing.normalize(x) if metric == "cosine" else x, np.float32)
        kinds = {"manhattan": faiss.METRIC_L1, "chebyshev": faiss.METRIC_Linf}
        faiss.knn(rows, rows, k + 1, kinds.get(metric, faiss.METRIC_L2))

    peers = {}
    if sp.issparse(x) and metric == "cosine":
        peers["sparse_dot_topn"] = lambda: sp_matmul_topn(x, x.T, k + 1, sort=True, n_threads=THREADS)
    elif metric == "hamming":
        peers["faiss"] = lambda: faiss.knn_hamming(*[np.packbits(x > 0, axis=1)] * 2, k + 1)
    elif not sp.issparse(x):
        if _is_plain(x, metric) and 1 < x.shape[1] <= 20:
            peers["quitefastmst"] = lambda: quitefastmst.knn_euclid(x, k)
        if _is_plain(x, metric) and x.shape[1] < 128:
            peers["pykdtree"] = lambda: KDTree(x).query(x, k + 1)
        elif metric in POWERS and x.shape[1] < 128:
            peers["scipy"] = lambda: cKDTree(x).query(x, k + 1, p=POWERS[metric], workers=-1)
        if x.shape[1] > 8 and metric in ("euclidean", "cosine", "manhattan", "chebyshev"):
            peers["faiss"] = flat
            peers["sklearnex"] = search(sklearnex.neighbors)
    if len(peers) < 2 or x.shape[0] <= 1000:
        peers["scikit-learn"] = search(neighbors)
    return _command(f"knn --neighbors {k}", metric), lambda: ryvas.knn(x, k, metric=metric), peers


def query(x, rows=1000):
    """New rows against fitted ones."""
    new = x[:rows] * 1.01

    def search(kind):
        return lambda: kind(n_neighbors=10).fit(x).kneighbors(new)

    peers = {"sklearnex": search(sklearnex.neighbors.NearestNeighbors)}
    if x.shape[1] < 16:
        peers["pykdtree"] = lambda: KDTree(x).query(new, 10)
    else:
        peers["faiss"] = lambda: faiss.knn(new.astype(np.float32), x.astype(np.float32), 10)
    return None, search(ryvas.KNeighborsTransformer), peers


def dbscan(x, within=20, metric="euclidean"):
    """`eps` holds about `within` rows around a typical row."""
    rows, named = _as_wanted(x, metric), _named(metric)
    near = np.sort(metrics.pairwise_distances(rows[:: x.shape[0] // 9], rows, **named), axis=1)[:, within]
    eps = float(np.median(near)) or 0.1
    peers = {"scikit-learn": lambda: cluster.DBSCAN(eps, min_samples=10, n_jobs=-1, **named).fit(rows)}
    if _is_plain(x, metric):
        peers = {"sklearnex": lambda: sklearnex.cluster.DBSCAN(eps, min_samples=10).fit(x), **peers}
        if 2 <= x.shape[1] <= 20:
            peers = {"dbscan (Wang)": lambda: wang.DBSCAN(x.astype(float), eps, 10), **peers}
    ours = ryvas.DBSCAN(eps, min_samples=10, **named)
    return _command(f"dbscan --eps {eps} --min-points 10", metric), lambda: ours.fit(x), peers


def hdbscan(x, points=10, metric="euclidean"):
    peers = {"hdbscan": lambda: mcinnes.HDBSCAN(30, points - 1, metric=metric).fit(_as_wanted(x, metric))}
    if _is_plain(x, metric) and x.shape[1] > 1:
        # The spanning tree alone, which flatters the peer.
        peers = {"quitefastmst": lambda: quitefastmst.mst_euclid(x, points - 1), **peers}
    if metric == "cosine":
        peers = {"scikit-learn": lambda: cluster.HDBSCAN(30, points, metric=metric, n_jobs=-1).fit(x)}
    ours = ryvas.HDBSCAN(30, points, metric=metric)
    return _command(f"hdbscan --min-size 30 --min-points {points}", metric), lambda: ours.fit(x), peers


def linkage(x, method, metric="euclidean"):
    theirs, rows, peers = metric.replace("manhattan", "cityblock"), _as_wanted(x, metric), {}
    if method == "single" and _is_plain(x, metric) and x.shape[1] > 1:
        peers["genieclust"] = lambda: genieclust.Genie(2, gini_threshold=1.0).fit(x)
    if x.ndim == 2 and method in ("single", "ward", "centroid", "median"):
        peers["fastcluster vector"] = lambda: fastcluster.linkage_vector(rows, method, theirs)
    if x.ndim == 1 or len(x) <= 30_000:
        peers["fastcluster"] = lambda: fastcluster.linkage(rows, method, theirs)
    if x.size <= 20_000:
        peers["scipy"] = lambda: hierarchy.linkage(rows, method, theirs)
    command = _command(f"linkage --method {method} -k 2", metric) if x.ndim == 2 else None
    return command, lambda: ryvas.linkage(x, method, metric), peers


def lloyd(x, k, rounds=15):
    start = x[np.random.default_rng(0).choice(x.shape[0], k, replace=False)]
    start = start.toarray() if sp.issparse(start) else start

    def fit(module, **options):
        return lambda: module.KMeans(k, init=start, n_init=1, max_iter=rounds, tol=0, **options).fit(x)

    def by_faiss():
        model = faiss.Kmeans(
            x.shape[1], k, niter=rounds, min_points_per_centroid=1, max_points_per_centroid=len(x)
        )
        model.train(x.astype(np.float32), init_centroids=start.astype(np.float32))

    peers = {"scikit-learn": fit(cluster)}
    if not sp.issparse(x):
        peers |= {"sklearnex": fit(sklearnex.cluster), "faiss": by_faiss}
    if x.shape[0] * k < 2e7:
        peers["elkan"] = fit(cluster, algorithm="elkan")
    return None, fit(ryvas), peers


def _twins(command, name, x, *arguments, modules=(cluster,), ours=(), **theirs):
    """Estimators of one name, at their defaults but for `ours` and `theirs`."""

    def fit(module, options):
        return lambda: getattr(module, name)(*arguments, random_state=0, **options).fit(x)

    peers = {module.__name__.split(".")[0]: fit(module, theirs) for module in modules}
    return command, fit(ryvas, dict(ours)), peers


def kmeans(x, k):
    return _twins(f"kmeans -k {k}", "KMeans", x, k, modules=[cluster, sklearnex.cluster], n_init=10)


def one_start(x, k):
    command = f"kmeans -k {k} --variant lloyd --no-search --restarts 1 --tolerance 1e-4"
    ours = dict(algorithm="lloyd", n_init=1, tol=1e-4)
    return _twins(command, "KMeans", x, k, modules=[cluster, sklearnex.cluster], ours=ours)


def minibatch(x, k):
    return _twins(f"kmeans -k {k} --variant mini-batch", "MiniBatchKMeans", x, k)


def bisecting(x, k):
    return _twins(f"linkage --method bisecting -k {k}", "BisectingKMeans", x, k)


def gmm(x, k):
    return _twins(f"gmm -k {k}", "GaussianMixture", x, k, modules=[mixture])


def svd(x, rank):
    return _twins(f"svd --rank {rank}", "TruncatedSVD", x, rank, modules=[decomposition])


def predict(x, k):
    def call(module):
        fitted = module.KMeans(k, init=x[:k], n_init=1, max_iter=1).fit(x[: 3 * k])
        return lambda: fitted.predict(x)

    return None, call(ryvas), {"scikit-learn": call(cluster), "sklearnex": call(sklearnex.cluster)}


def kmedoids(x, k, metric="euclidean"):
    def theirs():
        matrix = metrics.pairwise_distances(_as_wanted(x, metric), metric=metric)
        fasterpam.fasterpam(matrix, k, random_state=0, n_cpu=THREADS if x.shape[0] >= 1000 else 1)

    ours = ryvas.KMedoids(k, metric=metric)
    return _command(f"kmedoids -k {k}", metric), lambda: ours.fit(x), {"kmedoids": theirs}


def score(x, name, k=10, **options):
    """A score of scikit-learn's, of random labels."""
    labels, truth = np.random.default_rng(0).integers(0, k, (2, x.shape[0]))
    first = x if name in ("silhouette", "davies_bouldin", "calinski_harabasz") else truth

    def call(module):
        return lambda: getattr(module, f"{name}_score")(first, labels, **options)

    return None, call(ryvas), {"scikit-learn": call(metrics)}


def leiden(x):
    graph = igraph.Graph(x.shape[0], np.column_stack(sp.triu(x).nonzero()))
    peers = {"igraph": lambda: graph.community_leiden("modularity", n_iterations=2)}
    return None, lambda: ryvas.Leiden(metric="similarity").fit(x), peers


def partition(x, k):
    edges = pymetis.CSRAdjacency(x.indptr, x.indices)
    peers = {"METIS": lambda: pymetis.part_graph(k, edges, recursive=False)}
    return None, lambda: ryvas.partition(x, k), peers
