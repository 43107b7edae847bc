"""Stamps that jump, stall or repeat, and images that change their size."""

import numpy as np
import pytest

from pst_tracker_ros import Detection

MOVING = {"a": lambda time: (40 + 60 * time, 90, 52, 40)}
BOX = (130, 100, 52, 40)


def test_a_stamp_that_jumps_back_drops_every_track(stage):
    stage.start(MOVING, 1.5)
    stage.show(MOVING, stamp=0)  # one stamp alone may be a stray
    assert not any(shot.tracks for shot in stage.play(MOVING, 0.3))
    assert stage.kinds == ["time_jump"]
    shot = stage.start(MOVING)
    assert shot.ids == [2]
    assert shot.overlap("a") > 0.8


def test_boxes_that_waited_in_one_pass_of_a_loop_do_not_land_in_the_next(stage):
    stage.show({}, stamp=5)
    stage.tracker.add_detections([Detection(BOX)], 5.1)
    stage.show({}, stamp=4)
    assert not any(shot.tracks for shot in stage.play({"a": BOX}, 1.3))


def test_a_long_gap_withdraws_every_track_and_forgets_its_motion(new_stage):
    stage = new_stage(gap_timeout=1, lost_timeout=5)
    last = stage.start(MOVING, 0.5)
    there = {"a": last.truth["a"]}
    stage.show({}, stamp=2)
    assert not stage.show({}).tracks
    assert stage.kinds == ["time_gap"]
    track = stage.show(there, True).track
    assert track.id == 1
    assert track.velocity == pytest.approx((0, 0), abs=5)


def test_no_id_survives_a_gap_longer_than_the_lost_timeout(new_stage):
    stage = new_stage(gap_timeout=1, lost_timeout=2)
    stage.start({"a": BOX})
    stage.show({"b": BOX}, True, stamp=600)
    assert stage.show({"b": BOX}).ids == [2]


def test_a_short_gap_costs_nothing(new_stage):
    stage = new_stage(gap_timeout=2, coast_timeout=0.3)
    stage.start(MOVING, 0.5)
    shot = stage.show(MOVING, stamp=1.5)
    assert (shot.track.id, shot.track.state, stage.problems) == (1, "tracking", [])
    assert shot.overlap("a") > 0.8


def test_a_new_image_size_drops_the_tracks_and_the_old_frames(stage):
    stage.start(MOVING)
    stage.size = (400, 300)
    assert not stage.show(MOVING).tracks
    stage.tracker.add_detections(stage.detections(MOVING, 0.1), 0.1)
    assert stage.kinds == ["size_change", "unplaced_detections"]
    assert "400 × 300" in stage.problems[0].message
    assert stage.start(MOVING).ids == [2]


@pytest.mark.parametrize("back", [0, 1e-7, 0.02, 0.1], ids=str)
def test_a_repeated_or_slightly_reordered_stamp_resets_nothing(stage, back):
    stage.start(MOVING, 0.5)
    for stamp in (0.55, 0.6, 0.65):
        stage.show(MOVING, stamp=stamp)
        shot = stage.show(MOVING, stamp=stamp - back)
        assert (shot.track.id, shot.track.state) == (1, "tracking")
        assert shot.track.velocity == pytest.approx((60, 0), abs=5)
        assert abs(shot.track.inverse_ttc) < 0.05
    assert stage.show(MOVING, stamp=0.7).overlap("a") > 0.8
    assert set(stage.kinds) <= {"stale_frame"}


def test_a_frame_that_is_sent_twice_is_one_miss(new_stage):
    stage = new_stage()
    stage.play(MOVING, 0.3, True)
    stage.play(MOVING, 0.5)
    once = stage.show(MOVING, [])
    assert stage.show(MOVING, [], stamp=once.stamp).ids == once.ids == [1]


def test_a_stale_frame_still_brings_its_detections(stage):
    for stamp in (0, 0.05, 0.15, 0.2):
        stage.show(MOVING, stamp=stamp)
    track = stage.show(MOVING, True, stamp=0.1).track
    assert track.box == pytest.approx(MOVING["a"](0.2), abs=3)
    assert stage.kinds == ["stale_frame"]


def test_stamps_since_1970_work_like_stamps_from_zero(new_stage):
    tracks = []
    for origin in (0, 1.8e9):
        stage = new_stage()
        for index in range(12):
            stamp = index / 16
            found = stage.detections(MOVING, stamp) if index == 0 else None
            (track,) = stage.tracker.update(stage.picture(MOVING, stamp), origin + stamp, found)
        tracks.append((*track.box, *track.velocity, track.inverse_ttc, track.age))
    assert tracks[1] == pytest.approx(tracks[0], abs=1e-3)


def test_a_jump_with_another_scene_is_believed_at_once(stage):
    stage.start(MOVING, 1.5)
    stage.pan = lambda time: (150, 100)
    assert not stage.show({}, stamp=0).tracks
    assert stage.kinds == ["time_jump"]


def test_the_first_box_of_a_loops_next_pass_is_kept(stage):
    stage.start(MOVING, 1.5)
    stage.tracker.add_targets([], None)
    stage.show(MOVING, stamp=0)
    stage.tracker.add_targets(stage.detections(MOVING, 0), 0)
    shot = stage.play(MOVING, 0.3)[-1]
    assert shot.track.pinned
    assert shot.track.age == pytest.approx(0.3)
    assert shot.overlap("a") > 0.8


def closing(time):
    side = 50 / (1 - 0.25 * time)
    return 100 + 40 * time - side / 2, 120 - side / 2, side, side


def run_with_stamps(stage, stamp_of):
    """Frames are taken evenly, whatever their stamps say. Returns the ids, and the errors in stated stds."""
    ids, errors = set(), []
    for index in range(36):
        time = index / stage.rate
        found = None if index % 3 else stage.detections({"a": closing}, time, score=0.9)
        (track,) = stage.tracker.update(stage.picture({"a": closing}, time), stamp_of(index), found)
        ids.add(track.id)
        errors.append(abs(track.inverse_ttc - 0.25 / (1 - 0.25 * time)) / track.inverse_ttc_std)
    assert track.inverse_ttc == pytest.approx(0.25 / (1 - 0.25 * time), rel=0.25)
    return ids, np.array(errors)


@pytest.mark.parametrize("frame", [18, 19], ids=["with detections", "without"])
@pytest.mark.parametrize("error", [-100, -1, -0.2, 0.6, 3600])
def test_one_stray_stamp_costs_neither_the_id_nor_an_honest_doubt(stage, error, frame):
    ids, errors = run_with_stamps(stage, lambda index: 100 + index / stage.rate + error * (index == frame))
    assert ids == {1}
    assert np.delete(errors, frame).max() < 3


@pytest.mark.parametrize(("count", "spacing"), [(2, 0.002), (3, 0.001), (4, 0.0)])
def test_stamps_in_bursts_cost_neither_the_id_nor_an_honest_doubt(stage, count, spacing):
    ids, errors = run_with_stamps(stage, lambda i: i // count * count / stage.rate + i % count * spacing)
    assert ids == {1}
    assert errors.max() < 3


def test_taking_a_stray_frame_back_does_not_undo_a_removal(stage):
    now = stage.start(MOVING).stamp
    stage.show(MOVING, stamp=now + 0.6)
    assert stage.tracker.remove(1)
    assert not stage.show(MOVING, stamp=now + 0.1).tracks
    assert stage.kinds == ["stray_stamp"]
