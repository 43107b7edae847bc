"""The distances of Eq. 1, 2 and 20, against SciPy."""

import numpy as np
import pytest
from scipy.linalg import logm
from scipy.spatial.distance import cdist, mahalanobis
from scipy.stats import norm

from pst_tracker_ros.appearance.kernels import (
    Sets,
    gaussian,
    kernel_width,
    squared_euclidean,
    squared_log_euclidean,
    squared_mahalanobis,
)

RIDGES = np.linspace(0.01, 0.05, 5)
PRECISIONS = pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-8), (np.float32, 2e-3)])


@pytest.fixture
def moments(rng):
    """Like the tracker's, each covariance comes from fewer samples than features, plus a ridge."""
    samples = rng.normal(size=(5, 8, 12)) * rng.uniform(0.1, 2, (5, 1, 12)) + rng.normal(size=(5, 1, 12))
    covariances = np.array([np.cov(group.T) for group in samples])
    return samples.mean(1), covariances + RIDGES[:, None, None] * np.eye(12)


def sets_of(moments, dtype):
    return Sets.of(*(part.astype(dtype) for part in moments))


def test_euclidean_distances(rng):
    points, others = rng.normal(size=(6, 9)), rng.normal(size=(4, 9))
    assert squared_euclidean(points, others) == pytest.approx(cdist(points, others, "sqeuclidean"))


def test_rounding_gives_no_negative_distance(rng):
    points = (100 + rng.normal(size=(50, 9))).astype(np.float32)
    assert squared_euclidean(points, points).min() >= 0


@PRECISIONS
def test_log_euclidean_distances(moments, dtype, tolerance):
    logarithms = [logm(covariance) for covariance in moments[1]]
    expected = np.array([[np.linalg.norm(one - other) ** 2 for other in logarithms] for one in logarithms])
    found = squared_log_euclidean(sets_of(moments, dtype))
    assert found == pytest.approx(expected, rel=tolerance, abs=tolerance)


@PRECISIONS
def test_mahalanobis_distances(moments, rng, dtype, tolerance):
    points = np.concatenate([rng.normal(size=(6, 12)), moments[0]])
    sets = [(mean, np.linalg.inv(covariance)) for mean, covariance in zip(*moments, strict=True)]
    expected = np.array([[mahalanobis(point, *one) ** 2 for one in sets] for point in points])
    found = squared_mahalanobis(points.astype(dtype), sets_of(moments, dtype))
    assert found == pytest.approx(expected, rel=tolerance, abs=tolerance)


def test_the_kernel_is_a_gaussian_that_falls_with_distance():
    distances = np.array([0, 0.5, 2, 7])
    assert gaussian(distances**2, 1.5) == pytest.approx(norm.pdf(distances, 0, 1.5) / norm.pdf(0, 0, 1.5))


def test_the_width_is_the_mean_distance_and_not_the_mean_square():
    assert kernel_width(np.array([[0, 9], [25, 0]])) == pytest.approx(2)


def test_identical_sets_give_a_finite_kernel():
    assert gaussian(np.zeros(3), kernel_width(np.zeros((3, 3)))) == pytest.approx(1)
