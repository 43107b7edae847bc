"""`camera_info`, TF and odometry, as the node and the bags read them."""

import math
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from recording_samples import EPOCH, odometry_message, transforms_message

from pst_tracker_ros import Camera, Config, InputError
from pst_tracker_ros.geometry.camera import OPTICAL
from pst_tracker_ros.messages.calibration import Calibration, beside, calibration_message, read_calibration
from pst_tracker_ros.messages.transforms import mount_message
from pst_tracker_ros.messages.vehicle import VehicleMessages, is_rectified
from pst_tracker_ros.recordings.bags.messages import make_header, make_message

K, D = (700, 0, 650, 0, 690, 350, 0, 0, 1), (-0.28, 0.09, 0.001, -0.002, -0.01)
R, P = cv2.Rodrigues(np.array([0.01, -0.02, 0.015]))[0], (600, 0, 640, 0, 0, 600, 360, 0, 0, 0, 1, 0)
FULL = Calibration((1280, 720), "plumb_bob", D, K, tuple(R.flat), P)
TO_OPTICAL = ("camera", "optical", (0, 0, 0), (-math.pi / 2, 0, -math.pi / 2))
WAYS = np.array([(1, 0.3, 0.1), (1, -0.2, -0.2)])


def placed(*links, calibration=FULL):
    messages = VehicleMessages(Config(), "/image_rect", calibration)
    messages.tree.add(transforms_message(*links), static=True)
    return messages, messages.camera("optical")


def test_the_raw_and_the_rectified_camera_see_the_same_directions():
    raw, flat = (FULL.camera(rectified=rectified).pixels(WAYS) - 0.5 for rectified in (False, True))
    expected = cv2.undistortPoints(
        raw[:, None], np.reshape(K, (3, 3)) * 1.0, np.array(D), R=R, P=np.reshape(P, (3, 4)) * 1.0
    )
    assert flat == pytest.approx(expected[:, 0], abs=0.02)


@pytest.mark.parametrize("rectified", [False, True])
def test_a_region_and_binning_move_and_scale_the_pixels(rectified):
    part = FULL._replace(binning=(2, 4), region=(100, 40, 800, 400)).camera(rectified=rectified)
    assert part.size == (400, 100)
    assert part.pixels(WAYS) == pytest.approx(
        (FULL.camera(rectified=rectified).pixels(WAYS) - (100, 40)) / (2, 4)
    )


def test_a_camera_survives_its_messages():
    camera = Camera((1280, 720), K, (1.5, 0.2, 1.3), (0.01, 0.1, 3.0), "equidistant", (0.1, 0.01))
    messages, info = (
        VehicleMessages(Config(), "/image"),
        calibration_message(make_message, make_header(1, "eye"), camera),
    )
    messages.add_info(info)
    messages.tree.add(mount_message(make_message, make_header(1, "base_link"), "eye", camera), static=True)
    read = messages.camera("")
    assert read.position == pytest.approx(camera.position)
    assert read.pixels(-WAYS) == pytest.approx(camera.pixels(-WAYS))
    ros1 = {
        name.upper() if len(name) == 1 else name: getattr(info, name) for name in info.__dataclass_fields__
    }
    assert read_calibration(SimpleNamespace(**ros1)) == read_calibration(info)


def test_the_place_comes_through_a_chain_and_a_common_parent():
    _, camera = placed(
        ("chassis", "/base_link", (-1, 0, -0.5), (0, 0, 0)),
        ("chassis", "roof", (0, 0, 1), (0, 0, math.pi / 2)),
        ("roof", "camera", (0.25, 0, 0), (0, 0.1, 0)),
        TO_OPTICAL,
    )
    assert (*camera.position, *camera.orientation) == pytest.approx((1, 0.25, 1.5, 0, 0.1, math.pi / 2))


def test_the_right_camera_of_a_stereo_pair_is_beside_its_frame():
    right = FULL._replace(p=(*P[:3], -600 * 0.3, *P[4:]))
    _, camera = placed(("base_link", "camera", (1, 0, 1), (0, 0, 0)), TO_OPTICAL, calibration=right)
    assert camera.position == pytest.approx((1, -0.3, 1))


@pytest.mark.parametrize(
    ("links", "fault"),
    [
        ([("base_link", "optical", (1, 0, 1), (0, 0, 0))], "optical frame"),
        ([("base_link", "camera", (1, 0, 0), (0, 0, 0)), TO_OPTICAL], "above the road"),
        ([("base_link", "camera", (math.nan, 0, 1), (0, 0, 0)), TO_OPTICAL], "finite"),
        ([TO_OPTICAL, ("optical", "camera", (0, 0, 0), (0, 0, 0))], None),
    ],
)
def test_a_place_that_cannot_be_right_leaves_the_calibration(links, fault):
    messages, camera = placed(*links)
    assert (camera.size, camera.position) == ((1280, 720), None)
    assert fault in messages.fault if fault else messages.needs_moving_transforms


def test_a_calibration_of_zeros_is_named():
    messages, camera = placed(calibration=FULL._replace(k=(0,) * 9, p=(0,) * 12))
    assert camera is None
    assert "not been calibrated" in messages.fault


def test_the_topic_says_whether_the_image_is_rectified():
    for topic in ("/a/image_rect", "/a/image_rect_color/compressed", "/zed/left/rectified", "/rect/image"):
        assert is_rectified(Config(), topic)
        assert not is_rectified(Config(rectification="raw"), topic)
    for topic in ("/a/image_raw", "/direct/image", "/a/unrectified"):
        assert not is_rectified(Config(), topic)
    assert beside("/a/image_raw/compressed") == beside("/a/image_raw") == "/a/camera_info"


def test_a_twist_in_another_frame_is_taken_to_the_vehicle():
    messages, _ = placed(("base_link", "camera", (2, 0.5, 1), (0, 0, 0)), TO_OPTICAL)
    twist = np.array([(10 - 0.2 * 0.5, 0.2 * 2, 0), (0, 0, 0.2)]) @ OPTICAL
    assert messages.motion(
        replace(odometry_message(EPOCH, *twist), child_frame_id="optical")
    ) == pytest.approx((10, 0.2))


def test_a_pose_with_no_twist_is_not_taken_for_standing_still():
    messages, still = placed()[0], np.zeros((2, 3))
    for tick in range(5):
        assert messages.motion(odometry_message(EPOCH + tick * 10**8, *still)) == (0, 0)
    with pytest.raises(InputError, match="twist is zero"):
        messages.motion(odometry_message(EPOCH + 6 * 10**8, *still, x=3.0))
