"""More targets than there is time to learn."""

from collections import Counter

import pytest

from pst_tracker_ros import Detection
from pst_tracker_ros.limits import MAX_DETECTIONS, MAX_TRACKS

SIZE = (480, 300)


def crowd(count):
    def path(index):
        return lambda time: (15 + 75 * (index % 6) + 25 * time, 10 + 58 * (index // 6), 44, 36)

    return {chr(ord("A") + index): path(index) for index in range(count)}


@pytest.mark.parametrize("late", [False, True], ids=["on time", "late"])
def test_thirty_new_targets_are_reported_at_once_and_learned_a_few_a_frame(new_stage, late):
    stage, scene = new_stage(SIZE, lessons_per_frame=4, max_models=30), crowd(30)
    if late:
        stage.play(scene, 0.15)
    stage.tracker.add_detections(stage.detections(scene, 0), 0)
    learned = 0
    for _ in range(9):
        shot = stage.show(scene)
        assert len(stage.model_updates) - learned <= 4
        learned = len(stage.model_updates)
        assert [track.state for track in shot.tracks] == ["tracking"] * 30
        assert min(map(shot.overlap, scene)) > 0.75
    assert learned == 30


@pytest.mark.parametrize("method", ["pst", "dlr"])
def test_a_target_among_many_neighbours_is_learned(new_stage, method):
    stage = new_stage(SIZE, method=method)
    assert len(stage.start(crowd(8), 1).tracks) == 8
    assert not stage.problems


def test_relearning_is_rationed_too(new_stage):
    stage = new_stage(SIZE, rate=10, lessons_per_frame=1)
    stage.play(crowd(6), 1.6, True)
    assert len(stage.model_updates) > 6
    assert max(Counter(stage.model_updates).values()) == 1


@pytest.mark.parametrize(
    "scene",
    [
        {"far": (100, 100, 30, 24), "threat": (150, 80, 90, 72), "distant": (60, 60, 20, 16)},
        {"left": (2, 90, 50, 40), "threat": (135, 90, 50, 40), "right": (268, 90, 50, 40)},
    ],
    ids=["nearest", "straight ahead"],
)
def test_the_nearest_threat_is_learned_first(new_stage, scene):
    def fail(model):
        raise RuntimeError("this shows whose lesson it was")

    shot = new_stage(lessons_per_frame=1, on_model=fail).show(scene, True)
    assert [name for name in scene if shot.overlap(name) < 0.5] == ["threat"]


@pytest.mark.parametrize("cap", [0, 2])
def test_targets_beyond_the_cap_on_models_are_followed_by_motion(new_stage, cap):
    stage, scene = new_stage(SIZE, max_models=cap), crowd(6)
    shot = stage.start(scene, 1)
    assert len(stage.model_updates) == cap
    assert len(shot.tracks) == 6
    assert min(map(shot.overlap, scene)) > 0.75
    assert all(track.velocity == pytest.approx((25, 0), abs=4) for track in shot.tracks)


def test_a_near_threat_takes_the_model_of_a_distant_target(new_stage):
    stage, distant = new_stage(max_models=1), {"a": (20, 30, 20, 16)}
    stage.start(distant)
    assert len(stage.start(distant | {"b": (110, 70, 110, 90)}).tracks) == 2
    assert len(stage.model_updates) == 2


def test_a_freed_model_goes_to_a_target_that_waits(new_stage):
    stage, scene = new_stage(max_models=1), {"a": (60, 90, 52, 44), "b": (200, 90, 48, 40)}
    stage.tracker.remove(stage.start(scene).on("a").id)
    stage.play(scene, 0.2)
    assert len(stage.model_updates) == 2


def test_the_cap_can_be_lowered_and_raised_while_running(new_stage):
    stage, scene = new_stage(SIZE), crowd(4)
    before = stage.start(scene)
    for cap in (0, 4):
        stage.tracker.reconfigure(stage.tracker.config.updated({"max_models": cap}))
        assert stage.play(scene, 0.3)[-1].ids == before.ids
    assert len(stage.model_updates) == 8


def test_every_confident_detection_is_a_track_or_a_reported_problem(new_stage):
    stage = new_stage(SIZE, max_models=0)
    stage.show({})
    boxes = [(6 * (index % 80), 6 * (index // 80), 5, 5) for index in range(MAX_TRACKS + 10)]
    for first in range(0, len(boxes), MAX_DETECTIONS):
        stage.tracker.add_targets(map(Detection, boxes[first : first + MAX_DETECTIONS]), 0)
    assert stage.tracker.census()["tracking"] == MAX_TRACKS
    assert stage.tracker.counts == {"too_many_tracks": 10}
