"""The public names."""

from ._auto import AutoCluster
from ._centers import BisectingKMeans, KMeans, KMedoids, MiniBatchKMeans
from ._density import DBSCAN, HDBSCAN, SNN, JarvisPatrick, Valleys
from ._functions import assign, dedup, knn, linkage, partition
from ._graphs import Chameleon, Leiden, Manifold, Opossum
from ._hierarchies import AgglomerativeClustering, Rock
from ._mixture import GaussianMixture
from ._scores import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    calinski_harabasz_score,
    davies_bouldin_score,
    dbcv_score,
    f_measure_score,
    mutual_info_score,
    normalized_mutual_info_score,
    purity_score,
    rand_score,
    silhouette_samples,
    silhouette_score,
)
from ._transformers import KNeighborsTransformer, TruncatedSVD

__all__ = [
    "DBSCAN",
    "HDBSCAN",
    "SNN",
    "AgglomerativeClustering",
    "AutoCluster",
    "BisectingKMeans",
    "Chameleon",
    "GaussianMixture",
    "JarvisPatrick",
    "KMeans",
    "KMedoids",
    "KNeighborsTransformer",
    "Leiden",
    "Manifold",
    "MiniBatchKMeans",
    "Opossum",
    "Rock",
    "TruncatedSVD",
    "Valleys",
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "assign",
    "calinski_harabasz_score",
    "davies_bouldin_score",
    "dbcv_score",
    "dedup",
    "f_measure_score",
    "knn",
    "linkage",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "partition",
    "purity_score",
    "rand_score",
    "silhouette_samples",
    "silhouette_score",
]
