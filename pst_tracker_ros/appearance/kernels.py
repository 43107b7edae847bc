"""The three distances between points and sets, and their Gaussian kernels (Eq. 1, 2 and 20)."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array


@dataclass(frozen=True)
class Sets:
    """Each set's mean, and its covariance: a ridge times the identity, plus CᵀC for a few components C."""

    means: Array
    ridges: Array
    components: Array
    """Sets × components × features. Those of one set are orthogonal."""

    @property
    def variances(self) -> Array:
        """Along the components, without the ridge."""
        return squared_lengths(self.components)


def squared_lengths(rows: Array) -> Array:
    return (rows[..., None, :] @ rows[..., None])[..., 0, 0]


def squared_euclidean(points: Array, others: Array) -> Array:
    lengths = squared_lengths(points)[:, None] + squared_lengths(others)
    return abs(lengths - 2 * (points @ others.T))  # rounding can take a zero below zero


def squared_log_euclidean(sets: Sets) -> Array:
    """Eq. 1, for every pair of sets. A logarithm is that of the ridge times the identity, plus LᵀL."""
    (count, rank, features), levels = sets.components.shape, np.log(sets.ridges.astype(float))
    variances = sets.variances + 1e-30
    excess = np.log1p(variances / sets.ridges[:, None])
    roots = (sets.components * np.sqrt(excess / variances)[..., None]).reshape(-1, features)
    shared = np.square(roots @ roots.T, dtype=float).reshape(count, rank, count, rank).sum((1, 3))
    traces, own = excess.sum(1), shared.diagonal()
    apart = levels[:, None] - levels
    return abs(apart * (features * apart + 2 * (traces[:, None] - traces)) + own[:, None] + own - 2 * shared)


def squared_mahalanobis(points: Array, sets: Sets) -> Array:
    """Eq. 2, from every point to every set, with the inverse by Woodbury."""
    count, rank, features = sets.components.shape
    along = (points @ sets.components.reshape(-1, features).T).reshape(-1, count, rank)
    along -= (sets.components @ sets.means[..., None])[..., 0]
    explained = (along**2 / (sets.variances + sets.ridges[:, None])).sum(2)
    return abs(squared_euclidean(points, sets.means) - explained) / sets.ridges


def kernel_width(squared_distances: Array) -> float:
    """σ, which the paper leaves open: the mean distance between training pairs."""
    return max(float(np.sqrt(squared_distances).mean()), 1e-6)


def gaussian(squared_distances: Array, width: float) -> Array:
    """Eq. 20."""
    return np.exp(squared_distances * (-0.5 / width**2))


def unit_rows(rows: Array) -> Array:
    return rows * ((squared_lengths(rows) + 1e-30) ** -0.5)[..., None]
