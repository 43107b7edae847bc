"""Boxes to learn from are drawn by their overlap with the target."""

import math

import numpy as np
import pytest

from pst_tracker_ros.appearance.sampling import background_poses, gaussian_candidates, target_poses


def overlap_with_unit_box(pose):
    x, y, width, height = pose[0], pose[1], math.exp(pose[2]), math.exp(pose[3])
    across = max(min(x + width / 2, 0.5) - max(x - width / 2, -0.5), 0)
    down = max(min(y + height / 2, 0.5) - max(y - height / 2, -0.5), 0)
    return across * down / (1 + width * height - across * down)


@pytest.mark.parametrize("count", [1, 2, 7, 500])
def test_target_samples_overlap_by_more_than_seven_tenths(rng, count):
    overlaps = [overlap_with_unit_box(pose) for pose in target_poses(count, rng)]
    assert len(overlaps) == count
    assert min(overlaps) > 0.7
    assert max(overlaps) == 1


@pytest.mark.parametrize("count", [1, 2, 7, 5000])
def test_background_samples_overlap_by_less_than_half(rng, count):
    overlaps = [overlap_with_unit_box(pose) for pose in background_poses(count, rng)]
    assert len(overlaps) == count
    assert max(overlaps) < 0.5


def test_the_background_has_near_misses_and_surroundings(rng):
    overlaps = np.array([overlap_with_unit_box(pose) for pose in background_poses(400, rng)])
    assert np.mean(overlaps > 0.35) > 0.1
    assert np.mean(overlaps < 0.15) > 0.1


@pytest.mark.parametrize("draw", [target_poses, background_poses])
def test_samples_vary_but_lean_to_no_side_and_no_size(rng, draw):
    poses = draw(400, rng)
    assert poses.std(0).min() > 0.01
    assert (np.abs(poses.mean(0)) < 0.1 * poses.std(0)).all()


def test_the_papers_candidates_keep_the_aspect_and_do_not_pile_up_at_the_extreme_scales(rng):
    poses = gaussian_candidates(2000, rng)
    assert np.array_equal(poses[:, 2], poses[:, 3])
    assert np.abs(poses.mean(0)).max() < 0.03
    assert np.mean(np.abs(poses[:, 2]) == np.abs(poses[:, 2]).max()) < 0.25
