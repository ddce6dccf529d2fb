"""Methods that cut a graph: that of the rows' neighbours or, with `metric="similarity"`, a given one."""

from typing import Any

from ._base import Clusterer


class Chameleon(Clusterer):
    """Chameleon: cuts the neighbour graph into small parts, and merges those that are alike.

    Without `n_clusters` it finds their number. Fitted attributes: `parts_`, each row's part, and
    `linkage_matrix_`, the tree over the parts.
    """

    _least_rows = 2

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_neighbors: int | None = None,
        part_size: int | None = None,
        alpha: float | None = None,
        scoring: str | None = None,
        min_interconnectivity: float | None = None,
        min_closeness: float | None = None,
        metric: str | None = None,
        approximate: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.part_size = part_size
        self.alpha = alpha
        self.scoring = scoring
        self.min_interconnectivity = min_interconnectivity
        self.min_closeness = min_closeness
        self.metric = metric
        self.approximate = approximate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="chameleon",
            k=self.n_clusters,
            neighbors=self.n_neighbors,
            part_size=self.part_size,
            alpha=self.alpha,
            score=self.scoring,
            min_interconnectivity=self.min_interconnectivity,
            min_closeness=self.min_closeness,
        )

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self.parts_, self.linkage_matrix_ = found.get("leaf_of_row"), found.get("tree")


class Opossum(Clusterer):
    """OPOSSUM: clusters with equal numbers of rows or, with `balance="values"`, equal sums of values."""

    _least_rows = 2

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        balance: str = "rows",
        n_neighbors: int | None = None,
        imbalance: float | None = None,
        metric: str | None = None,
        approximate: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.balance = balance
        self.n_neighbors = n_neighbors
        self.imbalance = imbalance
        self.metric = metric
        self.approximate = approximate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="opossum",
            k=self.n_clusters,
            balance=self.balance,
            neighbors=self.n_neighbors,
            imbalance=self.imbalance,
        )


class Leiden(Clusterer):
    """Leiden communities, by "modularity" or "cpm". The fitted `modularity_` is that of the result."""

    _least_rows = 2

    def __init__(
        self,
        resolution: float | None = None,
        *,
        objective: str = "modularity",
        n_neighbors: int | None = None,
        weighting: str | None = None,
        n_iterations: int | None = None,
        metric: str | None = None,
        approximate: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.resolution = resolution
        self.objective = objective
        self.n_neighbors = n_neighbors
        self.weighting = weighting
        self.n_iterations = n_iterations
        self.metric = metric
        self.approximate = approximate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="leiden",
            resolution=self.resolution,
            objective=self.objective,
            neighbors=self.n_neighbors,
            weighting=self.weighting,
            iterations=self.n_iterations,
        )

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self.modularity_ = found["summary"]["modularity"]


class Manifold(Clusterer):
    """Clusters of rows with many dimensions, found in a layout of their neighbours.

    Without `n_clusters` it finds their number. `content` may be "embeddings" or "terms", by which the borders
    are redrawn. `sample` clusters that many rows, and the others follow them.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_neighbors: int | None = None,
        content: str | None = None,
        sample: int | None = None,
        metric: str | None = None,
        approximate: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.content = content
        self.sample = sample
        self.metric = metric
        self.approximate = approximate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(
            name="manifold",
            k=self.n_clusters,
            neighbors=self.n_neighbors,
            content=self.content,
            sample=self.sample,
        )
