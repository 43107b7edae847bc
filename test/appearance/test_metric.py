"""The matrix forms of Eq. 5 to 16, against their objective summed pair by pair."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from pst_tracker_ros.appearance.metric import (
    NEIGHBOUR_WEIGHT,
    SPREAD_WEIGHT,
    alternate,
    balanced_pairs,
    common_space,
    neighbour_laplacian,
    pair_scatter,
)

COUNT = 5
PAIRS = list(product(range(COUNT), repeat=2))
SAME = np.eye(COUNT)


def similarity(columns):
    return np.exp(-cdist(columns.T, columns.T, "sqeuclidean") / 8)


def pair_by_pair(weights, points, sets):
    return sum(weights[i, j] * np.sum((points[:, i] - sets[:, j]) ** 2) for i, j in PAIRS)


def neighbour_term(columns, mapped):
    """Eq. 7 or 8: each item and its nearest neighbour, which has another label, are pushed apart."""
    alike = similarity(columns)
    nearest = [max((j for j in range(COUNT) if j != i), key=alike[i].__getitem__) for i in range(COUNT)]
    linked = np.array([[nearest[i] == j or nearest[j] == i for j in range(COUNT)] for i in range(COUNT)])
    return pair_by_pair(-alike * linked, mapped, mapped) / 2


def laplacians(points, sets):
    return neighbour_laplacian(similarity(points)), neighbour_laplacian(similarity(sets))


def test_the_scatter_matrix_sums_the_weighted_distances(rng):
    points, sets, weights = (
        rng.normal(size=(7, COUNT)),
        rng.normal(size=(6, COUNT)),
        rng.normal(size=SAME.shape),
    )
    maps = rng.normal(size=(13, 3))
    expected = pair_by_pair(weights, maps[:7].T @ points, maps[7:].T @ sets)
    assert np.trace(maps.T @ pair_scatter(points, sets, weights) @ maps) == pytest.approx(expected)


def test_the_laplacian_sums_the_neighbours_distances(rng):
    columns, mapped = rng.normal(size=(4, COUNT)), rng.normal(size=(3, COUNT))
    found = np.trace(mapped @ neighbour_laplacian(similarity(columns)) @ mapped.T)
    assert found == pytest.approx(neighbour_term(columns, mapped))
    assert found < 0


@pytest.mark.parametrize("neighbours", [False, True])
def test_no_direction_separates_the_labels_better_than_the_first(rng, neighbours):
    points, sets = rng.normal(size=(2, 2, COUNT))  # so few rows that no direction fits exactly

    def separation(direction):
        mapped = direction[None, :2] @ points, direction[None, 2:] @ sets
        between = pair_by_pair(1 - SAME, *mapped) / (COUNT * (COUNT - 1))
        pushed = neighbour_term(points, mapped[0]) + neighbour_term(sets, mapped[1])
        return (between - neighbours * NEIGHBOUR_WEIGHT * pushed) / (pair_by_pair(SAME, *mapped) / COUNT)

    maps = np.concatenate(common_space(points, sets, laplacians(points, sets) if neighbours else None))
    best = -min(minimize(lambda w: -separation(w), start).fun for start in rng.normal(size=(4, 4)))
    separations = [separation(direction) for direction in maps.T]
    assert separations[0] == pytest.approx(best, rel=1e-5)
    assert separations == sorted(separations, reverse=True)


def test_each_point_lands_nearest_to_its_own_set(rng):
    points, sets = rng.random((2, 2 * COUNT, COUNT))
    point_map, set_map = common_space(points, sets)
    assert point_map.shape == set_map.shape == (2 * COUNT, COUNT)
    assert cdist(points.T @ point_map, sets.T @ set_map, "cosine").argmin(1).tolist() == list(range(COUNT))


def test_the_other_labels_together_weigh_as_much_as_the_own():
    pairs = balanced_pairs(27)
    assert pairs.diagonal() == pytest.approx(1)
    assert pairs[~np.eye(27, dtype=bool)] == pytest.approx(-1 / 26)


@pytest.mark.parametrize("height", [3, 2 * COUNT], ids=["full rank", "singular"])
def test_a_round_of_alternation_minimises_the_objective_in_each_map(rng, height):
    points, sets = rng.normal(size=(2, height, COUNT))
    start, pairs = rng.normal(size=(height, 2)), balanced_pairs(COUNT)

    def best(own, fixed):
        def objective(flat):
            mapped = flat.reshape(height, 2).T @ own
            fit = pair_by_pair(pairs.clip(0), mapped, fixed) + pair_by_pair((-pairs).clip(0), mapped, -fixed)
            return (
                fit / 2 + NEIGHBOUR_WEIGHT * neighbour_term(own, mapped) + SPREAD_WEIGHT * np.sum(mapped**2)
            )

        return minimize(objective, np.zeros(2 * height)).x.reshape(height, 2).T @ own

    point_map, set_map = alternate(points, sets, start, laplacians(points, sets), pairs, 1)
    assert point_map.T @ points == pytest.approx(best(points, start.T @ sets), abs=1e-4)
    found, expected = set_map.T @ sets, best(sets, point_map.T @ points)
    assert found / np.linalg.norm(found) == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)
