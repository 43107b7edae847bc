"""The point-to-set model: learn a common space, then score candidates in it (the paper's Algorithm 1)."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array
from .kernels import (
    Sets,
    gaussian,
    kernel_width,
    squared_euclidean,
    squared_log_euclidean,
    squared_mahalanobis,
    unit_rows,
)
from .metric import alternate, balanced_pairs, common_space, neighbour_laplacian
from .sets import TARGET_SETS, make_sets, principal_axes


@dataclass(frozen=True)
class PointKernel:
    """Takes points to their kernel vectors: Euclidean values, then Mahalanobis values."""

    sets: Sets
    euclidean_width: float
    mahalanobis_width: float | None

    def __call__(self, points: Array) -> Array:
        euclidean = gaussian(squared_euclidean(points, self.sets.means), self.euclidean_width)
        if self.mahalanobis_width is None:
            return euclidean
        mahalanobis = gaussian(squared_mahalanobis(points, self.sets), self.mahalanobis_width)
        return np.concatenate([euclidean, mahalanobis], -1)


@dataclass(frozen=True)
class PointToSet:
    axes: Array
    kernel: PointKernel
    point_map: Array
    """Wx."""
    target_sets: Array
    """The target sets in the common space, as unit rows."""

    def embed(self, candidates: Array) -> Array:
        """Eq. 19."""
        return self.kernel(candidates @ self.axes) @ self.point_map

    def distances(self, candidates: Array) -> Array:
        """Eq. 21, as a mean over the target sets."""
        return 1 - unit_rows(self.embed(candidates)) @ self.target_sets.mean(0)


def learn_point_to_set(
    targets: Array,
    background: Array,
    rng: np.random.Generator,
    *,
    mahalanobis: bool = True,
    neighbours: bool = False,
    alternations: int = 0,
) -> PointToSet:
    axes = principal_axes(targets, background)
    sets = make_sets(targets @ axes, background @ axes, rng)
    kernel = PointKernel(
        sets,
        kernel_width(squared_euclidean(sets.means, sets.means)),
        kernel_width(squared_mahalanobis(sets.means, sets)) if mahalanobis else None,
    )
    point_vectors, set_vectors = training_vectors(kernel)
    count = len(sets.means)
    laplacians = neighbour_laplacian(point_vectors[:count]), neighbour_laplacian(set_vectors[:count])
    point_map, set_map = common_space(point_vectors, set_vectors, laplacians if neighbours else None)
    if alternations:
        point_map, set_map = alternate(
            point_vectors, set_vectors, set_map, laplacians, balanced_pairs(count), alternations
        )
    target_sets = unit_rows(set_vectors.T[:TARGET_SETS] @ set_map)
    return PointToSet(axes, kernel, point_map.astype(targets.dtype), target_sets.astype(targets.dtype))


def training_vectors(kernel: PointKernel) -> tuple[Array, Array]:
    """Kx and Ks: a column for each set's mean, and a column for each set."""
    of_means = kernel(kernel.sets.means).astype(float)
    between_sets = squared_log_euclidean(kernel.sets)
    log_euclidean = gaussian(between_sets, kernel_width(between_sets))
    return of_means.T, np.concatenate(
        [log_euclidean, of_means[:, len(of_means) :].reshape(-1, len(of_means))]
    )
