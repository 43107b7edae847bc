"""From samples to sets: principal axes, K-means (Eq. 3), and means and covariances (Eq. 4)."""

import numpy as np

from ..geometry.boxes import Array
from .kernels import Sets, squared_lengths, unit_rows
from .scatter import leading_components

TARGET_SETS = 7
BACKGROUND_SETS = 20
ROUNDS = 6  # of K-means
RIDGE = 0.05  # of a covariance's trace: a set has fewer samples than a full-rank covariance needs
AXES = 64


def principal_axes(targets: Array, background: Array) -> Array:
    """Features × axes.

    A later frame differs from the first in directions that no sample spans. Left in, they would add to each
    Mahalanobis distance by that set's ridge, and drown what the sets have learned.
    """
    samples = np.concatenate([targets, background[::5]])  # or the many background samples would decide alone
    return unit_rows(leading_components(samples - samples.mean(0), AXES)[0]).T


def cluster(samples: Array, count: int, rng: np.random.Generator) -> list[Array]:
    """Eq. 3, by matrix products, which OpenCV's K-means does not use."""
    members = rng.choice(len(samples), count, replace=False)
    means, sets = samples[members], np.arange(count)
    for _ in range(ROUNDS):
        distances = squared_lengths(means) - 2 * (samples @ means.T)
        labels = distances.argmin(1)
        while len(empty := np.setdiff1d(sets, labels)):
            labels[members[empty]] = empty  # each takes back the sample that it started from
        shares = labels == sets[:, None]
        means = (shares / shares.sum(1, keepdims=True)).astype(samples.dtype) @ samples
    return [samples[labels == label] for label in sets]


def make_sets(targets: Array, background: Array, rng: np.random.Generator) -> Sets:
    """The target sets, followed by the background sets."""
    groups = cluster(targets, TARGET_SETS, rng) + cluster(background, BACKGROUND_SETS, rng)
    means = np.array([group.mean(0) for group in groups])
    offsets = [group - mean for group, mean in zip(groups, means, strict=True)]
    covariances = np.array([offset.T @ offset / len(offset) for offset in offsets])
    traces = np.trace(covariances, axis1=1, axis2=2)
    ridges = RIDGE * (traces + 0.1 * traces.mean()) + 1e-9  # a set of one sample has no trace of its own
    return Sets.of(means, covariances + ridges[:, None, None] * np.eye(means.shape[1], dtype=means.dtype))
