"""Boxes go to the frame that they came from, and the result is carried to the present."""

import numpy as np
import pytest

from pst_tracker_ros import Detection, InputError

FAST = {"a": lambda time: (20 + 150 * time, 90, 48, 40)}
BOX = (60, 90, 52, 40)


def test_a_late_box_starts_a_track_where_the_target_is_now(new_stage, method):
    stage = new_stage(method=method)
    stage.play(FAST, 0.5)
    stage.tracker.add_detections(stage.detections(FAST, 0.05), 0.05)
    shot = stage.show(FAST)
    assert shot.overlap("a") > 0.65
    assert shot.track.age == pytest.approx(0.45)
    assert shot.track.velocity == pytest.approx((150, 0), abs=15)


def test_a_late_box_corrects_a_track_and_keeps_the_motion_since(stage):
    stage.show(FAST, [Detection((28, 95, 52, 44))])
    assert stage.play(FAST, 0.8)[-1].overlap("a") < 0.7
    stage.tracker.add_detections(stage.detections(FAST, 0.4), 0.4)
    shot = stage.show(FAST)
    assert shot.ids == [1]
    assert shot.overlap("a") > 0.85


def test_a_detector_that_is_always_late_gives_one_steady_track(stage):
    shots = []
    for index in range(30):
        if index >= 5 and index % 3 == 2:
            stamp = shots[-5].stamp
            stage.tracker.add_detections(stage.detections(FAST, stamp), stamp)
        shots.append(stage.show(FAST))
    assert all(shot.ids == [1] and shot.overlap("a") > 0.8 for shot in shots[5:])


def test_an_older_message_does_not_undo_a_newer_one(stage):
    stage.play({"a": BOX}, 0.5, True)
    stage.tracker.add_detections([Detection((70, 96, 52, 40))], 0.1)
    for stamp in (0.15, 0.2, 0.25):
        stage.tracker.add_detections([], stamp)
    shot = stage.show({"a": BOX})
    assert shot.ids == [1]
    assert shot.overlap("a") > 0.9


def test_a_box_from_before_a_track_began_does_not_double_it(stage):
    stage.play(FAST, 0.4)
    stage.show(FAST, True)
    stage.tracker.add_detections(stage.detections(FAST, 0), 0)
    shots = stage.play(FAST, 1)
    assert all(shot.ids == [1] for shot in shots[-5:])


def test_a_late_box_gives_a_withdrawn_track_its_id_back(new_stage):
    stage, scene = new_stage(), {"a": lambda time: (20 + 60 * time, 90, 48, 40)}
    stage.play(scene, 0.1, stage.detections(scene, 0, score=0.6))
    assert not stage.play(scene, 0.6, [])[-1].tracks
    seen = stage.play(scene, 0.5)[1].stamp
    stage.tracker.add_detections(stage.detections(scene, seen), seen)
    shot = stage.show(scene)
    assert shot.ids == [1]
    assert shot.overlap("a") > 0.8


@pytest.mark.parametrize("known", [True, False])
def test_a_late_box_does_not_bring_back_a_target_that_has_left_since(stage, known):
    scene = {"a": lambda time: (220 + 150 * time, 90, 48, 40)}
    stage.show(scene, known or None)
    stage.play(scene, 1.2)
    stage.tracker.add_detections(stage.detections(scene, 0.1), 0.1)
    assert not any(shot.tracks for shot in stage.play(scene, 0.3))


def test_a_late_box_does_not_make_a_hidden_target_look_seen(new_stage):
    stage = new_stage(coast_timeout=0.5)
    seen = stage.start({"a": BOX}).stamp
    stage.play({}, 0.2)
    stage.tracker.add_detections([Detection(BOX)], seen)
    assert stage.show({}).track.state == "coasting"
    stage.play({}, 0.5)
    stage.tracker.add_detections([Detection(BOX)], seen)
    assert not stage.show({}).tracks


def test_a_late_box_does_not_bring_back_a_removed_id(stage):
    stage.start(FAST)
    stage.tracker.remove(1)
    stage.tracker.add_detections(stage.detections(FAST, 0.1), 0.1)
    assert stage.show(FAST).ids == [2]


@pytest.mark.parametrize("frames_before", [0, 2])
def test_boxes_that_come_before_their_image_wait_for_it(stage, frames_before):
    stage.play(FAST, frames_before / stage.rate)
    stage.tracker.add_detections(stage.detections(FAST, 0.3), 0.3)
    assert not any(shot.tracks for shot in stage.play(FAST, 0.3 - frames_before / stage.rate))
    assert stage.show(FAST).overlap("a") == pytest.approx(1)
    assert not stage.problems


