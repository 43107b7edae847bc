"""Stamps that jump, stall or repeat, and images that change their size."""

import pytest

from pst_tracker_ros import Detection

MOVING = {"a": lambda time: (40 + 60 * time, 90, 52, 40)}
BOX = (130, 100, 52, 40)


def test_a_stamp_that_jumps_back_drops_every_track(stage):
    stage.start(MOVING, 1.5)
    assert not stage.show(MOVING, stamp=0).tracks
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
    assert not stage.show({}, stamp=2).tracks
    assert stage.kinds == ["time_gap"]
    track = stage.show(there, True).track
    assert track.id == 1
    assert track.velocity == pytest.approx((0, 0), abs=5)


def test_no_id_survives_a_gap_longer_than_the_lost_timeout(new_stage):
    stage = new_stage(gap_timeout=1, lost_timeout=2)
    stage.start({"a": BOX})
    assert stage.show({"b": BOX}, True, stamp=600).ids == [2]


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
