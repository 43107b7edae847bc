"""Saying when a target is lost, finding it again, and frames that show nothing."""

import numpy as np
import pytest

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.rendering import render_drive

BOX = (130, 100, 52, 40)
ONE = {"a": BOX}


def approaching(time):
    side = 40 / (1 - 0.3 * time)
    return 160 - side / 2, 120 - side / 2, side, side


def test_score_and_state_tell_a_held_target_from_a_lost_one(new_stage, method):
    stage = new_stage(method=method, coast_timeout=1)
    stage.show(ONE, True)
    held, hidden = ([shot.track for shot in stage.play(scene, 0.5)] for scene in (ONE, {}))
    assert {track.state for track in held} == {"tracking"}
    assert {track.state for track in hidden} == {"coasting"}
    assert hidden[-1].score < 0.5 < hidden[0].score < min(track.score for track in held)


def test_a_coasting_track_keeps_moving(new_stage):
    stage, scene = new_stage(coast_timeout=1), {"a": lambda time: (30 + 80 * time, 100, 52, 40)}
    stage.start(scene, 0.8)
    shot = stage.play({}, 0.3)[-1]
    assert shot.track.box[:2] == pytest.approx(scene["a"](shot.stamp)[:2], abs=8)


@pytest.mark.parametrize("method", ["pst", "dlr"])
def test_a_coasting_track_goes_on_growing_and_learns_nothing(new_stage, method):
    stage = new_stage(method=method, coast_timeout=2)
    held = stage.start({"a": approaching}, 0.8)
    shots = stage.play({}, 0.6)
    assert all(shot.track.box[2:] == pytest.approx(approaching(shot.stamp)[2:], rel=0.1) for shot in shots)
    assert max(stage.model_updates) <= held.stamp
    assert shots[-1].track.inverse_ttc_std > held.track.inverse_ttc_std


@pytest.mark.parametrize("rate", [10, 30])
def test_a_track_is_withdrawn_after_the_coast_timeout(new_stage, rate):
    stage = new_stage(rate=rate, coast_timeout=0.45, lost_timeout=0.5)
    stage.start(ONE)
    assert stage.tracker.census() == {"tracking": 1, "coasting": 0, "lost": 0}
    assert stage.play({}, 0.4)[-1].tracks
    assert stage.tracker.census() == {"tracking": 0, "coasting": 1, "lost": 0}
    assert not stage.play({}, 0.1)[-1].tracks
    assert stage.tracker.census() == {"tracking": 0, "coasting": 0, "lost": 1}
    stage.play({}, 0.7)
    assert not any(stage.tracker.census().values())


@pytest.mark.parametrize("velocity", [(160, 0), (-160, 0), (0, 120), (0, -120)], ids=str)
def test_a_track_is_withdrawn_once_it_has_left_the_picture(new_stage, velocity):
    stage = new_stage(coast_timeout=10)
    scene = {"a": lambda time: (136 + velocity[0] * time, 102 + velocity[1] * time, 48, 36)}
    assert stage.start(scene, 0.9).tracks
    stage.play(scene, 0.35)
    assert not any(shot.tracks for shot in stage.play(scene, 0.5))


def test_a_track_does_not_leave_with_what_hid_its_target(stage):
    scene = {"a": BOX, "screen": lambda time: (20 + 130 * time, 70, 90, 100)}
    stage.show(scene, [Detection(BOX)])
    shots = stage.play(scene, 1.9)
    assert any(track.state == "coasting" for shot in shots for track in shot.tracks)
    assert (shots[-1].track.id, shots[-1].track.state) == (1, "tracking")
    assert shots[-1].overlap("a") > 0.7


def test_a_car_that_a_truck_hides_for_a_second_keeps_its_id():
    tracker, states = Tracker(Config(threads=1)), set()
    for frame in render_drive("hiding", size=(828, 250), rate=10):
        car = frame.objects[0]
        tracks = tracker.update(frame.image, frame.stamp, None if frame.stamp else [Detection(car.box)])
        states |= {track.state for track in tracks if car.visible < 0.05}
    assert "tracking" not in states
    assert [(track.id, track.state) for track in tracks] == [(1, "tracking")]
    assert overlap(np.array(tracks[0].box), np.array(car.box)) > 0.7


@pytest.mark.parametrize("method", ["pst", "dlr"])
@pytest.mark.parametrize("shift", [0, 75], ids=["in its place", "farther off"])
def test_a_withdrawn_target_that_reappears_gets_its_id_back(new_stage, method, shift):
    stage = new_stage(method=method, coast_timeout=0.2)
    stage.start(ONE)
    assert not stage.play({}, 0.6)[-1].tracks
    shot = stage.play({"a": (130 + shift, 100, 52, 40)}, 0.5)[-1]
    assert (shot.track.id, shot.track.state) == (1, "tracking")
    assert shot.overlap("a") > 0.7


