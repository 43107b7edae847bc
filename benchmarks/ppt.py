"""PPT, the PST paper's point-to-point baseline: the sets' means stand in for the sets, under an ITML metric.

ITML is the information-theoretic metric learning of Davis, Kulis, Jain, Sra and Dhillon (2007). The PST
paper does not give the pairs or the bounds. Here two target means are similar, a target mean and a
background mean are not, and the bounds are the 5th and 95th percentiles of those pairs' distances.
"""

from dataclasses import dataclass, replace

import numpy as np

from pst_tracker_ros import Config, Tracker
from pst_tracker_ros.appearance.kernels import squared_euclidean
from pst_tracker_ros.appearance.recipe import recipe_for
from pst_tracker_ros.appearance.sets import BACKGROUND_SETS, TARGET_SETS, cluster
from pst_tracker_ros.geometry.boxes import Array


def itml(differences: Array, similar: Array, bounds: Array, slack: float = 1.0, sweeps: int = 200) -> Array:
    """The metric nearest to the identity under which each pair's squared distance keeps to its bound.

    That is an upper bound for a `similar` pair and a lower one for the others. A bound may give way, at a
    cost weighted by `slack`. Each step is the Bregman projection onto one constraint.
    """
    metric, bounds, duals = np.eye(differences.shape[1]), bounds.astype(float), np.zeros(len(bounds))
    for _ in range(sweeps):
        before = duals.copy()
        for pair, (difference, sign) in enumerate(zip(differences, np.where(similar, 1, -1), strict=True)):
            mapped = metric @ difference
            distance = max(difference @ mapped, 1e-12)
            step = min(duals[pair], sign * slack / (slack + 1) * (1 / distance - 1 / bounds[pair]))
            duals[pair] -= step
            bounds[pair] = 1 / (1 / bounds[pair] + sign * step / slack)
            metric += sign * step / (1 - sign * step * distance) * np.outer(mapped, mapped)
        if np.abs(duals - before).sum() <= 1e-5 * duals.sum():
            break
    return metric


@dataclass(frozen=True)
class PointToPoint:
    projection: Array
    """Takes pooled features to where the learned metric is the Euclidean one."""
    target_means: Array

    def distances(self, candidates: Array) -> Array:
        return np.sqrt(squared_euclidean(candidates @ self.projection, self.target_means)).mean(1)


def learn_point_to_point(targets: Array, background: Array, rng: np.random.Generator) -> PointToPoint:
    groups = cluster(targets, TARGET_SETS, rng) + cluster(background, BACKGROUND_SETS, rng)
    means = np.array([group.mean(0) for group in groups], float)
    first, second = np.triu_indices(TARGET_SETS, 1, len(means))
    # The metric differs from the identity only within the span of the means, so it is learned there.
    span = np.linalg.qr(means.T)[0]
    differences, similar = (means[first] - means[second]) @ span, second < TARGET_SETS
    near, far = np.maximum(np.percentile((differences**2).sum(1), [5, 95]), 1e-9)
    root = np.linalg.cholesky(itml(differences, similar, np.where(similar, near, far)))
    stretch = np.eye(len(span)) + span @ (root - np.eye(len(root))) @ span.T
    return PointToPoint(stretch.astype(np.float32), (means[:TARGET_SETS] @ stretch).astype(np.float32))


@dataclass(frozen=True)
class Ppt:
    """Makes the tracker `pst-paper` with this model in place of its own."""

    seed: int

    def __call__(self) -> Tracker:
        config = Config(method="pst-paper", seed=self.seed, threads=1)
        return Tracker(config, recipe=replace(recipe_for(config), learner=learn_point_to_point))
