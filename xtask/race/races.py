"""The races, each with the speed and memory that ryvas must reach."""

import jobs
from data import documents, graph, places, records, texts, vectors
from jobs import Race

TREES = ["quitefastmst", "pykdtree"]
SCANS = ["faiss flat", "scikit-learn", "sklearnex"]
MATRIX = ["fastcluster", "scipy"]

RACES = {
    "knn-2d": Race(places, dict(n=2_000_000, dim=2), jobs.knn(10, TREES), goal=2, mib=350),
    "knn-8d": Race(places, dict(n=300_000, dim=8), jobs.knn(10, TREES), goal=2, mib=100),
    "knn-50d": Race(vectors, dict(n=60_000, dim=50), jobs.knn(20, SCANS), goal=4, mib=100),
    "knn-384d": Race(
        vectors, dict(n=30_000, dim=384, unit=True), jobs.knn(15, SCANS, "cosine"), goal=4, mib=150
    ),
    "knn-approximate": Race(
        vectors,
        dict(n=200_000, dim=128),
        jobs.knn(15, ["faiss hnsw", "pipnn", "pynndescent"], approximate=True),
        goal=2,
        mib=350,
    ),
    "knn-sparse": Race(
        documents,
        dict(n=30_000, vocabulary=50_000),
        jobs.knn(15, ["sparse_dot_topn"], "cosine"),
        goal=3,
        mib=120,
    ),
    "kmeans-4d": Race(
        places,
        dict(n=2_000_000, dim=4),
        jobs.kmeans(100, 30, ["scikit-learn", "sklearnex", "faiss"]),
        goal=5,
        mib=250,
    ),
    "kmeans-256d": Race(
        vectors,
        dict(n=100_000, dim=256),
        jobs.kmeans(500, 20, ["scikit-learn", "sklearnex", "faiss", "superkmeans"]),
        goal=2,
        mib=300,
    ),
    "kmedoids": Race(vectors, dict(n=20_000, dim=20), jobs.kmedoids(30), goal=5, mib=1000),
    "single-3d": Race(
        places, dict(n=1_000_000, dim=3), jobs.linkage("single", 2000, ["genieclust"]), goal=2, mib=250
    ),
    "single-50d": Race(
        vectors,
        dict(n=30_000, dim=50),
        jobs.linkage("single", 2000, ["genieclust", "fastcluster vector"]),
        goal=5,
        mib=80,
    ),
    "ward-2d": Race(
        places, dict(n=50_000, dim=2), jobs.linkage("ward", 100, ["fastcluster vector"]), goal=20, mib=50
    ),
    "ward-50d": Race(vectors, dict(n=20_000, dim=50), jobs.linkage("ward", 100, MATRIX), goal=10, mib=80),
    "average-50d": Race(
        vectors, dict(n=20_000, dim=50), jobs.linkage("average", 100, MATRIX), goal=5, mib=1000
    ),
    "complete-3d": Race(
        places, dict(n=20_000, dim=3), jobs.linkage("complete", 100, MATRIX), goal=10, mib=300
    ),
    "dbscan-2d": Race(
        places, dict(n=4_000_000, dim=2), jobs.dbscan(0.5, 20, ["dbscan (Wang)"]), goal=3, mib=400
    ),
    "dbscan-5d": Race(
        places, dict(n=1_000_000, dim=5), jobs.dbscan(4.0, 20, ["dbscan (Wang)"]), goal=3, mib=250
    ),
    "dbscan-50d": Race(
        vectors, dict(n=50_000, dim=50), jobs.dbscan(2.9, 10, ["scikit-learn", "sklearnex"]), goal=4, mib=80
    ),
    "hdbscan-2d": Race(
        places,
        dict(n=1_000_000, dim=2),
        jobs.hdbscan(200, 10, ["quitefastmst", "fast_hdbscan"], 0.99),
        goal=2,
        mib=300,
    ),
    "hdbscan-50d": Race(
        vectors,
        dict(n=20_000, dim=50),
        jobs.hdbscan(30, 10, ["hdbscan", "quitefastmst", "fast_hdbscan"], 0.93),
        goal=5,
        mib=80,
    ),
    "jarvis-patrick": Race(places, dict(n=200_000, dim=2), jobs.jarvis_patrick(20, 12), goal=25, mib=120),
    "snn": Race(places, dict(n=200_000, dim=3), jobs.snn(20, 7, 16), goal=25, mib=120),
    "rock": Race(records, dict(n=5_000, columns=24), jobs.rock(0.6, 20), goal=25, mib=100),
    "partition-3d": Race(
        graph, dict(n=1_000_000, source=places, dim=3, neighbors=8), jobs.partition(256), goal=2, mib=300
    ),
    "partition-50d": Race(
        graph, dict(n=100_000, source=vectors, dim=50, neighbors=15), jobs.partition(64), goal=2, mib=100
    ),
    "leiden": Race(
        graph, dict(n=500_000, source=places, dim=5, neighbors=15), jobs.leiden(), goal=5, mib=300
    ),
    "svd-sparse": Race(documents, dict(n=100_000, vocabulary=50_000), jobs.svd(100), goal=2, mib=400),
    "svd-dense": Race(vectors, dict(n=100_000, dim=768), jobs.svd(50), goal=3, mib=450),
    "dedup": Race(texts, dict(n=200_000), jobs.dedup(), goal=5, mib=450),
    "silhouette": Race(vectors, dict(n=30_000, dim=50), jobs.silhouette(30), goal=8, mib=80),
}
