"""From samples to sets."""

import cv2
import numpy as np
import pytest
from scipy.linalg import expm, subspace_angles
from scipy.spatial.distance import cdist

from pst_tracker_ros.appearance.sets import BACKGROUND_SETS, TARGET_SETS, cluster, make_sets, principal_axes


def test_principal_axes_find_a_planted_subspace(rng):
    basis = np.linalg.qr(rng.normal(size=(200, 6)))[0]
    samples = (rng.normal(size=(300, 6)) @ basis.T + 0.005 * rng.normal(size=(300, 200))).astype(np.float32)
    axes = principal_axes(samples[:100], samples[100:], 6, rng)
    assert axes.shape == (200, 6)
    assert subspace_angles(axes, basis).max() < 0.05


def test_principal_axes_leave_the_samples_as_they_were(rng):
    samples = rng.normal(size=(60, 20)).astype(np.float32)
    before = samples.copy()
    principal_axes(samples[:20], samples[20:], 4, rng)
    assert np.array_equal(samples, before)


def test_k_means_parts_the_samples_among_their_nearest_means(rng):
    samples = rng.normal(size=(200, 3)).astype(np.float32)
    groups = cluster(samples, 7, rng)
    assert sorted(np.concatenate(groups).tolist()) == sorted(samples.tolist())
    means = np.array([group.mean(0) for group in groups])
    at_home = np.concatenate([cdist(group, means).argmin(1) == label for label, group in enumerate(groups)])
    assert at_home.mean() > 0.9


def test_k_means_does_not_use_opencvs_generator(rng):
    samples, sizes = rng.normal(size=(200, 3)).astype(np.float32), []
    for seed in (1, 2):
        cv2.setRNGSeed(seed)
        sizes.append([len(group) for group in cluster(samples, 7, np.random.default_rng(0))])
    assert sizes[0] == sizes[1]


def test_a_set_is_the_mean_and_covariance_of_its_samples(rng):
    targets, background = (5 + rng.normal(size=(140, 4))), rng.normal(size=(400, 4)) - 5
    targets, background = targets.astype(np.float32), background.astype(np.float32)
    sets, again = make_sets(targets, background, np.random.default_rng(1)), np.random.default_rng(1)
    groups = cluster(targets, TARGET_SETS, again) + cluster(background, BACKGROUND_SETS, again)
    assert (sets.means[:, 0] > 0).tolist() == [True] * 7 + [False] * 20
    for mean, logarithm, group in zip(sets.means, sets.logarithms, groups, strict=True):
        covariance = np.cov(group.T, bias=True)
        assert mean == pytest.approx(group.mean(0), abs=1e-4)
        # What is left is the ridge: a small multiple of the identity.
        ridge = expm(logarithm.astype(float)) - covariance
        assert ridge == pytest.approx(ridge[0, 0] * np.eye(4), abs=1e-4)
        assert 0 < ridge[0, 0] < 0.1 * np.trace(covariance)
