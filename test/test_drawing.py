from dataclasses import replace

import numpy as np
import pytest
from recording_samples import CAR, HIDDEN

from pst_tracker_ros import Body, Vehicle
from pst_tracker_ros.drawing import draw_tracks
from pst_tracker_ros.drawing.plates import Plates
from pst_tracker_ros.drawing.style import HARMLESS, INK, ON_COURSE, PAPER, URGENT, caption
from pst_tracker_ros.geometry.boxes import intersection

BODY = Body((20, 8, 0), (0, 0, 0), (4, 2, 1.5), 0, 0.1, 18.2, 1, 1, True, np.eye(9))


@pytest.mark.parametrize("shape", [(80, 120), (80, 120, 3)])
def test_drawing_marks_the_box_on_a_copy(shape):
    image = np.zeros(shape, np.uint8)
    drawn = draw_tracks(image, [CAR])
    assert drawn[40, 10].any()
    assert not drawn[40, 25].any()
    assert not image.any()


def test_only_a_collision_course_gets_a_time_and_a_warm_colour():
    tracks = [HIDDEN, replace(CAR, time_to_impact=4), replace(CAR, time_to_impact=1.25, body=BODY)]
    assert list(map(caption, tracks)) == ["9 car coasting", "7 car impact 4.0 s", "7 car 18 m impact 1.2 s"]
    colours = [tuple(draw_tracks(np.zeros((80, 120), np.uint8), [track])[40, 10]) for track in tracks]
    assert colours == [HARMLESS, ON_COURSE, URGENT]


def test_plates_never_overlap_or_leave_the_picture():
    plates = Plates(np.zeros((100, 300, 3), np.uint8), 1)
    corners = np.random.default_rng(0).integers(-50, 350, (40, 2, 2)).tolist()
    assert {plates.write("7 car 18 m", pair, INK, PAPER) for pair in corners} == {True, False}
    taken = np.array(plates.taken)
    assert not np.triu(intersection(taken[:, None], taken), 1).any()
    assert (intersection(taken, np.array([0, 0, 300, 100])) == taken[:, 2:].prod(1)).all()


def test_the_view_from_above_has_what_is_to_the_left_on_its_left():
    track = replace(CAR, body=BODY, time_to_impact=1)
    drawn = draw_tracks(np.zeros((400, 1000), np.uint8), [track], vehicle=Vehicle(1.5, 4.5, 1.8, 2, 10, 0))
    rows, columns = np.nonzero(drawn[:, 842:, 2].astype(int) - drawn[:, 842:, 0] > 150)
    assert (rows.mean(), columns.mean()) == pytest.approx((0.9 * 264 - 18.5 * 5.28, 79 - 8 * 5.28), abs=3)