def test_the_search_does_not_take_a_stranger_for_the_target(new_stage):
    stage = new_stage(coast_timeout=0.2)
    stage.start(ONE)
    stage.play({}, 0.4)
    assert not any(shot.tracks for shot in stage.play({"b": BOX, "c": (60, 90, 52, 40)}, 1))


def test_the_search_does_not_take_a_look_alike_that_has_a_track_of_its_own(new_stage):
    stage, twin = new_stage(coast_timeout=0.2), {"another": (195, 100, 52, 40)}
    before = stage.start(ONE | twin)
    stage.play(twin, 0.3)
    assert all(shot.ids == [before.on("another").id] for shot in stage.play(twin, 1))


@pytest.mark.parametrize("shift", [0, 45], ids=["in its place", "farther off"])
def test_a_withdrawn_target_that_is_detected_again_gets_its_id_back(new_stage, shift):
    stage = new_stage(coast_timeout=0.2)
    stage.play(ONE, 0.3, True)
    assert not stage.play({}, 1, [])[-1].tracks
    shot = stage.show({"a": (130 + shift, 100, 52, 40)}, True)
    assert (shot.track.id, shot.track.state) == (1, "tracking")
    assert shot.overlap("a") > 0.9


def test_after_the_lost_timeout_a_target_is_a_new_one(new_stage):
    stage = new_stage(coast_timeout=0.2, lost_timeout=0.3)
    stage.start(ONE)
    stage.play({}, 0.7)
    assert not stage.play(ONE, 0.3)[-1].tracks
    assert stage.show(ONE, True).ids == [2]


@pytest.mark.parametrize("method", ["pst", "dlr"])
@pytest.mark.parametrize("fault", ["black", "white", "frozen"])
@pytest.mark.parametrize("detected", [False, True], ids=["no detector", "detector"])
def test_an_unusable_picture_is_coasted_through_and_teaches_no_model(new_stage, method, fault, detected):
    stage, scene = new_stage(method=method, coast_timeout=3, frozen_timeout=0.4), {"a": approaching}
    stage.start(scene, 0.65)
    last = stage.picture(scene, 0.7)
    held = stage.show(scene, True, image=last)
    image = last if fault == "frozen" else np.full_like(last, 255 * (fault == "white"))
    found = [Detection(held.track.box)] if fault == "frozen" else []
    shots = stage.play(scene, 0.6, found if detected else None, image=image)
    assert all(shot.track.state == "coasting" and shot.overlap("a") > 0.8 for shot in shots)
    assert max(stage.model_updates) <= held.stamp
    assert stage.tracker.blindness == fault
    shot = stage.play(scene, 0.2)[-1]
    assert (shot.track.id, shot.track.state, stage.tracker.blindness) == (1, "tracking", None)
    assert shot.overlap("a") > 0.7


def test_a_detector_that_sees_nothing_in_the_dark_ends_no_track(new_stage):
    stage = new_stage(coast_timeout=1)
    stage.start(ONE)
    assert stage.play(ONE, 0.5, [], image=np.zeros((240, 320, 3), np.uint8))[-1].track.state == "coasting"
    assert stage.show(ONE).track.state == "tracking"


def test_a_simulator_may_send_one_picture_for_ever(new_stage):
    stage = new_stage(frozen_timeout=0)
    stage.start({"a": approaching}, 0.5)
    track = stage.play({}, 3, image=stage.picture({"a": approaching}, 0.55))[-1].track
    assert (track.state, stage.tracker.blindness) == ("tracking", None)
    assert abs(track.inverse_ttc) < 0.03


def test_an_empty_road_is_known_to_be_clear_only_while_a_detector_speaks(new_stage):
    stage = new_stage(detector_timeout=0.3)
    stage.show({})
    assert stage.tracker.blindness == "no detector"
    stage.show({}, [])
    assert stage.tracker.blindness is None
    stage.play({}, 0.4)
    assert stage.tracker.blindness == "no detector"
    stage.start(ONE, 0.5)
    assert stage.tracker.blindness is None


def test_a_shadow_does_not_lose_a_target(stage):
    stage.start(ONE, 0.5)
    shots = [stage.show(ONE, image=stage.picture(ONE, 0) // 2) for _ in range(10)]
    assert {shot.track.state for shot in shots} == {"tracking"}
    assert shots[-1].overlap("a") > 0.8
