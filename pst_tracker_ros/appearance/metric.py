"""The common space of points and sets (Eq. 5 to 16 of the PST paper).

`points` and `sets` hold kernel vectors, one column for each set; column i of both has label i.
"""

import numpy as np
from scipy.linalg import eigh

from ..geometry.boxes import Array

NEIGHBOUR_WEIGHT = 0.01  # the paper's λ2
SPREAD_WEIGHT = 0.1  # the paper's λ3
RIDGE = 1e-4


def pair_scatter(points: Array, sets: Array, weights: Array) -> Array:
    """M(U), for which wᵀMw is the weighted sum of squared point-to-set distances (Eq. 6 and 10)."""
    cross = -points @ weights @ sets.T
    return np.block([[points * weights.sum(1) @ points.T, cross], [cross.T, sets * weights.sum(0) @ sets.T]])


def neighbour_laplacian(similarity: Array) -> Array:
    """L of Eq. 11 to 13, with k1 = k2 = 1, from the Gaussian kernel between the training items.

    Every item has a label of its own, so its nearest neighbour is always one to be pushed away.
    """
    others = similarity - 2 * np.eye(len(similarity))
    nearest = np.eye(len(similarity), dtype=bool)[others.argmax(1)]
    affinity = -similarity * (nearest | nearest.T)
    return np.diag(affinity.sum(1)) - affinity


def common_space(
    points: Array, sets: Array, laplacians: tuple[Array, Array] | None = None
) -> tuple[Array, Array]:
    """Wx and Ws that put each point near its own set and far from the others.

    They are the leading solutions of M(between) w = μ M(within) w. The neighbourhood terms only push
    apart, so they join the scatter that is maximised.
    """
    height, count = points.shape
    same = np.eye(count)
    within = pair_scatter(points, sets, same / count)
    between = pair_scatter(points, sets, (1 - same) / (count * (count - 1)))
    if laplacians is not None:
        between[:height, :height] -= NEIGHBOUR_WEIGHT * points @ laplacians[0] @ points.T
        between[height:, height:] -= NEIGHBOUR_WEIGHT * sets @ laplacians[1] @ sets.T
    within += RIDGE * within.diagonal().mean() * np.eye(len(within))
    leading = eigh(between, within, check_finite=False)[1][:, : -count - 1 : -1]
    return leading[:height], leading[height:]


def balanced_pairs(count: int) -> Array:
    """Q with the other labels sharing a weight of −1. The paper gives each of them −1, and collapses."""
    same = np.eye(count)
    return same - (1 - same) / (count - 1)


def alternate(
    points: Array, sets: Array, set_map: Array, laplacians: tuple[Array, Array], pairs: Array, rounds: int
) -> tuple[Array, Array]:
    """Wx and Ws after one or more rounds of Eq. 15 and 16."""
    degrees = np.diag(np.abs(pairs).sum(1))

    def update(own: Array, other: Array, laplacian: Array) -> Array:
        middle = degrees + 2 * NEIGHBOUR_WEIGHT * laplacian + 2 * SPREAD_WEIGHT * np.eye(len(pairs))
        return np.linalg.pinv(own @ middle @ own.T, 1e-12, hermitian=True) @ own @ pairs @ other.T

    to_points, to_sets = update(points, sets, laplacians[0]), update(sets, points, laplacians[1])
    for _ in range(rounds):
        point_map = to_points @ set_map
        set_map = to_sets @ point_map
        set_map /= np.linalg.norm(set_map)  # cosines ignore the scale, which would otherwise underflow
    return point_map, set_map
