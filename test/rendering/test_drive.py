from itertools import pairwise

import cv2
import numpy as np
import pytest

from pst_tracker_ros import InputError
from pst_tracker_ros.rendering import SCENES, render_crowd, render_drive
from pst_tracker_ros.rendering.bodies import Body, card
from pst_tracker_ros.rendering.camera import MOUNT_HEIGHT, Pinhole, Pose
from pst_tracker_ros.rendering.canvas import Canvas
from pst_tracker_ros.rendering.vehicles import SHAPES, build_vehicle

SMALL = (620, 188)


def history(scene, vehicle=1):
    frames = render_drive(scene, size=SMALL, rate=10)
    return [(frame.stamp, item) for frame in frames for item in frame.objects if item.id == vehicle]


def drawn_alone(body, pose):
    canvas = Canvas(Pinhole.forward((1242, 375)), np.zeros((375, 1242, 4), np.uint8))
    left, top, right, bottom = canvas.draw(body, pose, 1).edges
    return (left, top, right - left, bottom - top), canvas.image[..., 3] / 255


@pytest.mark.parametrize("depth", [6.0, 9.37, 21.3, 48.1])
def test_pixels_agree_with_the_pinhole_to_a_fraction_of_a_pixel(depth):
    white = Body([card(2, 1, np.full((200, 400, 4), 255, np.uint8))])
    box, coverage = drawn_alone(white, Pose(0.731, depth, y=MOUNT_HEIGHT - 0.377))
    scale = 0.58 * 1242 / depth
    assert box == pytest.approx((621 - 0.269 * scale, 176 - 0.623 * scale, 2 * scale, scale))
    moments = cv2.moments(coverage)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert centre == pytest.approx((box[0] + box[2] / 2, box[1] + box[3] / 2), abs=0.1)
    assert moments["m00"] == pytest.approx(box[2] * box[3], rel=0.01)


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("pose", [Pose(0, 12), Pose(-4, 15, 0.8), Pose(3.5, 2.0), Pose(-3.5, 25, np.pi)])
def test_the_box_is_tight_around_the_vehicle(kind, pose):
    box, coverage = drawn_alone(build_vehicle(kind, 1, 0), pose)
    left, top, width, height = cv2.boundingRect((coverage > 0.5).astype(np.uint8))
    edges = box[0], box[1], box[0] + box[2], box[1] + box[3]
    assert (left, top, left + width, top + height) == pytest.approx(edges, abs=2)


def test_the_picture_grows_as_the_distance_says():
    first, second = list(render_drive("closing", rate=10, duration=3))[-2:]
    left, top, width, height = np.round(first.objects[0].box).astype(int)
    tail = np.zeros(first.image.shape[:2], np.uint8)
    tail[top + height * 2 // 5 : top + height * 4 // 5, left + 8 : left + width - 8] = 1
    before, after = (cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY) for frame in (first, second))
    points = cv2.goodFeaturesToTrack(before, 40, 0.05, 4, mask=tail)
    moved = cv2.calcOpticalFlowPyrLK(before, after, points, None, winSize=(7, 7))[0]
    growth = cv2.estimateAffinePartial2D(points, moved)[0][0, 0]
    assert growth == pytest.approx(first.objects[0].distance / second.objects[0].distance, abs=0.005)


def test_closing_grows_fivefold_until_under_a_second_from_contact():
    seen = history("closing")
    assert seen[-1][1].box[3] > 5 * seen[0][1].box[3]
    assert [1 / item.inverse_ttc for _, item in seen] == pytest.approx([4.2 - stamp for stamp, _ in seen])
    assert 1 / seen[-1][1].inverse_ttc < 0.81


def test_passing_stays_out_of_the_lane_and_leaves():
    seen = history("passing")
    assert all(item.box[0] > SMALL[0] / 2 for _, item in seen)
    assert seen[-1][0] < SCENES["passing"].duration - 0.5


def test_hiding_hides_one_vehicle_wholly_for_about_a_second():
    visible = [item.visible for _, item in history("hiding")]
    assert 9 <= visible.count(0) <= 14
    assert visible[0] == visible[-1] == 1


def test_turning_goes_from_tail_to_side():
    aspects = [item.box[2] / item.box[3] for _, item in history("turning")]
    assert aspects[0] < 1.7
    assert aspects[-1] > 3


def test_traffic_hides_and_loses_vehicles():
    frames = list(render_drive(size=SMALL, rate=5))
    assert {item.id for item in frames[0].objects} - {item.id for item in frames[-1].objects}
    assert any(len(frame.detections()) < len(frame.objects) for frame in frames)


def test_the_seed_fixes_the_pictures_and_no_two_are_equal():
    first, again, other = (
        [frame.image for frame in render_drive("turning", size=SMALL, duration=0.1, seed=seed)]
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert all(np.mean(a[:20] != b[:20]) > 0.5 for a, b in pairwise(first))


@pytest.mark.parametrize(("targets", "height", "size"), [(30, 8, (640, 480)), (2, 800, (3840, 2160))])
def test_a_crowd_is_in_view_at_the_height_asked_for(targets, height, size):
    first, last = render_crowd(targets, height, size=size, rate=1)
    assert last.image.shape == (size[1], size[0], 3)
    assert [item.box[3] for item in last.objects] == pytest.approx([height] * targets, rel=0.041)
    assert min(item.visible for item in last.objects) > 0.9
    assert all(a.box != b.box for a, b in zip(first.objects, last.objects, strict=True))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: render_drive("motorway"), "choose from traffic"),
        (lambda: render_drive(size=(0, 100)), "0 x 100"),
        (lambda: render_drive(rate=0), "positive rate"),
        (lambda: render_drive(curvature=150), "curvature must be in 1/m.*150"),
        (lambda: render_drive(curvature=np.nan), "curvature.*nan"),
        (lambda: render_drive(lens="fisheye"), "no lens 'fisheye'; choose from pinhole, wide"),
        (lambda: render_drive(lens="wide", size=(400, 800)), "400 x 800 is too large or too tall"),
        (lambda: render_drive(nod=2), "nod must be at most 0.1 radians"),
        (lambda: render_crowd(100, 200), "do not fit"),
    ],
)
def test_an_impossible_request_is_refused_at_the_call(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
