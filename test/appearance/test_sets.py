"""From samples to sets."""

import numpy as np
import pytest
from scipy.linalg import expm, subspace_angles
from scipy.spatial.distance import cdist

from pst_tracker_ros.appearance.scatter import leading_components
from pst_tracker_ros.appearance.sets import BACKGROUND_SETS, TARGET_SETS, cluster, make_sets


def test_the_leading_components_find_a_planted_subspace(rng):
    basis = np.linalg.qr(rng.normal(size=(200, 6)))[0]
    samples = (rng.normal(size=(300, 6)) @ basis.T + 0.005 * rng.normal(size=(300, 200))).astype(np.float32)
    before = samples.copy()
    components, scatters = leading_components(samples, 10)
    assert subspace_angles(components[-6:].T, basis).max() < 0.05
    assert scatters[-6:] == pytest.approx(np.linalg.eigvalsh(samples.T @ samples)[-6:], rel=0.01)
    assert np.array_equal(samples, before)


def test_the_components_of_a_few_rows_have_their_whole_scatter(rng):
    samples = rng.normal(size=(5, 20))
    components, scatters = leading_components(samples, 10)
    assert components.T @ components == pytest.approx(samples.T @ samples)
    assert components @ components.T == pytest.approx(np.diag(scatters))


def test_k_means_parts_the_samples_among_their_nearest_means(rng):
    samples = rng.normal(size=(200, 3)).astype(np.float32)
    groups = cluster(samples, 7, rng)
    assert sorted(np.concatenate(groups).tolist()) == sorted(samples.tolist())
    means = np.array([group.mean(0) for group in groups])
    at_home = np.concatenate([cdist(group, means).argmin(1) == label for label, group in enumerate(groups)])
    assert at_home.mean() > 0.9


def test_k_means_leaves_no_set_empty(rng):
    samples = rng.normal(size=(2, 3)).repeat(10, 0).astype(np.float32)
    assert min(map(len, cluster(samples, 7, rng))) >= 1


def test_a_set_is_the_mean_and_covariance_of_its_samples(rng):
    targets, background = (5 + rng.normal(size=(140, 4))), rng.normal(size=(400, 4)) - 5
    targets, background = targets.astype(np.float32), background.astype(np.float32)
    sets, again = make_sets(targets, background, np.random.default_rng(1)), np.random.default_rng(1)
    groups = cluster(targets, TARGET_SETS, again) + cluster(background, BACKGROUND_SETS, again)
    assert (sets.means[:, 0] > 0).tolist() == [True] * 7 + [False] * 20
    for mean, logarithm, group in zip(sets.means, sets.logarithms, groups, strict=True):
        covariance = np.cov(group.T, bias=True)
        ridge = expm(logarithm) - covariance
        assert mean == pytest.approx(group.mean(0), abs=1e-4)
        assert ridge == pytest.approx(ridge[0, 0] * np.eye(4), abs=1e-4)
        assert 0 < ridge[0, 0] < 0.1 * np.trace(covariance)
