"""The automatic choice of method."""

from html import escape
from typing import Any

from sklearn.utils.validation import check_is_fitted

from ._base import Clusterer
from ._data import Array


class AutoCluster(Clusterer):
    """Chooses the preparation, metric, method and, without `n_clusters`, the number of clusters.

    A data frame is read as the command line reads a table: columns that only name or date the rows are left
    out, and cells may be missing. `reasons_` says why it chose as it did, and `command_` repeats the choice.
    In a notebook a fitted estimator shows its report.
    """

    _takes_any_table = True

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        metric: str | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        return dict(name="cluster", k=self.n_clusters)

    def _run(self, data: Any, weights: Array | None, wanted: list[str]) -> dict[str, Any]:
        # The report costs more than the fit, so it is made on request, from the data.
        self._data = data
        return super()._run(data, weights, wanted)

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self.reasons_, self.command_ = self.summary_.get("reasons", []), self.summary_["command"]

    def report(self) -> str:
        """The HTML report on the fitted data, which must not have changed since."""
        check_is_fitted(self, "labels_")
        if self._data is None:
            raise ValueError("a pickled estimator does not keep its data; fit it again for a report")
        return super()._run(self._data, None, ["report"])["report"]

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if getattr(self, "_data", None) is None:
            return super()._repr_mimebundle_(**options)
        style, page = "width:100%;height:50em;border:0", escape(self.report())
        frame = f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
        return {"text/plain": repr(self), "text/html": frame}

    def __getstate__(self) -> dict[str, Any]:
        return {name: None if name == "_data" else value for name, value in super().__getstate__().items()}
