"""From samples to sets: K-means (Eq. 3), and means and covariances (Eq. 4)."""

import numpy as np

from ..geometry.boxes import Array
from .kernels import Sets, squared_lengths
from .scatter import leading_components

TARGET_SETS = 7
BACKGROUND_SETS = 20
ROUNDS = 6  # of K-means
RIDGE = 0.05  # of a covariance's trace: a set has fewer samples than a full-rank covariance needs
RANK = 16  # of a covariance beside its ridge, which at most twenty directions can exceed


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
    components, traces = (
        np.zeros((len(groups), RANK, means.shape[1]), means.dtype),
        np.zeros_like(means[:, 0]),
    )
    for index, offsets in enumerate(groups):
        offsets -= means[index]
        found = leading_components(offsets, RANK)[0] * len(offsets) ** -0.5
        components[index, : len(found)], traces[index] = found, np.vdot(offsets, offsets) / len(offsets)
    ridges = RIDGE * (traces + 0.1 * traces.mean()) + 1e-9  # a set of one sample has no trace of its own
    return Sets(means, ridges, components)
