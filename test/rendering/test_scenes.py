"""What the scenes claim, against their footprints."""

import math
from functools import cache
from itertools import combinations

import cv2
import numpy as np
import pytest

from pst_tracker_ros.rendering import SCENES, people, render_drive
from pst_tracker_ros.rendering.bend import from_road
from pst_tracker_ros.rendering.scenes import OUR_LENGTH, OUR_WIDTH
from pst_tracker_ros.rendering.vehicles import SHAPES

OURS = (0, -OUR_LENGTH / 2), (OUR_WIDTH, OUR_LENGTH), 0
SIZES = {kind: (shape.width, shape.length) for kind, shape in SHAPES.items()}
SIZES["person"] = people.WIDTH, people.DEPTH
CURVATURES = [0, 1 / 150, 1 / 40, -1 / 40]
TWINS = [name for name in SCENES if name.endswith("-miss")]


def footprints(scene, time, curvature=0):
    poses = [(kind, from_road(route(time), curvature)) for kind, route in SCENES[scene].vehicles]
    return [(pose[:2], SIZES[kind], -math.degrees(pose.yaw)) for kind, pose in poses]


def touch(first, second):
    return cv2.rotatedRectangleIntersection(first, second)[0] != cv2.INTERSECT_NONE


@cache
def first_contact(scene, curvature):
    for time in np.arange(0, SCENES[scene].duration + 3, 0.01):
        if any(touch(OURS, other) for other in footprints(scene, time, curvature)):
            return time
    return math.inf


@pytest.mark.parametrize("curvature", CURVATURES)
@pytest.mark.parametrize("scene", SCENES)
def test_contact_comes_when_the_scene_says(scene, curvature):
    contact, duration = SCENES[scene].contact, SCENES[scene].duration
    assert contact > duration
    expected = contact if contact < duration + 3 else math.inf
    assert first_contact(scene, curvature) == pytest.approx(expected, abs=0.035)


@pytest.mark.parametrize("curvature", CURVATURES)
@pytest.mark.parametrize("scene", SCENES)
def test_nobody_goes_through_anybody_else(scene, curvature):
    for time in np.arange(0, SCENES[scene].duration, 0.05):
        assert not any(touch(*pair) for pair in combinations(footprints(scene, time, curvature), 2)), time


@pytest.mark.parametrize(("scene", "gap"), [("standing", 0.7), ("slower", 0.7), ("crossing", -1.0)])
def test_a_twin_misses_by_its_gap_on_its_side(scene, gap):
    across = cv2.boxPoints(*footprints(f"{scene}-miss", SCENES[scene].contact))[:, 0]
    assert min(across, key=abs) == pytest.approx(gap + math.copysign(OUR_WIDTH / 2, gap), abs=1e-4)


@pytest.mark.parametrize("scene", TWINS)
def test_a_twin_lasts_until_the_target_is_behind_the_camera(scene):
    assert cv2.boxPoints(*footprints(scene, SCENES[scene].duration - 1 / 30))[:, 1].max() < 0


@pytest.mark.parametrize("scene", ["braking", "braking-gently", "town"])
def test_the_target_keeps_its_velocity_until_the_course_begins(scene):
    start = SCENES[scene].course_from
    frames = render_drive(scene, size=(160, 48), rate=4, duration=start + 0.5)
    first, *_, before, _, after = (frame.objects[0].velocity for frame in frames)
    assert before == pytest.approx(first, abs=1e-6)
    assert after != pytest.approx(first, abs=0.4)
