"""A detector that sends nothing when it sees nothing."""

import numpy as np
import pytest

from pst_tracker_ros import Detection

BOX = (60, 90, 52, 40)
ONE = {"a": BOX}


@pytest.fixture
def stage(new_stage):
    return new_stage(rate=10, detector_silent_when_empty=True)


def blindness(stage, seconds):
    return [stage.show({}) and stage.tracker.blindness for _ in range(round(seconds * stage.rate))]


def test_the_road_is_clear_once_the_detector_has_had_time_to_answer(stage):
    causes = blindness(stage, 6)
    assert set(causes[:10]) == {"no detector"}
    assert set(causes[12:]) == {None}


@pytest.mark.parametrize("seconds", [2.5, 2.8, 3.1])
@pytest.mark.parametrize("outage", ["black", "no frames"])
def test_it_gets_that_time_again_after_the_camera_was_out(stage, outage, seconds):
    assert blindness(stage, 2)[-1] is None
    if outage == "black":
        stage.play({}, seconds, image=np.zeros((240, 320, 3), np.uint8))
    else:
        stage.stamp += seconds
    causes = blindness(stage, 1.5)
    assert set(causes[1:9]) == {"no detector"}
    assert causes[-1] is None


def test_its_silence_ends_a_false_track_that_the_pixels_would_keep(stage, new_stage):
    for each, kept in ((stage, False), (new_stage(rate=10), True)):
        each.play(ONE, 1, [Detection(BOX, 0.6)])
        assert bool(each.play(ONE, 10)[-1].tracks) == kept
    assert stage.tracker.blindness is None
    assert "detector_silent" not in stage.kinds


def test_a_slow_detector_is_not_taken_to_have_missed_anything(stage, new_stage):
    scores = [
        [each.show(ONE, None if index % 9 else True) for index in range(30)][-1].track.score
        for each in (stage, new_stage(rate=10))
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("fault", ["another clock", "unreadable", "not connected"])
def test_what_is_not_silence_does_not_clear_the_road(stage, fault):
    stage.tracker.set_detector_connected(fault != "not connected")
    if fault != "not connected":
        assert blindness(stage, 2)[-1] is None
    for _ in range(40):
        if fault == "another clock":
            stage.tracker.add_detections([Detection(BOX)], stage.stamp + 3600)
        elif fault == "unreadable":
            stage.tracker.refuse_detections("it is truncated")
        stage.show(ONE)
        assert stage.tracker.blindness
