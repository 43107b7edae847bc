"""Flow and the camera's shift, on pictures that were moved by a known amount."""

import cv2
import numpy as np
import pytest

from pst_tracker_ros.geometry.boxes import centre
from pst_tracker_ros.geometry.picture import Picture
from pst_tracker_ros.motion.camera import camera_shift, scene_flow
from pst_tracker_ros.motion.flow import Flow, follow_boxes

SIZE = (320, 240)
BOX = np.array([120.0, 90, 80, 60])
NO_BOXES = np.zeros((0, 4))


def follow_box(before, after, box, expected, covers=NO_BOXES):
    flow = follow_boxes(before, after, box[None], expected[None], covers, np.ones((1, len(covers)), bool))
    return Flow(*(column[0] for column in flow)) if flow.found[0] else None


def texture(seed):
    noise = np.random.default_rng(seed).uniform(0, 255, (40, 54))
    return cv2.resize(noise, SIZE, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)


def moved(image, shift, stretch=(1, 1)):
    """Stretched round the box's centre. OpenCV's pixels are half a pixel before ours."""
    offset = (centre(BOX) - 0.5) * (1 - np.array(stretch)) + shift
    return cv2.warpAffine(image, np.c_[np.diag(stretch), offset], SIZE, flags=cv2.INTER_CUBIC)


@pytest.mark.parametrize(
    ("shift", "stretch"),
    [((0.3, -0.2), (1, 1)), ((7, 4), (1, 1)), ((0, 0), (1.005, 1.005)), ((-3, 1), (1.06, 1.03))],
    ids=str,
)
def test_shift_and_stretch_are_measured(shift, stretch):
    flow = follow_box(Picture(texture(0)), Picture(moved(texture(0), shift, stretch)), BOX, BOX)
    assert flow.point == pytest.approx(centre(BOX))
    assert flow.shift == pytest.approx(shift, abs=0.1)
    assert flow.stretch == pytest.approx(np.log(stretch), abs=0.003)


def test_what_was_expected_is_not_lost_from_the_result():
    expected = np.array([150.0, 78, 108, 81])
    flow = follow_box(Picture(texture(0)), Picture(moved(texture(0), (42, 0), (1.3, 1.3))), BOX, expected)
    assert flow.shift == pytest.approx((42, 0), abs=0.2)
    assert flow.stretch == pytest.approx(np.log([1.3, 1.3]), abs=0.005)


def test_a_third_of_the_box_may_be_on_something_else():
    after = moved(texture(0), (4, 0))
    after[:, :146] = texture(0)[:, :146]
    assert follow_box(Picture(texture(0)), Picture(after), BOX, BOX).shift == pytest.approx((4, 0), abs=0.5)


def test_the_stated_error_grows_with_the_noise():
    def error(std):
        noisy = moved(texture(0), (2, 1)) + np.random.default_rng(0).normal(0, std, SIZE[::-1])
        after = Picture(noisy.clip(0, 255).astype(np.uint8))
        return follow_box(Picture(texture(0)), after, BOX, BOX).stretch_std.mean()

    assert error(12) > 2 * error(0)


@pytest.mark.parametrize("after", [texture(1), np.full(SIZE[::-1], 128, np.uint8)], ids=["another", "flat"])
def test_another_picture_gives_no_flow(after):
    assert follow_box(Picture(texture(0)), Picture(after), BOX, BOX) is None


def test_the_cameras_shift_is_in_the_images_pixels():
    shift = camera_shift(scene_flow(texture(0), moved(texture(0), (3, -2)), (4 * SIZE[0], 4 * SIZE[1]))[1])
    assert shift == pytest.approx((12, -8), abs=0.5)


def test_driving_straight_on_is_no_shift_of_the_camera():
    assert camera_shift(
        scene_flow(texture(0), moved(texture(0), (0, 0), (1.04, 1.04)), SIZE)[1]
    ) == pytest.approx(0, abs=0.3)


def test_what_lies_in_a_known_cover_does_not_move_the_box():
    before, after = texture(0), moved(texture(0), (4, 0), (1, 1))
    edge = int(BOX[0] + 0.4 * BOX[2])
    before, cover = before.copy(), np.array([[edge - 4, 0, 1000, 1000]])
    before[:, edge:], after[:, edge:] = texture(1)[:, edge:], moved(texture(1), (-3, 0), (1, 1))[:, edge:]
    pictures = Picture(before), Picture(after)
    assert follow_box(*pictures, BOX, BOX).shift == pytest.approx((-3, 0), abs=0.5)
    assert follow_box(*pictures, BOX, BOX, cover).shift == pytest.approx((4, 0), abs=0.5)
    assert follow_box(*pictures, BOX, BOX, BOX[None]) is None


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_each_box_of_a_mosaic_gets_the_flow_that_it_gets_alone():
    before, after = Picture(texture(0)), Picture(moved(texture(0), (3, -2), (1.03, 1.02)))
    boxes = np.array([(20.0, 20, 30, 90), BOX, (900, 900, 40, 40), (200, 150, 100, 40), (290, 10, 60, 60)])
    cover, covering = boxes[3:4], np.arange(len(boxes))[:, None] == 3
    together = follow_boxes(before, after, boxes, boxes, cover, covering)
    assert together.found.tolist() == [True, True, False, False, True]
    for row in np.flatnonzero(together.found):
        alone = follow_box(before, after, boxes[row], boxes[row])
        assert together.shift[row] == pytest.approx(alone.shift, abs=0.02)
        assert together.stretch[row] == pytest.approx(alone.stretch, abs=0.001)
