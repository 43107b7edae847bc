"""The camera's geometry, against OpenCV's."""

import math

import cv2
import numpy as np
import pytest

from pst_tracker_ros import Camera, InputError
from pst_tracker_ros.geometry.camera import OPTICAL

SIZE = (1280, 720)
MATRIX = np.array([[700.0, 0, 650], [0, 690, 350], [0, 0, 1]])
LENSES = {
    "plumb_bob": (-0.28, 0.09, 0.001, -0.002, -0.01),
    "rational_polynomial": (0.6, -0.05, 0.001, 0.002, 0.003, 0.9, 0.06, -0.004),
    "equidistant": (-0.04, 0.01, -0.004, 0.0005),
}


@pytest.mark.parametrize("model", LENSES)
def test_it_projects_as_opencv_does_and_back(model):
    camera = Camera(SIZE, MATRIX, distortion_model=model, distortion=LENSES[model])
    points = np.c_[np.random.default_rng(0).uniform(-1, 1, (200, 2)) * (1.1, 0.6), np.ones(200)]
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    expected = project(points[:, None], np.zeros(3), np.zeros(3), MATRIX, np.array(LENSES[model]))[0][:, 0]
    directions = points @ OPTICAL.T
    assert camera.pixels(directions) == pytest.approx(expected + 0.5, abs=0.01)
    unit = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    assert camera.directions(expected + 0.5) == pytest.approx(unit, abs=1e-5)


@pytest.mark.parametrize("model", LENSES)
def test_what_is_beside_the_camera_never_folds_back_into_the_image(model):
    camera = Camera(SIZE, MATRIX, distortion_model=model, distortion=LENSES[model])
    bearings = np.radians(np.arange(0, 179))
    across = camera.pixels(np.c_[np.cos(bearings), -np.sin(bearings), 0 * bearings])[:, 0]
    assert (np.diff(across) > 0).all()


def test_a_positive_pitch_looks_down_and_a_positive_yaw_left():
    centre = MATRIX[:2, 2] + 0.5
    down, left = (Camera(SIZE, MATRIX, orientation=turn) for turn in ((0, 0.2, 0), (0, 0, 0.2)))
    assert down.directions(centre) == pytest.approx([math.cos(0.2), 0, -math.sin(0.2)])
    assert left.directions(centre) == pytest.approx([math.cos(0.2), math.sin(0.2), 0])


def test_arrays_and_lists_make_equal_cameras():
    assert Camera(SIZE, MATRIX, np.array([1, 0, 2]), distortion=np.zeros(5)) == Camera(
        list(SIZE), MATRIX.ravel().tolist(), (1, 0, 2)
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"matrix": np.zeros((3, 3))}, "not been calibrated"),
        ({"matrix": np.eye(3)}, "in pixels"),
        ({"matrix": MATRIX.T}, "fx 0 cx"),
        ({"matrix": np.ones((3, 4))}, "9 finite numbers"),
        ({"size": (0, 0)}, "width and a height"),
        ({"position": (1, 0, 0)}, "above the road"),
        ({"position": (1080, 0, 1650)}, "in metres"),
        ({"orientation": (0, 0, 0, 1)}, "3 finite numbers"),
        ({"distortion": [math.nan]}, "finite"),
        ({"distortion_model": "fov", "distortion": [0.9]}, "one of plumb_bob"),
        ({"distortion": [0.1] * 8}, "5 coefficients, not 8"),
    ],
)
def test_what_cannot_be_right_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        Camera(**{"size": SIZE, "matrix": MATRIX} | change)
