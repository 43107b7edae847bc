"""The truth against the pictures, through any lens and around bends."""

from dataclasses import replace
from itertools import pairwise, product

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pst_tracker_ros.rendering import render_drive
from pst_tracker_ros.rendering.bodies import Body, card
from pst_tracker_ros.rendering.camera import Pose
from pst_tracker_ros.rendering.canvas import Canvas
from pst_tracker_ros.rendering.optics import build_optics
from pst_tracker_ros.rendering.people import Figure
from pst_tracker_ros.rendering.vehicles import build_vehicle

SMALL = (620, 188)
VIEWS = [{}, {"curvature": 1 / 150, "nod": 0.02}, {"curvature": -1 / 40, "lens": "wide", "nod": 0.02}]


def true_camera(frame):
    return replace(frame.camera, orientation=(0, frame.pitch, 0))


def captured(optics, *cast):
    """Coverage and sights, near the bottom of a nod."""
    canvas = Canvas(optics.pinhole, np.zeros((*optics.pinhole.size[::-1], 4), np.uint8))
    drawn = {owner: canvas.draw(body, pose, owner) for owner, (body, pose) in enumerate(cast, 1)}
    image, sights = optics.capture(canvas, drawn, 0.2)
    return image[..., 3] > 127, sights


def panel(width, height):
    return Body([card(width, height, np.full((800, 800, 4), 255, np.uint8))])


def edges(box):
    return box[0], box[1], box[0] + box[2], box[1] + box[3]


@pytest.mark.parametrize("view", VIEWS)
def test_the_truth_projects_onto_the_boxes(view):
    frames = list(render_drive("slower-miss", size=SMALL, rate=3, duration=4, **view))
    assert all(frame.camera is frames[0].camera for frame in frames)
    for frame in frames[3:]:
        (item,), camera = frame.objects, true_camera(frame)
        turn = Rotation.from_euler("z", np.arctan2(*item.velocity[::-1]))
        corners = turn.apply(np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1)))) * item.size)
        pixels = camera.pixels(corners + np.array([*item.position, 0]) - camera.position)
        expected = *pixels.min(0), *pixels.max(0)
        assert edges(item.box) == pytest.approx(expected, abs=0.03 * item.box[3])  # the roof is set in


@pytest.mark.parametrize("curvature", [0, 1 / 150, -1 / 40])
def test_odometry_and_velocities_account_for_the_positions(curvature):
    frames = list(render_drive("town", size=(160, 48), rate=20, duration=0.5, curvature=curvature))
    for before, after in pairwise(frames):
        step = after.stamp - before.stamp
        half_turn = np.exp(0.5j * before.yaw_rate * step)
        earlier = {item.id: item for item in before.objects}
        for item in (item for item in after.objects if item.id in earlier):
            old = earlier[item.id]
            velocity = (complex(*old.velocity) + complex(*item.velocity) * half_turn**2) / 2
            moved = complex(*old.position) + (velocity - before.speed * half_turn) * step
            assert complex(*item.position) == pytest.approx(moved / half_turn**2, abs=1e-4)
    assert frames[0].objects[-1].velocity == pytest.approx((0, 0), abs=1e-6)  # it is parked


@pytest.mark.parametrize("view", VIEWS[1:])
@pytest.mark.parametrize("ground", [False, True])
def test_the_sky_and_the_road_move_as_the_odometry_says(view, ground):
    rate = 100 if ground else 20  # the road stretches too much to be followed for longer
    before, after = render_drive("braking-gently", rate=rate, duration=2 / rate, **view)
    first, second = (cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY) for frame in (before, after))
    mask = np.zeros_like(first)
    mask[slice(230, 300) if ground else slice(25, 90), 520:750] = 1  # clear of the trees
    points = cv2.goodFeaturesToTrack(cv2.blur(first, (5, 5)), 30, 0.01, 8, mask=mask)
    found = cv2.calcOpticalFlowPyrLK(first, second, points, None)[0][:, 0] + 0.5

    rays, mount = true_camera(before).directions(points[:, 0] + 0.5), np.array(before.camera.position)
    places = mount + rays * (-mount[2] / rays[:, 2:] if ground else 1e9)
    turn = Rotation.from_euler("z", -before.yaw_rate * after.stamp)
    expected = true_camera(after).pixels(turn.apply(places - (before.speed * after.stamp, 0, 0)) - mount)
    assert np.median(found - expected, axis=0) == pytest.approx((0, 0), abs=0.1)


@pytest.mark.parametrize(("lens", "nod"), [("pinhole", 0), ("pinhole", 0.05), ("wide", 0), ("wide", 0.05)])
def test_boxes_are_tight_on_what_is_drawn(lens, nod):
    optics, figure = build_optics((960, 540), lens, nod), Figure(1, 0)
    for member in [
        (panel(5, 2), Pose(0, 4, y=0.5)),  # all four edges bulge
        (build_vehicle("van", 1, 0), Pose(2.6, 2.5)),  # partly behind the camera
        (figure.picture(0, leftwards=False), Pose(-4, 6, -0.6)),
        (figure.picture(0.35, leftwards=True), Pose(1, 5)),
    ]:
        coverage, sights = captured(optics, member)
        box, visible = sights[1]
        assert edges(cv2.boundingRect(coverage.astype(np.uint8))) == pytest.approx(edges(box), abs=2)
        assert visible == 1


def test_the_visible_share_counts_the_pixels_of_the_distorted_picture():
    optics = build_optics(SMALL, "wide", 0.05)
    far, near = (panel(20, 2), Pose(12, 8)), (panel(4, 3), Pose(2, 4))
    whole, cover = captured(optics, far)[0], captured(optics, near)[0]
    assert captured(optics, far, near)[1][1][1] == pytest.approx(1 - cover[whole].mean(), abs=0.01)


@pytest.mark.parametrize("size", [(1242, 375), (960, 540)])
def test_the_wide_lens_sees_120_degrees_and_fills_the_picture(size):
    optics = build_optics(size, "wide", 0.1)
    left, right = optics.camera.directions(np.array([(0, 0.47), (1, 0.47)]) * size)
    assert np.degrees(np.arccos(left @ right)) == pytest.approx(120, abs=1)
    canvas = Canvas(optics.pinhole, np.full((*optics.pinhole.size[::-1], 4), 255, np.uint8))
    assert all(optics.capture(canvas, {}, stamp)[0].min() == 255 for stamp in (0, 0.208, 0.625))


def test_a_pedestrian_is_as_tall_as_the_truth_says_and_swings_their_legs():
    frames = list(render_drive("crossing", size=SMALL, rate=5, duration=3))
    widths = []
    for frame in frames:
        (item,) = frame.objects
        assert (item.label, item.size) == ("person", (0.3, 0.5, 1.75))
        assert item.velocity == pytest.approx((0, 5 / 3.6), abs=1e-6)
        assert 1 / item.inverse_ttc == pytest.approx(4 - frame.stamp)
        metres = np.array(item.box[2:]) * (item.position[0] - 1.5) / frame.camera.focal
        assert metres[1] == pytest.approx(1.75, abs=0.02)
        widths.append(metres[0])
    assert 0.3 < min(widths) < 0.45 < 0.55 < max(widths) < 0.7
