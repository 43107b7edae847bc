"""The camera's turn, from points of a scene that we drive through."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pst_tracker_ros import Camera
from pst_tracker_ros.motion.rotation import measure_turn

CAMERA = Camera((1280, 720), [600, 0, 640, 0, 600, 360, 0, 0, 1], distortion=(-0.2, 0.03))
ANGLES = np.array([0.002, -0.01, 0.03])


def flow(seed, travel):
    rng = np.random.default_rng(seed)
    starts = rng.uniform((150, 100), (1130, 620), (49, 2))
    points = CAMERA.directions(starts) * rng.uniform(8, 80, (49, 1))
    return starts, CAMERA.pixels((points - (travel, 0, 0)) @ Rotation.from_rotvec(ANGLES).as_matrix())


@pytest.mark.parametrize("travel", [0, 1.0])
@pytest.mark.parametrize("seed", range(3))
def test_driving_on_and_a_few_moving_points_are_no_turn(seed, travel):
    starts, ends = flow(seed, travel)
    ends[:7] += (25, 6)
    assert measure_turn(starts, ends, 8, CAMERA, 0.1, None).angles == pytest.approx(ANGLES, abs=0.0015)


def test_odometry_decides_where_most_of_the_picture_is_a_crossing_lorry():
    starts, ends = flow(0, 0)
    ends[:30, 0] += 40
    turn = measure_turn(starts, ends, 8, CAMERA, 0.1, np.array([0, 0.3]))
    assert turn.angles == pytest.approx(ANGLES, abs=0.0015)


def test_with_nothing_to_follow_odometry_gives_the_yaw():
    turn = measure_turn(*np.zeros((2, 0, 2)), 8, CAMERA, 0.1, np.array([10, 0.3]))
    assert turn.angles == pytest.approx((0, 0, 0.03))
    assert turn.std[1] > 5 * turn.std[2]
