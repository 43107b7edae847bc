"""The three distances between points and sets, and their Gaussian kernels (Eq. 1, 2 and 20)."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geometry.boxes import Array


@dataclass(frozen=True)
class Sets:
    """Each set's mean, and its covariance in the two forms that the distances need."""

    means: Array
    logarithms: Array
    whiteners: Array
    """Features × (sets · features): side by side, the matrices A for which AAᵀ inverts a covariance."""
    whitened_means: Array

    @classmethod
    def of(cls, means: Array, covariances: Array) -> "Sets":
        values, vectors = np.linalg.eigh(covariances)
        logarithms = vectors * np.log(values)[:, None] @ vectors.transpose(0, 2, 1)
        whiteners = vectors / np.sqrt(values)[:, None]
        side_by_side = whiteners.transpose(1, 0, 2).reshape(means.shape[1], -1)
        return cls(means, logarithms, side_by_side, (means[:, None] @ whiteners).reshape(1, -1))


def library(array: Array) -> Any:
    """NumPy, or PyTorch for a tensor. What scores candidates runs on both, with any leading axes."""
    return np if isinstance(array, np.ndarray) else sys.modules["torch"]


def squared_lengths(rows: Array) -> Array:
    return library(rows).einsum("...i,...i->...", rows, rows)


def squared_euclidean(points: Array, others: Array) -> Array:
    lengths = squared_lengths(points)[..., None] + squared_lengths(others)[..., None, :]
    return abs(lengths - 2 * points @ others.swapaxes(-1, -2))  # rounding can take a zero below zero


def squared_log_euclidean(sets: Sets) -> Array:
    """Eq. 1, for every pair of sets."""
    flat = sets.logarithms.reshape(len(sets.means), -1)
    flat = flat - flat.mean(0)  # what all sets share would swamp their differences in float32
    return squared_euclidean(flat, flat)


def squared_mahalanobis(points: Array, sets: Sets) -> Array:
    """Eq. 2, from every point to every set."""
    offsets = points @ sets.whiteners
    offsets -= sets.whitened_means
    return squared_lengths(offsets.reshape(*points.shape[:-1], *sets.means.shape[-2:]))


def kernel_width(squared_distances: Array) -> float:
    """σ, which the paper leaves open: the mean distance between training pairs."""
    return max(float(np.sqrt(squared_distances).mean()), 1e-6)


def gaussian(squared_distances: Array, width: float) -> Array:
    """Eq. 20."""
    return library(squared_distances).exp(squared_distances * (-0.5 / width**2))


def unit_rows(rows: Array) -> Array:
    return rows * ((squared_lengths(rows) + 1e-30) ** -0.5)[..., None]