@pytest.mark.parametrize("frames_before", [0, 2])
def test_boxes_with_no_stamp_go_to_the_newest_frame_or_the_first(stage, frames_before):
    stage.play({"a": BOX}, frames_before / stage.rate)
    stage.tracker.add_detections([Detection(BOX)], None)
    assert stage.show({"a": BOX}).overlap("a") > 0.9


@pytest.mark.parametrize(("offset", "placed"), [(0.015, True), (-0.015, True), (0.04, False)])
def test_a_stamp_goes_to_the_nearest_frame_within_the_tolerance(new_stage, offset, placed):
    stage = new_stage(rate=10, stamp_tolerance=0.02)
    stage.play(FAST, 0.4)
    stage.tracker.add_detections(stage.detections(FAST, 0.1), 0.1 + offset)
    assert (stage.show(FAST).overlap("a") > 0.8) == placed
    assert ["stamp_tolerance" in problem.message for problem in stage.problems] == [True] * (not placed)


@pytest.mark.parametrize("bound", [{"history_seconds": 0.3}, {"history_megabytes": 1}], ids=str)
def test_boxes_too_old_to_place_are_counted_and_reported(new_stage, bound):
    stage = new_stage(**bound)
    stage.play(FAST, 0.8)
    stage.tracker.add_detections(stage.detections(FAST, 0.1), 0.1)
    assert not stage.show(FAST).tracks
    assert stage.tracker.counts == {"unplaced_detections": 1}
    assert "old" in stage.problems[0].message


def test_boxes_whose_image_never_comes_do_not_pile_up(stage):
    stage.show({})
    for index in range(1000):
        stage.tracker.add_detections([Detection(BOX)], 1e6 + index)
    assert stage.tracker.counts["unplaced_detections"] > 500


def test_a_skipped_frame_is_decoded_only_when_boxes_come_for_it(stage):
    decoded = []

    def decoder(stamp):
        return lambda: decoded.append(stamp) or stage.picture(FAST, stamp)

    stage.show(FAST)
    for stamp in (0.05, 0.1, 0.15):
        stage.tracker.skip(decoder(stamp), stamp, 1000)
    stage.show(FAST, stamp=0.2)
    stage.tracker.add_detections(stage.detections(FAST, 0.1), 0.1)
    assert stage.show(FAST).overlap("a") > 0.8
    assert decoded == [0.1]


def test_a_skipped_frame_that_cannot_be_read_costs_only_its_boxes(stage):
    def decode():
        raise InputError("the JPEG is truncated")

    stage.start(FAST)
    stage.tracker.skip(decode, 0.35, 1000)
    stage.show(FAST, stamp=0.4)
    stage.tracker.add_detections([Detection((200, 20, 40, 40))], 0.35)
    assert stage.show(FAST).ids == [1]
    assert "truncated" in stage.problems[0].message


def test_the_caller_may_reuse_its_image_buffer(stage):
    buffer = np.zeros((240, 320, 3), np.uint8)
    for index in range(8):
        buffer[:] = stage.picture(FAST, index / stage.rate)
        stage.show(FAST, image=buffer)
    stage.tracker.add_detections(stage.detections(FAST, 0), 0)
    assert stage.show(FAST).overlap("a") > 0.8


def test_late_boxes_leave_the_filter_as_punctual_ones_would(new_stage):
    """With no models, so that what is learned, and when, plays no part."""

    def last_track(speed, delays):
        scene = {"a": lambda time: (20 + speed * time, 90, 48 / (1 - 0.2 * time), 40 / (1 - 0.2 * time))}
        stage = new_stage(max_models=0)
        for index in range(21):
            stage.show(scene)
            for frame in range(0, 17, 4):
                if index == frame + delays.get(frame, 0):
                    stamp = round(frame / stage.rate, 9)
                    stage.tracker.add_detections(stage.detections(scene, stamp), stamp)
        return stage.show(scene).track

    ends = [(last_track(speed, {}), last_track(speed, {8: 6, 12: 1, 16: 4})) for speed in range(80, 85)]
    punctual, late = ends[0]
    assert late.box == pytest.approx(punctual.box, abs=0.3)
    assert late.velocity == pytest.approx(punctual.velocity, abs=1)
    assert late.inverse_ttc_std == pytest.approx(punctual.inverse_ttc_std, rel=0.1)
    # The two runs measure flow through other windows, and on OpenCV 4 that alone moves one rate by as much.
    assert abs(sum(late.inverse_ttc - punctual.inverse_ttc for punctual, late in ends) / len(ends)) < 0.005
