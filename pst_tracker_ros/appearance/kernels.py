"""The three distances between points and sets, and their Gaussian kernels (Eq. 1, 2 and 20)."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array


@dataclass(frozen=True)
class Sets:
    """Each set's mean, and its covariance in the two forms that the distances need."""

    means: Array
    logarithms: Array
    whiteners: Array
    """The matrices A for which AAᵀ inverts a covariance."""

    @classmethod
    def of(cls, means: Array, covariances: Array) -> "Sets":
        values, vectors = np.linalg.eigh(covariances)
        logarithms = vectors * np.log(values)[:, None] @ vectors.swapaxes(1, 2)
        return cls(means, logarithms, vectors / np.sqrt(values)[:, None])


def squared_lengths(rows: Array) -> Array:
    return (rows[..., None, :] @ rows[..., None])[..., 0, 0]


def squared_euclidean(points: Array, others: Array) -> Array:
    lengths = squared_lengths(points)[:, None] + squared_lengths(others)
    return abs(lengths - 2 * (points @ others.T))  # rounding can take a zero below zero


def squared_log_euclidean(sets: Sets) -> Array:
    """Eq. 1, for every pair of sets."""
    flat = sets.logarithms.reshape(len(sets.means), -1)
    flat = flat - flat.mean(0)  # what all sets share would swamp their differences in float32
    return squared_euclidean(flat, flat)


def squared_mahalanobis(points: Array, sets: Sets) -> Array:
    """Eq. 2, from every point to every set."""
    return squared_lengths((points - sets.means[:, None]) @ sets.whiteners).T


def kernel_width(squared_distances: Array) -> float:
    """σ, which the paper leaves open: the mean distance between training pairs."""
    return max(float(np.sqrt(squared_distances).mean()), 1e-6)


def gaussian(squared_distances: Array, width: float) -> Array:
    """Eq. 20."""
    return np.exp(squared_distances * (-0.5 / width**2))


def unit_rows(rows: Array) -> Array:
    return rows * ((squared_lengths(rows) + 1e-30) ** -0.5)[..., None]
