"""From samples to sets: principal components, K-means (Eq. 3), and means and covariances (Eq. 4)."""

import cv2
import numpy as np

from ..geometry.boxes import Array
from .kernels import Sets, squared_euclidean

TARGET_SETS = 7
BACKGROUND_SETS = 20
RIDGE = 0.05  # of a covariance's trace: a set has fewer samples than a full-rank covariance needs
TARGET_WEIGHT = 2  # in the principal axes, since target samples are the fewer


def principal_axes(targets: Array, background: Array, count: int, rng: np.random.Generator) -> Array:
    """The leading axes of both kinds of sample, weighted alike, by one round of randomised PCA."""
    middle = (targets.mean(0) + background.mean(0)) / 2
    samples = np.concatenate([targets, background])
    samples -= middle
    samples[: len(targets)] *= TARGET_WEIGHT
    guess = samples[rng.choice(len(samples), min(count + 8, len(samples)), replace=False)]
    span = np.linalg.qr(samples @ guess.T)[0].T @ samples
    values, vectors = np.linalg.eigh((span @ span.T).astype(float))
    axes = vectors[:, -count:] * (np.maximum(values[-count:], 0) / values[-1].clip(1e-9) + 1e-7) ** -0.5
    return span.T @ (axes / np.sqrt(values[-1].clip(1e-9))).astype(np.float32)


def cluster(samples: Array, count: int, rng: np.random.Generator) -> list[Array]:
    """Eq. 3. The first labels come from our own generator, since OpenCV's is shared by the process."""
    seeds = rng.choice(len(samples), count, replace=False)
    labels = squared_euclidean(samples, samples[seeds]).argmin(1).astype(np.int32)
    labels[seeds] = np.arange(count)
    rounds = (cv2.TERM_CRITERIA_MAX_ITER, 6, 0.0)
    found = cv2.kmeans(samples, count, labels[:, None], rounds, 1, cv2.KMEANS_USE_INITIAL_LABELS)[1].ravel()
    return [samples[found == label] for label in range(count)]


def make_sets(targets: Array, background: Array, rng: np.random.Generator) -> Sets:
    """The target sets, followed by the background sets."""
    groups = cluster(targets, TARGET_SETS, rng) + cluster(background, BACKGROUND_SETS, rng)
    means = np.array([group.sum(0) / len(group) for group in groups])
    offsets = [group - mean for group, mean in zip(groups, means, strict=True)]
    covariances = np.array([offset.T @ offset / len(offset) for offset in offsets])
    traces = np.trace(covariances, axis1=1, axis2=2)
    ridges = RIDGE * (traces + 0.1 * traces.mean()) + 1e-9  # a set of one sample has no trace of its own
    return Sets.of(means, covariances + ridges[:, None, None] * np.eye(means.shape[1], dtype=np.float32))
