"""Each job as a race: our command, the peers' calls, and the measure of a result's quality."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module as lib
from pathlib import Path
from time import perf_counter

import numpy as np

THREADS = len(os.sched_getaffinity(0))


@dataclass
class Job:
    command: str  # after `ryvas`; {input} and {folder} are filled in, and `-o FILE.npy` is added
    peers: dict[str, Callable]  # the first gives the reference result
    quality: Callable  # (rows, result, reference) -> about 1.0 where as good as the reference
    floor: float  # a result of lower quality does not count, ours or a peer's
    prepare: Callable | None = None  # (folder, rows): writes further inputs


@dataclass
class Race:
    make: Callable  # writes the input
    shape: dict  # its arguments; `n` is multiplied by --scale
    job: Job
    goal: float  # the fastest good peer's time over ours
    mib: int  # our peak memory


@dataclass
class Timed:
    """The result of a peer that runs outside Python and times itself."""

    result: np.ndarray
    seconds: float


def agreement(_rows, labels, reference):
    return lib("sklearn.metrics").adjusted_rand_score(reference, labels)


def _r(rows, setup, call):
    with tempfile.TemporaryDirectory() as folder:
        np.asarray(rows, np.float64).T.tofile(f"{folder}/in")
        script = f"""x <- matrix(readBin("{folder}/in", "double", {rows.size}), {len(rows)}); {setup}
            seconds <- system.time(labels <- {call})[["elapsed"]]
            writeBin(c(seconds, as.double(labels)), "{folder}/out")"""
        subprocess.run(["Rscript", "-e", script], check=True, capture_output=True)
        out = np.fromfile(f"{folder}/out")
    return Timed(out[1:].astype(np.int64), out[0])


def _without_self(found, k):
    others = found != np.arange(len(found))[:, None]
    return np.take_along_axis(found, np.argsort(~others, axis=1, kind="stable")[:, :k], axis=1)


def knn(k, peers, metric="euclidean", approximate=False):
    def faiss_search(index, rows):
        index.add(rows)
        return index.search(rows, k + 1)[1]

    def hnsw(rows):
        index = lib("faiss").IndexHNSWFlat(rows.shape[1], 16)
        index.hnsw.efConstruction, index.hnsw.efSearch = 40, 2 * k
        return faiss_search(index, rows)

    def top_n(rows):
        top = lib("sparse_dot_topn").sp_matmul_topn(rows, rows.T, k + 1, sort=True, n_threads=THREADS)
        return top.indices.reshape(-1, k + 1)

    def search(module):
        return lambda x: (
            lib(module)
            .NearestNeighbors(n_neighbors=k + 1, n_jobs=-1)
            .fit(x)
            .kneighbors(x, return_distance=False)
        )

    def recall(rows, found, _reference):
        found = np.asarray(found, np.int64)
        found = _without_self(found, k) if found.shape[1] > k else found
        sample = np.random.default_rng(0).choice(rows.shape[0], 200, replace=False)
        distances = lib("sklearn.metrics").pairwise_distances(
            rows[sample].astype(float), rows.astype(float), metric
        )
        distances[np.arange(len(sample)), sample] = np.inf
        reach = np.partition(distances, k - 1, axis=1)[:, k - 1] * (1 + 1e-5)
        hits = sum(
            (row[np.unique(found[i])] <= limit).sum()
            for i, row, limit in zip(sample, distances, reach, strict=True)
        )
        return hits / (len(sample) * k)

    calls = {
        "quitefastmst": lambda x: lib("quitefastmst").knn_euclid(x, k)[1],
        "pykdtree": lambda x: lib("pykdtree.kdtree").KDTree(x).query(x, k + 1)[1],
        "scikit-learn": search("sklearn.neighbors"),
        "sklearnex": search("sklearnex.neighbors"),
        "faiss flat": lambda x: faiss_search(lib("faiss").IndexFlatL2(x.shape[1]), x),
        "faiss hnsw": hnsw,
        "pipnn": lambda x: lib("pipnn").self_knn_graph(x, k)[0],
        "pynndescent": lambda x: (
            lib("pynndescent").NNDescent(x, n_neighbors=k + 1, n_jobs=-1).neighbor_graph[0]
        ),
        "sparse_dot_topn": top_n,
    }
    command = f"knn {{input}} --neighbors {k} --metric {metric}" + " --approximate" * approximate
    return Job(command, {name: calls[name] for name in peers}, recall, 0.95 if approximate else 0.999)


def _squared_error(rows, labels):
    sizes = np.bincount(labels)
    rows = rows - rows.mean(0, dtype=float)
    sums = np.stack([np.bincount(labels, column, len(sizes)) for column in rows.T], axis=1)
    return (rows**2).sum() - ((sums**2).sum(1) / np.maximum(sizes, 1)).sum()


def kmeans(k, rounds, peers):
    """Lloyd's rounds from the same first centres (SuperKMeans draws its own)."""

    def start(rows):
        return rows[:k].copy()

    def estimator(module, algorithm):
        return lambda x: (
            lib(module)
            .KMeans(k, init=start(x), n_init=1, max_iter=rounds, tol=0, algorithm=algorithm)
            .fit(x)
            .labels_
        )

    def faiss(rows):
        model = lib("faiss").Kmeans(rows.shape[1], k, niter=rounds, max_points_per_centroid=len(rows))
        model.train(rows, init_centroids=start(rows).astype(np.float32))
        return model.assign(rows)[1]

    def superkmeans(rows):
        model = lib("superkmeans").SuperKMeans(
            k, rows.shape[1], hierarchical=False, iters=rounds, sampling_fraction=1.0, early_termination=False
        )
        return model.assign_training_points(rows, model.train(rows))

    calls = {
        "scikit-learn": estimator("sklearn.cluster", "lloyd"),
        "scikit-learn elkan": estimator("sklearn.cluster", "elkan"),
        "sklearnex": estimator("sklearnex.cluster", "lloyd"),
        "faiss": faiss,
        "superkmeans": superkmeans,
    }
    return Job(
        f"kmeans {{input}} -k {k} --init {{folder}}/start.npy --max-rounds {rounds}",
        {name: calls[name] for name in peers},
        lambda x, labels, reference: (
            _squared_error(x, reference) / _squared_error(x, labels.astype(np.int64))
        ),
        0.995,
        lambda folder, rows: np.save(Path(folder) / "start.npy", start(rows)),
    )


