"""The point-to-point baseline that benchmarks/paper.py compares with."""

import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks.ppt import itml, learn_point_to_point


@pytest.mark.parametrize("slack", [1.0, 10.0])
def test_itml_minimises_its_objective(rng, slack):
    differences, similar = rng.normal(size=(8, 3)), np.arange(8) < 4
    bounds = np.where(similar, 1.0, 4.0)

    def objective(flat):
        """The LogDet divergence of the metric from the identity, and of each broken bound from its own."""
        root = flat.reshape(3, 3)
        ratios = ((differences @ root) ** 2).sum(1) / bounds
        ratios = np.where(similar, ratios.clip(1), ratios.clip(None, 1))
        return np.sum(root**2) - np.linalg.slogdet(root @ root.T)[1] + slack * np.sum(ratios - np.log(ratios))

    root = minimize(objective, np.eye(3).ravel()).x.reshape(3, 3)
    assert np.abs(root @ root.T - np.eye(3)).max() > 0.2
    assert itml(differences, similar, bounds, slack, 2000) == pytest.approx(root @ root.T, abs=2e-3)


def test_bounds_that_already_hold_leave_the_identity():
    assert itml(np.diag([1.0, 3.0]), np.array([True, False]), np.array([2, 4])) == pytest.approx(np.eye(2))


def test_the_model_tells_unseen_target_samples_from_background(lesson, rng):
    model, (targets, background) = learn_point_to_point(*lesson(), rng), lesson(seed=1)
    assert np.mean(model.distances(targets)[:, None] < model.distances(background)) > 0.9
