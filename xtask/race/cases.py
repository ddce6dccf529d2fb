"""The cases of the sweep: an input of `shapes.py`, and a job of `calls.py` with its arguments."""

KINDS = ["uniform", "blob", "manifold", "grid", "copies", "ordered", "skewed"]
METRICS = ["manhattan", "chebyshev", "minkowski:3", "minkowski:1.5", "cosine", "correlation"]
SCORES = [
    "adjusted_rand",
    "normalized_mutual_info",
    "adjusted_mutual_info",
    "davies_bouldin",
    "calinski_harabasz",
]
LINKAGES = ["single", "ward", "average", "complete", "centroid"]


def _cases():
    everyday = ["knn", "dbscan", "hdbscan", "lloyd 8", "kmeans 8", "kmedoids 8", "score silhouette"]
    everyday += [f"linkage {method}" for method in LINKAGES]
    for size in ["150x4", "1500x30"]:
        small = [
            "kmeans 3",
            "one_start 8",
            "minibatch 8",
            "bisecting 3",
            "gmm 3",
            "svd 2",
            "predict 8",
            "query 10",
        ]
        yield f"groups {size}", everyday + small + [f"score {name}" for name in SCORES]
    for kind in KINDS:
        trees = ["knn", "dbscan", "hdbscan", "lloyd 50"]
        yield f"{kind} 200000x3", [*trees, "kmeans 20", "one_start 20", "linkage single"]
        yield f"{kind} 30000x12", trees
        yield f"{kind} 10000x100 f32", [*trees, "kmeans 20", "one_start 20", "svd 10"]
        for size in ["5000x5", "4000x40"]:
            yield f"{kind} {size}", ["kmedoids 10", *(f"linkage {method}" for method in LINKAGES[1:])]
    for size in ["300000x1", "3000x1024", "2000x4096 f32"]:
        wide = size != "300000x1"
        yield f"blob {size}", [*everyday, "svd 20"] if wide else everyday[:5]
    yield "blob 8000x1", everyday[5:]
    yield "groups 10000000x2 f32", ["knn 3", "dbscan", "lloyd 10", "predict 100"]
    for size in ["50000x3", "6000x50"]:
        yield f"groups {size}", [f"{job} metric={metric}" for metric in METRICS for job in ["knn", "dbscan"]]
    for metric in ["manhattan", "cosine"]:
        jobs = ["hdbscan", "linkage average", "linkage single", "kmedoids 10", "score silhouette"]
        yield "groups 5000x50", [f"{job} metric={metric}" for job in jobs]
    yield "earth 100000x2", [f"{job} metric=haversine" for job in ["knn", "dbscan", "hdbscan"]]
    for size in ["20000x64", "8000x1024"]:
        yield f"bits {size}", ["knn metric=hamming", "knn metric=jaccard", "dbscan metric=jaccard"]
    yield "bits 3000x256", ["linkage average metric=jaccard", "hdbscan metric=jaccard", "linkage ward"]
    for size in ["15000x1000", "15000x200000"]:
        jobs = ["knn metric=cosine", "knn", "dbscan metric=cosine", "lloyd 20", "kmeans 20", "minibatch 20"]
        yield f"sparse {size}", [*jobs, "svd 30", "score silhouette", "bisecting 8"]
    for size in ["50000x2", "15000x64 f32"]:
        jobs = ["knn 1", "knn 300", "dbscan 2", "dbscan 3000", "hdbscan 2", "hdbscan 200", "lloyd 2"]
        yield f"groups {size}", [*jobs, "lloyd 2000", "kmeans 2", "kmeans 500", "query 1", "query 10000"]
    for size in ["500000x8", "50000x300 f32"]:
        jobs = ["minibatch 50", "bisecting 16", "predict 5", "predict 500", "svd 2", "svd 7"]
        yield f"groups {size}", jobs + [f"score {name}" for name in SCORES]
    yield "groups 100000x5", ["gmm 10", "score adjusted_mutual_info 1000"]
    yield "groups 10000x50", ["gmm 10", "kmedoids 2", "kmedoids 300", "score silhouette 2000"]
    yield "distances 5000x10", [f"linkage {method}" for method in LINKAGES]
    for graph in ["mesh 1000x2", "mesh 250000x2", "mesh 125000x3", "hubs 50000x5", "circles 100000x8"]:
        yield graph, ["leiden", "partition 2", "partition 32", *["partition 1000"] * ("1000x" not in graph)]


CASES = [(rows, job) for rows, jobs in _cases() for job in jobs]
