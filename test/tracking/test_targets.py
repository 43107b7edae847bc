"""Pinned targets, `remove`, `reset` and `reconfigure`."""

import pytest

from pst_tracker_ros import ConfigError, Detection

BOX, OTHER_BOX = (60, 90, 52, 40), (210, 70, 44, 56)
ONE, TWO = {"a": BOX}, {"a": BOX, "b": OTHER_BOX}


def test_no_detectors_silence_ends_a_pinned_target(new_stage):
    stage = new_stage()
    stage.show(TWO, [Detection(OTHER_BOX, 0.9)])
    stage.tracker.add_targets([Detection(BOX, label="pallet")], 0)
    track = stage.play(TWO, 1.5, [])[-1].track
    assert (track.pinned, track.label, track.state) == (True, "pallet", "tracking")
    assert track.score > 0.5


def test_a_target_is_pinned_whatever_its_score_and_class(new_stage):
    stage = new_stage(classes=["car"])
    stage.tracker.add_targets([Detection(BOX, 0.0, "pallet")], 0)
    assert stage.show(ONE).track.pinned


def test_a_target_given_late_is_carried_to_the_present(stage):
    scene = {"a": lambda time: (20 + 150 * time, 90, 48, 40)}
    stage.play(scene, 0.5)
    stage.tracker.add_targets(stage.detections(scene, 0.05), 0.05)
    assert stage.show(scene).overlap("a") > 0.8


def test_pinning_a_known_track_keeps_its_id_and_is_no_miss_for_the_others(stage):
    before = stage.start(TWO)
    for _ in range(20):
        stage.tracker.add_targets([Detection(BOX)], None)
        shot = stage.show(TWO)
    assert shot.ids == before.ids
    assert (shot.on("a").pinned, shot.on("b").pinned) == (True, False)


def test_a_target_beside_a_known_track_is_a_new_one(stage):
    stage.start(ONE)
    stage.tracker.add_targets([Detection((80, 90, 52, 40))], None)
    assert [track.pinned for track in stage.show(ONE).tracks] == [False, True]


def test_a_detection_of_a_pinned_target_starts_no_second_track(stage):
    stage.tracker.add_targets([Detection(BOX)], 0)
    shots = stage.play(ONE, 0.3, True) + stage.play(ONE, 1, [])
    assert all(shot.ids == [1] and shot.track.pinned for shot in shots)


def test_a_pinned_target_that_cannot_be_seen_is_withdrawn_too(new_stage):
    stage = new_stage(coast_timeout=0.3)
    stage.tracker.add_targets([Detection(BOX)], 0)
    stage.play(ONE, 0.3)
    assert not stage.play({}, 0.5)[-1].tracks


def test_remove_ends_one_track_for_good(stage):
    before = stage.start(TWO)
    assert stage.tracker.remove(before.on("a").id)
    assert not stage.tracker.remove(before.on("a").id)
    assert all(shot.ids == [before.on("b").id] for shot in stage.play(TWO, 0.5))
    assert stage.show(TWO, True).on("a").id == 3


def test_remove_ends_the_search_for_a_withdrawn_track(new_stage):
    stage = new_stage(coast_timeout=0.1)
    stage.start(ONE)
    assert not stage.play({}, 0.3)[-1].tracks
    assert stage.tracker.remove(1)
    assert not stage.play(ONE, 0.5)[-1].tracks


def test_reset_forgets_tracks_frames_and_waiting_boxes_but_reuses_no_id(stage):
    stage.start(TWO)
    stage.tracker.add_detections([Detection(BOX)], 0.4)
    stage.tracker.reset()
    assert not any(shot.tracks for shot in stage.play(TWO, 0.3))
    stage.tracker.add_detections([Detection(BOX)], 0.1)
    assert stage.kinds == ["unplaced_detections"]
    assert stage.show(TWO, True).ids == [3, 4]


def test_a_live_setting_changes_while_running_and_keeps_the_tracks(stage):
    stage.start(ONE)
    stage.tracker.reconfigure(stage.tracker.config.updated({"start_score": 0.95}))
    assert stage.show(TWO, stage.detections(TWO, 0, score=0.9)).ids == [1]


def test_a_fixed_setting_is_refused_by_name(stage):
    config = stage.tracker.config
    with pytest.raises(ConfigError, match="'method' cannot change"):
        stage.tracker.reconfigure(config.updated({"method": "dlr"}))
    assert stage.tracker.config == config
