"""Gaussian mixtures."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from . import _recipe
from ._base import WeightedClusterer
from ._data import Array
from ._recipe import only


class GaussianMixture(WeightedClusterer):
    """A Gaussian mixture, with scikit-learn's main parameters, from a k-means start.

    `ridge` takes the place of `reg_covar`: it is a share of each column's variance, so units do not matter.
    Fitted attributes: `weights_`, `means_`, `covariances_`, `converged_` and `n_iter_`.
    """

    _takes_sparse = False

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-3,
        ridge: float = 1e-6,
        max_iter: int = 100,
        n_init: int = 1,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.ridge = ridge
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> dict[str, Any]:
        only("covariance_type", self.covariance_type, "full", "tied", "diag", "spherical")
        return dict(
            name="gmm",
            k=self.n_components,
            covariance="diagonal" if self.covariance_type == "diag" else self.covariance_type,
            tolerance=self.tol,
            ridge=self.ridge,
            max_rounds=self.max_iter,
            restarts=self.n_init,
        )

    def _keep(self, found: dict[str, Any], X: Any) -> None:
        self._mixture = found["mixture"]
        self.weights_, self.means_, cells = self._mixture.arrays()
        if self.covariance_type in ("full", "tied"):
            cells = cells.reshape(*self.means_.shape, -1)
        self.covariances_ = {"tied": cells[0], "spherical": cells[:, 0]}.get(self.covariance_type, cells)
        self.converged_, self.n_iter_ = found["summary"]["converged"], found["summary"]["rounds"]

    def _rows(self, X: Any) -> tuple[Any, int]:
        check_is_fitted(self, "means_")
        return self._checked(X, reset=False)[1], _recipe.threads(self.n_jobs)

    def predict_proba(self, X: Any) -> Array:
        """The probability that each row is of each component."""
        rows = self._rows(X)
        return self._mixture.probabilities(*rows)

    def score_samples(self, X: Any) -> Array:
        """The logarithm of the density at each row."""
        rows = self._rows(X)
        return self._mixture.log_densities(*rows)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion. Lower is better."""
        densities = self.score_samples(X)
        return float(self._mixture.parameters() * np.log(len(densities)) - 2 * densities.sum())

    def aic(self, X: Any) -> float:
        """Akaike's information criterion. Lower is better."""
        return float(-2 * self.score_samples(X).sum() + 2 * self._mixture.parameters())