def kmedoids(k):
    def distances(rows):
        return lib("sklearn.metrics").pairwise_distances(rows)

    def cost(rows, labels):
        return sum(distances(rows[labels == label]).sum(0, dtype=float).min() for label in np.unique(labels))

    peers = {
        "kmedoids": lambda x: lib("kmedoids").fasterpam(distances(x), k, random_state=0, n_cpu=THREADS).labels
    }
    return Job(
        f"kmedoids {{input}} -k {k}",
        peers,
        lambda x, labels, reference: cost(x, reference) / cost(x, labels),
        0.995,
    )


def linkage(method, k, peers):
    def cut(tree):
        return lib("scipy.cluster.hierarchy").fcluster(tree, k, "maxclust")

    calls = {
        "fastcluster": lambda x: cut(lib("fastcluster").linkage(x, method)),
        "fastcluster vector": lambda x: cut(lib("fastcluster").linkage_vector(x, method)),
        "scipy": lambda x: cut(lib("scipy.cluster.hierarchy").linkage(x, method)),
        "genieclust": lambda x: lib("genieclust").Genie(k, gini_threshold=1.0).fit_predict(x),
    }
    return Job(
        f"linkage {{input}} --method {method} -k {k}", {name: calls[name] for name in peers}, agreement, 0.999
    )


def dbscan(eps, min_points, peers):
    calls = {
        "dbscan (Wang)": lambda x: lib("dbscan").DBSCAN(x.astype(float), eps, min_points)[0],
        "scikit-learn": lambda x: (
            lib("sklearn.cluster").DBSCAN(eps, min_samples=min_points, n_jobs=-1).fit_predict(x)
        ),
        "sklearnex": lambda x: lib("sklearnex.cluster").DBSCAN(eps, min_samples=min_points).fit_predict(x),
    }
    return Job(
        f"dbscan {{input}} --eps {eps} --min-points {min_points}",
        {name: calls[name] for name in peers},
        agreement,
        0.99,
    )


def hdbscan(min_size, min_points, peers, floor):
    """`min_points` counts the point itself; these peers leave it out. Ties make exact runners differ."""

    def spliced(rows):
        """The fastest spanning tree, condensed by the fastest HDBSCAN code."""
        trees = lib("fast_hdbscan.cluster_trees")
        weights, ends = lib("quitefastmst").mst_euclid(rows, min_points - 1)[:2]
        condensed = trees.condense_tree(
            trees.mst_to_linkage_tree(np.column_stack([ends, weights]).astype(float)), min_size
        )
        return trees.get_cluster_label_vector(
            condensed,
            trees.extract_eom_clusters(condensed, trees.cluster_tree_from_condensed_tree(condensed)),
            0.0,
            len(rows),
        )

    calls = {
        "quitefastmst": spliced,
        "fast_hdbscan": lambda x: (
            lib("fast_hdbscan").HDBSCAN(min_cluster_size=min_size, min_samples=min_points - 1).fit_predict(x)
        ),
        "hdbscan": lambda x: (
            lib("hdbscan").HDBSCAN(min_size, min_points - 1, approx_min_span_tree=False).fit_predict(x)
        ),
    }
    command = f"hdbscan {{input}} --min-size {min_size} --min-points {min_points}"
    return Job(command, {name: calls[name] for name in peers}, agreement, floor)


def jarvis_patrick(k, shared):
    peers = {"R dbscan": lambda x: _r(x, "library(dbscan)", f"jpclust(x, {k}, {shared})$cluster")}
    return Job(
        f"jarvis-patrick {{input}} --neighbors {k} --min-shared {shared} --min-size 1",
        peers,
        agreement,
        0.999,
    )


