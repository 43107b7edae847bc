"""The subspace paper's solver: each update against a general optimiser, and the whole on planted problems."""

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar

from pst_tracker_ros.appearance.dlr import RECONSTRUCTION_WEIGHT, learn_subspace
from pst_tracker_ros.appearance.lowrank import (
    shrink,
    shrink_singular_values,
    solve,
    solve_bias,
    solve_twin,
    solve_weights,
)


def minimiser(objective, start):
    return minimize(lambda flat: objective(flat.reshape(start.shape)), start.ravel()).x.reshape(start.shape)


def squared(values):
    return np.sum(values**2)


def test_the_update_of_the_errors_and_of_the_sparse_weights(rng):
    """Eq. 25 and 29, which fall apart into one problem for each entry."""
    wanted = rng.normal(size=12)
    expected = [minimize_scalar(lambda e, x=x: (x - e) ** 2 / 2 + 0.6 * abs(e)).x for x in wanted]
    assert shrink(wanted, 0.6) == pytest.approx(expected, abs=1e-5)
    assert 0 < np.count_nonzero(shrink(wanted, 0.6)) < 12


@pytest.mark.parametrize("shape", [(6, 4), (3, 4)])
def test_the_update_of_the_clean_part(rng, shape):
    """Eq. 20, made smooth: ‖A‖* is the least (‖L‖² + ‖R‖²) / 2 over all A = LRᵀ."""
    wanted, rows = rng.normal(size=shape), shape[0]
    amount = np.linalg.svd(wanted, compute_uv=False)[-2:].mean()
    factors = minimiser(
        lambda both: squared(both[:rows] @ both[rows:].T - wanted) / 2 + amount * squared(both) / 2,
        rng.normal(size=(sum(shape), 4)),
    )
    found = shrink_singular_values(wanted, amount)
    assert found == pytest.approx(factors[:rows] @ factors[rows:].T, abs=1e-3)
    assert np.linalg.matrix_rank(found, 1e-8) == min(shape) - 1


def test_the_update_of_the_twin(rng):
    """Eq. 23."""
    weights, scores, wanted = rng.normal(size=6), rng.normal(size=4), rng.normal(size=(6, 4))
    expected = minimiser(lambda twin: squared(scores - weights @ twin) + squared(wanted - twin), wanted)
    assert solve_twin(weights, scores, wanted) == pytest.approx(expected, abs=1e-4)


def test_the_update_of_the_weights(rng):
    """Eq. 27, with β/τ = 0.35."""
    twin, scores, wanted = rng.normal(size=(6, 4)), rng.normal(size=4), rng.normal(size=6)
    expected = minimiser(
        lambda w: squared(scores - w @ twin) / 2 + squared(wanted - w) / 2 + 0.35 * squared(w), wanted
    )
    assert solve_weights(twin, scores, wanted, 2 * 0.35) == pytest.approx(expected, abs=1e-4)


def test_the_update_of_the_bias(rng):
    """Eq. 27."""
    twin, scores, weights = rng.normal(size=(6, 4)), rng.normal(size=4), rng.normal(size=6)
    expected = minimize_scalar(lambda bias: squared(scores - weights @ twin - bias)).x
    assert solve_bias(twin, weights, scores) == pytest.approx(expected)


def planted(rng, corrupted, features=300, count=100, rank=4):
    """Unit columns that are a low-rank part plus sparse errors, and labels that the first can separate."""
    labels = np.repeat([1.0, -1.0], count // 2)
    coordinates = np.vstack([labels, np.ones(count), 0.5 * rng.normal(size=(rank - 2, count))])
    clean = rng.normal(size=(features, rank)) @ coordinates
    errors = (rng.random(clean.shape) < corrupted) * rng.choice([-4.0, 4.0], clean.shape)
    lengths = np.linalg.norm(clean + errors, axis=0)
    return clean / lengths, errors / lengths, labels


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("corrupted", [0, 0.05])
def test_a_planted_problem_is_recovered(rng, corrupted, dtype):
    clean, errors, labels = planted(rng, corrupted)
    solution = solve((clean + errors).astype(dtype), labels.astype(dtype))
    assert solution.rounds < 40
    assert np.abs(solution.clean + solution.errors - clean - errors).max() < 1e-3
    assert solution.weights @ solution.clean + solution.bias == pytest.approx(labels, abs=1e-2)
    assert np.linalg.norm(solution.clean - clean) < 0.1 * np.linalg.norm(clean)
    values = np.linalg.svd(solution.clean, compute_uv=False)
    assert values[4] < 0.15 * values[3]
    assert np.mean((np.abs(solution.errors) > 0.06) == (errors != 0)) > 0.999


def test_the_solver_stops_at_the_given_number_of_rounds(rng):
    clean, errors, labels = planted(rng, 0.05)
    assert solve(clean + errors, labels, tolerance=0, most_rounds=5).rounds == 5


@pytest.fixture
def subspace(rng):
    """A model, with target and background samples that it has not seen."""
    clean, errors, _ = planted(rng, 0.03, count=200)
    seen = (clean + errors).T.astype(np.float32)
    unseen = (clean / np.linalg.norm(clean, axis=0)).T.astype(np.float32)
    return learn_subspace(seen[:50], seen[100:148], rng), unseen[50:100], unseen[150:]


def test_a_candidate_must_be_both_classified_and_reconstructed(subspace, rng):
    model, targets, background = subspace
    assert model.distances(targets).max() < model.distances(background).min()
    # The classifier cannot see this difference, which lies outside the subspace.
    stray = rng.normal(size=300)
    stray -= model.basis @ (model.basis.T @ stray)
    strangers = targets + 0.5 * stray / np.linalg.norm(stray)
    assert (model.distances(strangers) > model.distances(targets) + 0.1).all()


def test_the_choice_rule_is_as_documented(subspace):
    model, _, candidates = subspace
    projected = model.basis @ np.linalg.lstsq(model.basis, candidates.T, rcond=None)[0]
    misjudged = np.abs(1 - (model.basis @ model.weights) @ projected - model.bias)
    expected = misjudged + RECONSTRUCTION_WEIGHT * np.linalg.norm(candidates.T - projected, axis=0)
    assert model.distances(candidates) == pytest.approx(expected, abs=5e-3)
