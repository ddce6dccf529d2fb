"""The results and attributes of scikit-learn and SciPy."""

import numpy as np
import pytest
import ryvas
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster, decomposition, metrics, mixture, neighbors


def same_partition(ours, theirs):
    return metrics.adjusted_rand_score(ours, theirs) == 1 and np.array_equal(ours < 0, theirs < 0)


@pytest.mark.parametrize(
    ("metric", "eps"), [("euclidean", 0.7), ("manhattan", 1.0), ("cosine", 0.003), ("haversine", 0.004)]
)
def test_dbscan(blobs, metric, eps):
    rows = np.radians(blobs[:, :2]) if metric == "haversine" else blobs
    weights = np.arange(len(rows)) % 3 + 0.5
    ours, theirs = (
        module.DBSCAN(eps, min_samples=7, metric=metric).fit(rows, sample_weight=weights)
        for module in (ryvas, cluster)
    )
    core = theirs.core_sample_indices_
    assert 0 < len(core) < len(rows)
    assert_array_equal(ours.core_sample_indices_, core)
    assert_array_equal(ours.components_, theirs.components_)
    assert_array_equal(ours.labels_ < 0, theirs.labels_ < 0)
    assert same_partition(ours.labels_[core], theirs.labels_[core])


def test_dbscan_of_a_matrix_and_of_a_graph(blobs):
    expected = ryvas.DBSCAN(0.7).fit_predict(blobs)
    for given in [squareform(pdist(blobs)), neighbors.radius_neighbors_graph(blobs, 1.0, mode="distance")]:
        assert_array_equal(ryvas.DBSCAN(0.7, metric="precomputed").fit_predict(given), expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        dict(cluster_selection_method="leaf"),
        dict(max_cluster_size=100),
        dict(allow_single_cluster=True),
    ],
)
@pytest.mark.parametrize("spread", [0, 4])
def test_hdbscan_where_no_merges_tie(blobs, options, spread):
    rows = blobs + np.random.default_rng(0).normal(0, spread, blobs.shape)
    ours, theirs = (module.HDBSCAN(6, 1, copy=True, **options).fit(rows) for module in (ryvas, cluster))
    assert same_partition(ours.labels_, theirs.labels_)
    assert_allclose(ours.probabilities_, theirs.probabilities_)


def test_kmeans_from_the_same_centers(blobs):
    ours, theirs = (
        module.KMeans(6, init=blobs[:6], n_init=1, tol=0).fit(blobs) for module in (ryvas, cluster)
    )
    assert same_partition(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_[ours.labels_], theirs.cluster_centers_[theirs.labels_])
    assert_allclose([ours.inertia_, -ours.score(blobs)], theirs.inertia_)
    assert_allclose(np.sort(ours.transform(blobs)), np.sort(theirs.transform(blobs)))


@pytest.mark.parametrize(
    "method", ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
)
def test_linkage(blobs, method):
    for given in [blobs, pdist(blobs)]:
        assert_allclose(ryvas.linkage(given, method), hierarchy.linkage(given, method))
    assert len(hierarchy.dendrogram(ryvas.linkage(blobs, method), no_plot=True)["leaves"]) == len(blobs)


@pytest.mark.parametrize("shape", ["full", "tied", "diag", "spherical"])
def test_gaussian_mixture(blobs, shape):
    ours, theirs = (
        module.GaussianMixture(4, covariance_type=shape, tol=1e-9, n_init=3, random_state=0).fit(blobs)
        for module in (ryvas, mixture)
    )
    order = metrics.pairwise_distances_argmin(ours.means_, theirs.means_)
    assert_allclose(ours.weights_, theirs.weights_[order], atol=1e-4)
    assert_allclose(ours.covariances_, theirs.covariances_[... if shape == "tied" else order], atol=1e-3)
    assert_allclose(ours.predict_proba(blobs), theirs.predict_proba(blobs)[:, order], atol=1e-3)
    for name in ["score", "bic", "aic"]:
        assert_allclose(getattr(ours, name)(blobs), getattr(theirs, name)(blobs), rtol=1e-6)


def test_agglomerative_clustering(blobs):
    ours, theirs = (
        module.AgglomerativeClustering(None, distance_threshold=9.0).fit(blobs) for module in (ryvas, cluster)
    )
    assert same_partition(ours.labels_, theirs.labels_)
    assert (ours.n_clusters_, ours.n_leaves_) == (theirs.n_clusters_, theirs.n_leaves_)
    assert_array_equal(ours.children_, theirs.children_)
    assert_allclose(ours.distances_, theirs.distances_)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_truncated_svd(blobs, form):
    rows = form(np.hstack([blobs, np.sin(blobs)]))
    ours, theirs = (
        ryvas.TruncatedSVD(3).fit(rows),
        decomposition.TruncatedSVD(3, algorithm="arpack").fit(rows),
    )
    for name in ["components_", "singular_values_", "explained_variance_", "explained_variance_ratio_"]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6)


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_neighbors_transformer(blobs, mode):
    ours, theirs = (module.KNeighborsTransformer(mode=mode, p=3) for module in (ryvas, neighbors))
    assert_allclose(ours.fit_transform(blobs).toarray(), theirs.fit_transform(blobs).toarray())
    assert_allclose(ours.transform(blobs[:50] + 0.1).toarray(), theirs.transform(blobs[:50] + 0.1).toarray())


def test_scores(blobs):
    rng = np.random.default_rng(1)
    truth, found = rng.choice(list("abc"), 600), np.digitize(blobs[:, 0], [-1, 1, 6]) - 1
    for name in ["adjusted_rand", "rand", "mutual_info", "normalized_mutual_info", "adjusted_mutual_info"]:
        assert_allclose(
            *(getattr(module, f"{name}_score")(truth, found) for module in (ryvas, metrics)), atol=1e-9
        )
    for name in ["silhouette_score", "silhouette_samples", "calinski_harabasz_score", "davies_bouldin_score"]:
        assert_allclose(
            *(getattr(module, name)(blobs, found) for module in (ryvas, metrics)), rtol=1e-9, atol=1e-9
        )
    assert ryvas.purity_score([0, 0, 1, 1], [0, 0, 0, 1]) == 0.75
    assert ryvas.dbcv_score(blobs, ryvas.KMeans(4).fit_predict(blobs)) > 0 > ryvas.dbcv_score(blobs, truth)


def test_partition_cuts_a_ring_twice():
    ring = sp.diags_array([1.0] * 4, offsets=[-99, -1, 1, 99], shape=(100, 100))
    parts = ryvas.partition(ring, 2, imbalance=0)
    assert (np.bincount(parts).tolist(), np.sum(parts != np.roll(parts, 1))) == ([50, 50], 2)