def snn(k, shared, min_points):
    peers = {
        "R dbscan": lambda x: _r(x, "library(dbscan)", f"sNNclust(x, {k}, {shared}, {min_points})$cluster")
    }
    return Job(
        f"snn {{input}} --neighbors {k} --min-shared {shared} --min-points {min_points}",
        peers,
        agreement,
        0.99,
    )


def rock(theta, k):
    def cba(rows):
        bits = lib("sklearn.preprocessing").OneHotEncoder(sparse_output=False).fit_transform(rows)
        return _r(bits, "library(cba)", f"rockCluster(x, {k}, theta = {theta})$cl")

    return Job(f"rock {{input}} --theta {theta} -k {k}", {"R cba": cba}, agreement, 0.95)


def partition(k):
    def cut(edges, parts):
        if np.bincount(parts).max() > 1.03 * np.ceil(len(parts) / k):
            return np.inf
        source, target = edges.nonzero()
        return (parts[source] != parts[target]).sum()

    def metis(edges):
        pymetis = lib("pymetis")
        return pymetis.part_graph(k, pymetis.CSRAdjacency(edges.indptr, edges.indices), recursive=False)[1]

    def kaminpar(_edges):
        tool = lib("kaminpar")
        loaded = tool.load_graph("graph.graph", tool.GraphFileFormat.METIS)
        started = perf_counter()
        parts = tool.KaMinPar(THREADS, tool.default_context()).compute_partition(loaded, k, 0.03)
        return Timed(np.array(parts), perf_counter() - started)

    peers = {"METIS": metis, "KaMinPar": kaminpar}
    return Job(
        f"partition {{input}} -k {k}",
        peers,
        lambda x, parts, reference: cut(x, reference) / max(cut(x, parts), 1),
        1.0,
    )


def leiden():
    def build(edges):
        return lib("igraph").Graph(edges.shape[0], np.column_stack(lib("scipy.sparse").triu(edges).nonzero()))

    def igraph(edges):
        built, started = build(edges), perf_counter()
        return Timed(
            np.array(built.community_leiden("modularity", n_iterations=2).membership),
            perf_counter() - started,
        )

    def quality(edges, labels, reference):
        built = build(edges)
        return built.modularity(labels.tolist()) / built.modularity(reference.tolist())

    return Job("leiden {input}", {"igraph": igraph}, quality, 0.999)


def svd(rank):
    """Quality is the share of the reference's energy that the projected rows hold."""

    def scipy(solver):
        return lambda x: np.multiply(*lib("scipy.sparse.linalg").svds(x, rank, solver=solver)[:2])

    def energy(scores):
        return np.square(scores, dtype=float).sum()

    peers = {
        "scipy arpack": scipy("arpack"),
        "scipy propack": scipy("propack"),
        "scikit-learn": lambda x: lib("sklearn.decomposition").TruncatedSVD(rank).fit_transform(x),
    }
    return Job(
        f"svd {{input}} --rank {rank}",
        peers,
        lambda _x, ours, reference: 1 - abs(1 - energy(ours) / energy(reference)),
        0.99,
    )


def dedup():
    """From lines of text to groups: 5-word shingles, Jaccard 0.8. Scored against the planted copies."""

    def shingles(line):
        words = line.split()
        return [" ".join(words[start : start + 5]) for start in range(len(words) - 4)]

    def rensa(lines):
        tool, sets = lib("rensa"), [shingles(line) for line in lines]
        started = perf_counter()  # the peers are spared Python's shingling
        sketches, index = tool.RMinHash.from_token_sets(sets, 128, 0), tool.RMinHashLSH(0.8, 128, 16)
        index.insert_many(sketches)
        return Timed(np.array([min(found) for found in index.query_all(sketches)]), perf_counter() - started)

    def fastsketch(lines):
        tool, sets = lib("FastSketchLSH"), [shingles(line) for line in lines]
        started = perf_counter()
        sketches, index = tool.FastSimilaritySketch(128).batch(sets), tool.LSH(128, 16)
        index.insert(sketches)
        found, starts = index.query(sketches, format="csr")
        return Timed(np.minimum.reduceat(found, starts[:-1].astype(np.int64)), perf_counter() - started)

    def planted(lines, groups, _reference):
        truth, copies = np.arange(len(lines)), len(lines) // 5
        truth[-copies:] = truth[:copies]
        return agreement(lines, groups, truth)

    return Job(
        "dedup {input} --shingle 5 --threshold 0.8",
        {"rensa": rensa, "FastSketchLSH": fastsketch},
        planted,
        0.99,
    )


def silhouette(k):
    def labels(rows):
        return lib("sklearn.metrics").pairwise_distances_argmin(rows, rows[:k])

    return Job(
        "silhouette {input} --labels {folder}/labels.npy",
        {"scikit-learn": lambda x: lib("sklearn.metrics").silhouette_samples(x, labels(x))},
        lambda _x, ours, reference: 1 - np.abs(ours - reference).max(),
        0.999,
        lambda folder, rows: np.save(Path(folder) / "labels.npy", labels(rows)),
    )
