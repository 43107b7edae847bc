"""Velocity and time to collision."""

import numpy as np
import pytest

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.rendering import render_drive

BOX = (130, 100, 52, 40)
CONTACT = 4.2  # seconds into the scene `closing`
SETTLING = 0.7


def at_speed(inverse_ttc):
    """A steady closing speed, from this inverse time to collision at the start."""

    def path(time):
        side = 60 / (1 - inverse_ttc * time)
        return 160 - side / 2, 120 - side / 2, side, side

    return {"a": path}


@pytest.fixture(scope="module")
def closing():
    return list(render_drive("closing", size=(828, 250), rate=30, duration=CONTACT - 1 + 1 / 30))


@pytest.mark.parametrize(("stride", "detect_every"), [(1, None), (3, None), (1, 10)])
def test_time_to_collision_is_right_down_to_one_second_before_contact(closing, stride, detect_every):
    tracker, errors, misses = Tracker(Config(threads=1)), [], []
    for index, frame in enumerate(closing[::stride]):
        detected = index % detect_every == 0 if detect_every else index == 0
        (track,) = tracker.update(frame.image, frame.stamp, frame.detections() if detected else None)
        if frame.stamp >= SETTLING:
            errors.append(abs(1 / track.inverse_ttc / (CONTACT - frame.stamp) - 1))
            misses.append(abs(track.inverse_ttc - 1 / (CONTACT - frame.stamp)) / track.inverse_ttc_std)
    assert frame.stamp == pytest.approx(CONTACT - 1)
    assert np.median(errors) < 0.08
    assert np.percentile(errors, 90) < 0.2
    assert errors[-1] < 0.1
    # The standard deviation is neither boastful nor useless.
    assert np.mean(np.array(misses) < 3) > 0.9
    assert track.inverse_ttc_std < 0.2 * track.inverse_ttc


def test_each_method_measures_closing(new_stage, method):
    track = new_stage(method=method).start(at_speed(0.25), 1).track
    assert track.inverse_ttc == pytest.approx(1 / 3, rel=0.15)


def test_a_receding_target_has_a_negative_inverse_ttc(stage):
    assert stage.start(at_speed(-0.25), 1).track.inverse_ttc == pytest.approx(-0.2, rel=0.15)


def test_growth_of_a_tenth_of_a_pixel_a_frame_is_measured(new_stage):
    assert new_stage(rate=30).start(at_speed(0.05), 1.5).track.inverse_ttc == pytest.approx(0.054, rel=0.25)


@pytest.mark.parametrize("speed", [0, 70])
def test_a_target_at_a_steady_distance_is_not_closing(stage, speed):
    scene = {"a": lambda time: (30 + speed * time, 90, 70, 56)}
    stage.start(scene, 1)
    for shot in stage.play(scene, 1):
        assert abs(shot.track.inverse_ttc) < 0.02
        assert shot.track.velocity == pytest.approx((speed, 0), abs=3)


def test_a_new_track_says_that_it_does_not_know_yet(stage):
    first = stage.show(at_speed(0.25), True).track
    assert first.inverse_ttc_std > 10 * stage.play(at_speed(0.25), 1)[-1].track.inverse_ttc_std


def test_velocity_in_the_picture_includes_the_cameras_turn(stage):
    stage.pan = lambda time: (-60 * time, 20 * time)
    assert stage.start({"a": BOX}, 0.8).track.velocity == pytest.approx((-60, 20), abs=4)


@pytest.mark.parametrize("late", [0, 3])
def test_a_detectors_jitter_does_not_show_as_motion(stage, late):
    scene, rng = {"a": BOX}, np.random.default_rng(0)
    shots = [stage.start(scene, 1)]
    for _ in range(24):
        box = np.add(BOX, rng.uniform(-2, 2, 4))
        stage.tracker.add_detections([Detection(tuple(box), 0.8)], stage.stamp - late / stage.rate)
        shots.append(stage.show(scene))
    assert max(abs(shot.track.inverse_ttc) for shot in shots) < 0.03
    assert max(np.hypot(*shot.track.velocity) for shot in shots) < 4


def test_a_detectors_growing_boxes_count_where_the_pixels_stand_still(stage):
    """As they do behind rain on the glass."""
    closing = at_speed(0.15)
    for index in range(41):
        found = None if index % 4 else stage.detections(closing, index / stage.rate, score=0.9)
        track = stage.show({"a": closing["a"](0)}, found).track
    assert track.inverse_ttc > 0.1
    assert abs(track.inverse_ttc - 0.15 / 0.7) < 3 * track.inverse_ttc_std


@pytest.mark.parametrize("detected", [None, True], ids=["from pixels", "with a detector"])
def test_a_sudden_onset_of_closing_shows_within_a_third_of_a_second(new_stage, detected):
    stage, closing = new_stage(rate=30), at_speed(0.4)["a"]
    scene = {"a": lambda time: closing(max(time - 1, 0))}
    stage.start(scene, 1)
    for shot in stage.play(scene, 0.8, detected)[9:]:
        assert 1 / shot.track.inverse_ttc == pytest.approx(3.5 - shot.stamp, rel=0.15)


def test_a_target_that_stops_closing_is_not_said_to_recede(new_stage):
    stage, closing = new_stage(rate=30), at_speed(0.6)["a"]
    scene = {"a": lambda time: closing(min(time, 1))}
    stage.start(scene, 1)
    assert all(abs(shot.track.inverse_ttc) < 0.05 for shot in stage.play(scene, 1)[15:])


def test_the_time_to_collision_of_a_hidden_target_goes_on_falling(stage):
    before = stage.start(at_speed(0.3), 1).track
    after = stage.play({}, 0.5)[-1].track
    assert 1 / before.inverse_ttc - 1 / after.inverse_ttc == pytest.approx(0.5, abs=0.15)


def test_a_target_that_is_found_again_elsewhere_shows_no_leap(new_stage):
    stage = new_stage(coast_timeout=1)
    stage.start({"a": BOX}, 0.5)
    stage.play({}, 0.4)
    for shot in stage.play({"a": (170, 100, 52, 40)}, 0.5):
        assert np.hypot(*shot.track.velocity) < 120  # it covered 40 pixels in 0.45 s
        assert abs(shot.track.inverse_ttc) < 0.1
    assert shot.overlap("a") > 0.7


def test_a_camera_that_sends_each_picture_twice_gives_the_true_rates(stage):
    scene = {"a": lambda time: np.add(at_speed(0.25)["a"](time), (40 * time, 0, 0, 0)).tolist()}
    for index in range(12):
        image = stage.picture(scene, 2 * index / stage.rate)
        shot = stage.show(scene, index == 0 or None, image=image)
        stage.show(scene, image=image)
    assert shot.track.velocity == pytest.approx((40, 0), abs=5)
    assert shot.track.inverse_ttc == pytest.approx(0.25 / (1 - 0.25 * shot.stamp), rel=0.15)
