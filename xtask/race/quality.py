#!/usr/bin/env python3
"""Mean adjusted Rand index on public labelled data, for ryvas and its peers at their defaults.

Rows that the reference calls noise are not scored. A row that a method calls noise is a cluster of one.
Exits 1 unless ryvas leads the best peer by --lead.
"""

import argparse
import csv
import gzip
import os
import random
import runpy
import subprocess
import sys
import tempfile
import warnings
from importlib import import_module as lib
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from sklearn import cluster, decomposition, feature_extraction, metrics, mixture, neighbors, preprocessing

DATA = Path(os.environ["RYVAS_DATA"])


def shapes():
    for path in sorted((DATA / "shapes").glob("*.csv")):
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        yield path.stem, table[:, :-1], table[:, -1].astype(int)


def vectors():
    for name in ["pendigits", "optdigits"]:
        table = np.loadtxt(DATA / f"vectors/{name}.arff.gz", delimiter=",", comments=["%", "@"])
        yield name, table[:, :-1], table[:, -1].astype(int)
    yield (
        "pbmc700",
        np.load(DATA / "vectors/pbmc700_pca50.npy"),
        _classes(DATA / "vectors/pbmc700_labels.txt"),
    )


def documents():
    for name in ["la1", "classic", "re0"]:
        with gzip.open(DATA / f"documents/{name}.mat.gz", "rt") as matrix:
            head, *lines = matrix.read().splitlines()
        rows = [np.array(line.split(), float).reshape(-1, 2) for line in lines]
        cells, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
        counts = sp.csr_matrix(
            (cells[:, 1], cells[:, 0].astype(int) - 1, starts), tuple(map(int, head.split()[:2]))
        )
        yield name, counts, _classes(DATA / f"documents/{name}.mat.rclass")


def embeddings():
    for name in ["banking", "news", "biomedical"]:
        with gzip.open(DATA / f"texts/{name}.csv.gz", "rt", newline="") as table:
            truth = np.unique([row["label"] for row in csv.DictReader(table)], return_inverse=True)[1]
        yield name, np.load(DATA / f"texts/{name}.npy").astype(np.float32), truth


SETS = {"shapes": shapes, "vectors": vectors, "documents": documents, "embeddings": embeddings}


def _classes(path):
    return np.unique(path.read_text().splitlines(), return_inverse=True)[1]


def _dense(rows):
    """What a user of the peers does first with term counts: TF-IDF, 100 singular vectors, unit length."""
    if not sp.issparse(rows):
        return np.ascontiguousarray(rows, float)
    weighted = feature_extraction.text.TfidfTransformer(sublinear_tf=True).fit_transform(rows)
    return preprocessing.normalize(decomposition.TruncatedSVD(100, random_state=0).fit_transform(weighted))


def _leiden(rows):
    edges = neighbors.kneighbors_graph(rows, 15)
    graph = lib("igraph").Graph(len(rows), np.column_stack(sp.triu(edges + edges.T).nonzero()))
    random.seed(0)
    return graph.community_leiden("modularity").membership


def _umap(rows):
    """As topic modellers do: five dimensions first."""
    return (
        lib("umap").UMAP(n_components=5, min_dist=0, random_state=0).fit_transform(rows)
        if rows.shape[1] > 5
        else rows
    )


GIVEN_K = {
    "k-means": lambda x, k: cluster.KMeans(k, n_init=10, random_state=0).fit_predict(x),
    "UMAP, k-means": lambda x, k: cluster.KMeans(k, n_init=10, random_state=0).fit_predict(_umap(x)),
    "Gaussian mixture": lambda x, k: mixture.GaussianMixture(k, random_state=0).fit_predict(x),
    "spectral": lambda x, k: cluster.SpectralClustering(
        k, affinity="nearest_neighbors", random_state=0
    ).fit_predict(x),
    "Genie": lambda x, k: lib("genieclust").Genie(k).fit_predict(x),
    "Lumbermark": lambda x, k: lib("lumbermark").Lumbermark(k).fit_predict(x),
    "chameleon-cluster": lambda x, k: lib("pychameleon").Chameleon(n_clusters=k).fit_predict(x),
}
WITHOUT_K = {
    "HDBSCAN": lambda x, _: lib("hdbscan").HDBSCAN(15).fit_predict(x),
    "UMAP, HDBSCAN": lambda x, _: lib("hdbscan").HDBSCAN(15).fit_predict(_umap(x)),
    "EVoC": lambda x, _: lib("evoc").EVoC(random_state=0).fit_predict(x.astype(np.float32)),
    "PLSCAN": lambda x, _: lib("fast_hdbscan").PLSCAN().fit_predict(x),
    "Leiden": lambda x, _: _leiden(x),
}
LEFT_OUT = {  # peers that are not made for the kind
    "shapes": ["UMAP, k-means", "UMAP, HDBSCAN", "EVoC"],
    "vectors": ["chameleon-cluster", "EVoC"],
    "documents": ["chameleon-cluster"],
    "embeddings": ["chameleon-cluster"],
}


def score(truth, labels):
    labels = np.asarray(labels, np.int64)
    labels = np.where(labels < 0, -1 - np.arange(len(labels)), labels)
    return metrics.adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def ours(binary, command, rows, k):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("rows.npz" if sp.issparse(rows) else "rows.npy")
        (sp.save_npz if sp.issparse(rows) else np.save)(path, rows)
        subprocess.run(
            [binary, *command.split(), path, *(["-k", str(k)] if k else []), "-q", "-o", f"{folder}/out.npy"],
            check=True,
        )
        return np.load(f"{folder}/out.npy")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=SETS)
    parser.add_argument("--without-k", action="store_true", help="nobody is told the number of clusters")
    parser.add_argument("--ryvas", type=Path, help="our binary; without it only the peers run")
    parser.add_argument("--command", default="cluster", help="our subcommand and its options")
    parser.add_argument("--peers", nargs="*", help="only these peers")
    parser.add_argument("--lead", type=float, default=0.0)
    parser.add_argument("--sets", default=__file__, help="a Python file whose SETS are used")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    peers = WITHOUT_K if options.without_k else GIVEN_K
    peers = {name: peers[name] for name in options.peers or peers if name not in LEFT_OUT[options.kind]}
    table = []
    print(f"{'':24}", *(f"{name[:10]:>10}" for name in [*peers, "ryvas"]))
    for name, rows, truth in runpy.run_path(options.sets)["SETS"][options.kind]():
        k, dense = None if options.without_k else int(truth.max()) + 1, _dense(rows)
        results = [peer(dense, k) for peer in peers.values()]
        if options.ryvas:
            results.append(ours(options.ryvas.resolve(), options.command, rows, k))
        table.append([score(truth, labels) for labels in results])
        print(f"{name:24}", *(f"{value:10.3f}" for value in table[-1]), flush=True)
    means = np.mean(table, axis=0)
    print(f"{f'mean of {len(table)}':24}", *(f"{value:10.3f}" for value in means))
    print(f"best peer for each set, with hindsight: {np.array(table)[:, : len(peers)].max(1).mean():.3f}")
    if options.ryvas:
        print(f"ryvas {means[-1]:.3f}, best peer {means[:-1].max():.3f}, wanted lead {options.lead}")
        return int(means[-1] < means[:-1].max() + options.lead)


if __name__ == "__main__":
    sys.exit(main())
