"""More targets than there is time to learn."""

import math
from collections import Counter

import numpy as np
import pytest

from pst_tracker_ros import Detection
from pst_tracker_ros.appearance.table import ROOM
from pst_tracker_ros.appearance.window import CELLS, TIGHT_CELLS, WIDE_CELLS, Windows
from pst_tracker_ros.limits import MAX_DETECTIONS, MAX_TRACKS
from pst_tracker_ros.tracking.adaptation import turns
from pst_tracker_ros.tracking.executor import Executor
from pst_tracker_ros.tracking.scheduler import REFRESH_EVERY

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


def test_a_quicker_camera_brings_no_more_refreshes_or_surveys(new_stage, looks):
    stage, scene = new_stage(SIZE, rate=60, lessons_per_frame=30), crowd(30)
    stage.play(scene, 0.45, True)
    learned = len(stage.model_updates)
    looks.clear()
    stage.play(scene, 0.5, True)
    assert 0 < len(stage.model_updates) - learned <= 0.5 / REFRESH_EVERY
    assert 0 < [cells for cells, _ in looks].count(WIDE_CELLS) <= 2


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


@pytest.fixture
def looks(monkeypatch):
    """The cells and the number of the windows in each batch that goes to the backbone."""
    taken, look = [], Executor.look

    def counted(executor, picture, windows, *rest):
        taken.append((windows.cells, len(windows.boxes)))
        return look(executor, picture, windows, *rest)

    monkeypatch.setattr(Executor, "look", counted)
    return taken


def test_a_plain_crowd_is_searched_in_two_batches_and_its_targets_take_turns_to_learn(new_stage, looks):
    stage, scene = new_stage(SIZE, lessons_per_frame=30), crowd(30)
    stage.start(scene, 0.2)
    models, since = stage.tracker._manager._models, stage.stamp
    for _ in range(10):
        looks.clear()
        shot = stage.show(scene)
        assert [look for look in looks if look[0] != WIDE_CELLS] == [(TIGHT_CELLS, 26), (CELLS, 4)]
        assert sum(count for cells, count in looks if cells == WIDE_CELLS) <= 1
    assert min(map(shot.overlap, scene)) > 0.75
    assert models["adapted_at"][models.slots(models.ids)].min() > since


def test_a_target_that_flow_has_lost_gets_the_whole_window(new_stage, looks):
    stage, scene = new_stage(SIZE, lessons_per_frame=30), crowd(30)
    stage.start(scene, 0.2)
    looks.clear()
    stage.show(dict(list(scene.items())[:20]))
    assert dict(looks[:2])[CELLS] >= 10


def test_a_few_targets_all_get_the_whole_window(stage, looks):
    stage.start(crowd(3), 0.5)
    assert TIGHT_CELLS not in dict(looks)


def test_a_crowd_gives_the_same_tracks_on_any_number_of_threads(new_stage):
    def shots(threads):
        stage, scene = new_stage(SIZE, threads=threads, lessons_per_frame=8), crowd(30)
        return stage.play(scene, 0.25, True) + stage.play(scene, 0.25)

    assert shots(1) == shots(2) == shots(5)


def test_more_targets_than_one_mosaic_holds_are_learned_on_one_frame(new_stage):
    stage = new_stage(SIZE, lessons_per_frame=400, max_models=400)
    boxes = [(10 + 23 * (index % 20), 10 + 17 * (index // 20), 14, 12) for index in range(320)]
    stage.show({}, [Detection(box) for box in boxes])
    assert len(stage.model_updates) == len(stage.show({}).tracks) == len(boxes)
    assert not stage.problems


def test_a_window_that_cannot_be_cut_costs_only_its_track(stage):
    before = stage.start({"a": (60, 90, 52, 44), "b": (200, 90, 48, 40)})
    models = stage.tracker._manager._models
    models["span"][models.slots(models.ids[:1])] = math.nan
    assert len(stage.show(before.truth).tracks) == 1
    assert stage.kinds == ["track_failure"]


def test_targets_that_never_learn_from_their_turn_leave_turns_for_the_others(new_stage):
    stage = new_stage(SIZE, lessons_per_frame=10)
    now = stage.start(crowd(10)).stamp
    manager, served = stage.tracker._manager, np.zeros(10, bool)
    for step in range(3):
        served |= turns(manager._models, manager.present.tracks, np.ones(10, bool), now + 1 + step / 30)
    assert served.all()


def test_the_target_that_makes_the_tables_grow_keeps_its_track(new_stage):
    stage = new_stage(SIZE, lessons_per_frame=ROOM, max_models=ROOM + 1)
    boxes = [(10 + 45 * (index % 10), 10 + 40 * (index // 10), 24, 20) for index in range(ROOM + 1)]
    stage.show({}, [Detection(box) for box in boxes])
    assert len(stage.show({}).tracks) == len(boxes)
    assert not stage.problems
    assert len(stage.model_updates) == len(boxes)


def test_a_fault_that_only_a_batch_shows_is_reported_and_costs_no_track(new_stage, monkeypatch):
    stage = new_stage(SIZE, lessons_per_frame=3)
    before, cut = stage.start(crowd(3)), Windows.cut

    def one_at_most(windows, picture):
        (_,) = windows.boxes
        return cut(windows, picture)

    monkeypatch.setattr(Windows, "cut", one_at_most)
    assert [track.state for track in stage.show(before.truth).tracks] == ["tracking"] * 3
    assert stage.kinds == ["internal_error"]
