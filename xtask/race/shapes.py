"""Seeded inputs for the sweep, of kinds that no race has. `make("grid 1000x3")` gives one."""

from functools import lru_cache

import numpy as np
import scipy.sparse as sp


def groups(rng, n, width):
    centers = rng.normal(0, 12 / np.sqrt(min(width, 36)), (25, width))
    return centers[rng.integers(0, 25, n)] + rng.standard_normal((n, width), np.float32)


def uniform(rng, n, width):
    return rng.random((n, width))


def blob(rng, n, width):
    return rng.standard_normal((n, width))


def manifold(rng, n, width):
    """A curled sheet, with a little noise in every direction."""
    sheet = np.sin(rng.random((n, 2)) @ rng.normal(0, 4, (2, width)) + rng.uniform(0, 6, width))
    return sheet + rng.normal(0, 0.002, (n, width))


def grid(rng, n, width):
    side = max(int(np.ceil(n ** (1 / width))), 2)
    cells = np.arange(n)[:, None] // side ** np.arange(min(width, 40)) % side
    return rng.permutation(np.pad(cells, [(0, 0), (0, width - cells.shape[1])]))


def copies(rng, n, width):
    """A few rows are very common, and most are repeated."""
    return groups(rng, n // 20, width)[(rng.zipf(1.2, n) - 1) % (n // 20)]


def ordered(rng, n, width):
    rows = groups(rng, n, width)
    return rows[np.argsort(rows[:, 0])]


def skewed(rng, n, width):
    """Columns with heavy tails, as counts and prices have."""
    return rng.lognormal(0, 2, (n, width))


def earth(rng, n, _width):
    """Latitudes and longitudes in radians, around towns of very unequal size."""
    towns = rng.uniform([-1, -3], [1, 3], (2000, 2))[(rng.zipf(1.3, n) - 1) % 2000]
    return towns + 1e-3 * rng.standard_t(3, (n, 2)).clip(-100, 100)


def bits(rng, n, width):
    return (rng.random((40, width)) < 0.1)[rng.integers(0, 40, n)] ^ (rng.random((n, width)) < 0.03)


def sparse(rng, n, width):
    """Rows of unit length with about 40 cells, in columns of very unequal use."""
    columns = (
        rng.zipf(1.1, (n, 50)) + rng.integers(0, 20, (n, 1)) * 97 * rng.integers(0, 2, (n, 50))
    ) % width
    rows = sp.csr_matrix((rng.random(n * 50), (np.repeat(np.arange(n), 50), columns.ravel())), (n, width))
    return sp.csr_matrix(rows.multiply(1 / np.sqrt(rows.multiply(rows).sum(1))))


def distances(rng, n, width):
    """The condensed matrix of `groups`."""
    from scipy.spatial.distance import pdist

    return pdist(groups(rng, n, width))


def _graph(n, sources, targets):
    edges = sp.csr_matrix((np.ones(len(sources)), (sources, targets)), (n, n))
    return sp.csr_matrix((sp.triu(edges + edges.T, 1) + sp.tril(edges + edges.T, -1)) > 0, dtype=float)


def mesh(_rng, n, width):
    """A lattice of `width` dimensions."""
    steps = round(n ** (1 / width)) ** np.arange(width)
    return _graph(n, np.tile(np.arange(n), width), (np.arange(n) + steps[:, None]).ravel() % n)


def hubs(rng, n, width):
    """A graph with a power law of degrees, and `width` edges for each vertex."""
    sources = np.repeat(np.arange(n), width)
    return _graph(n, sources, (sources * rng.random(n * width) ** 3).astype(int))


def circles(rng, n, width):
    """A graph of communities of 200 vertices, which a fifth of the edges leave."""
    sources = np.repeat(np.arange(n), width)
    inside = (sources // 200 * 200 + rng.integers(0, 200, n * width)) % n
    targets = np.where(rng.random(n * width) < 0.2, rng.integers(0, n, n * width), inside)
    names = rng.permutation(n)
    return _graph(n, names[sources], names[targets])


@lru_cache(maxsize=1)
def make(description, seed=1):
    """From `KIND ROWSxWIDTH`, with `f32` after it for single precision."""
    kind, size, *single = description.split()
    rows = globals()[kind](np.random.default_rng(seed), *map(int, size.split("x")))
    return rows.astype(np.float32 if single else np.float64)
