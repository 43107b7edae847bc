"""A calibration or odometry that cannot be right is named, and not used."""

import math
from dataclasses import replace

import numpy as np
import pytest

from pst_tracker_ros import Config, Detection, InputError, Tracker
from pst_tracker_ros.rendering import render_drive


@pytest.fixture(scope="module")
def frames():
    return list(render_drive("closing", size=(620, 188), rate=10, duration=2.0))


def kinds(tracker):
    return [concern.kind for concern in tracker.concerns]


def test_a_calibration_of_another_size_is_named_and_tracking_goes_on(frames):
    tracker = Tracker()
    tracker.set_camera(replace(frames[0].camera, size=(1240, 376)))
    for frame in frames[:3]:
        (track,) = tracker.update(frame.image, frame.stamp, frame.detections())
    assert (track.body, tracker.camera, tracker.vehicle, tracker.blindness) == (None,) * 4
    assert "1240 × 376, but the images are 620 × 188" in tracker.concerns[0].message
    assert tracker.counts["wrong_calibration"] == 1
    tracker.set_camera(frames[0].camera)
    assert tracker.update(frames[3].image, frames[3].stamp)[0].body
    assert not tracker.concerns


@pytest.mark.parametrize(("offset", "words"), [(-3, "3.0 s older"), (1e9, "ahead of the image")])
def test_stale_odometry_is_named(frames, offset, words):
    tracker, frame = Tracker(), frames[0]
    tracker.set_camera(frame.camera)
    tracker.add_odometry(offset, speed=14)
    assert not tracker.update(frame.image, 0, frame.detections())[0].body.over_ground
    assert kinds(tracker) == ["stale odometry"]
    assert words in tracker.concerns[0].message


@pytest.mark.parametrize(
    "values", [(0, math.nan, 0), (0, 1e4, 0), (0, 1, math.inf), (0, "fast", 0), (None, 1, 0)]
)
def test_impossible_odometry_is_refused(values):
    with pytest.raises(InputError, match=r"odometry|stamp"):
        Tracker().add_odometry(*values)


def test_something_else_is_not_taken_for_a_camera():
    with pytest.raises(InputError, match="must be a Camera"):
        Tracker().set_camera(np.eye(3))


@pytest.mark.parametrize(
    ("speed", "stalled", "blind"), [(14, True, True), (0, True, False), (14, False, False)]
)
def test_a_picture_that_stands_while_we_drive_is_blindness(frames, speed, stalled, blind):
    """The noise is new on every frame, so it does not count as frozen."""
    tracker, rng, states = Tracker(), np.random.default_rng(0), []
    for frame in frames:
        image = frames[0].image if stalled else frame.image
        tracker.add_odometry(frame.stamp, speed=speed)
        tracker.update(
            np.clip(image + rng.normal(0, 2, image.shape), 0, 255).astype(np.uint8), frame.stamp, []
        )
        states.append(tracker.blindness)
    assert set(states[6:]) == {"motionless" if blind else None}
    tracker.update(frames[-1].image[:, ::-1], 2.0, [])
    assert tracker.blindness is None


@pytest.mark.parametrize("seed", range(6))
def test_any_boxes_through_any_camera_give_finite_bodies(frames, seed):
    rng, tracker = np.random.default_rng(seed), Tracker(Config(max_models=0))
    turned = rng.uniform(-1, 1, 3) * (3, 1.5, 3) * (seed % 3 > 0)
    lens = (
        {"distortion_model": "equidistant", "matrix": [150, 0, 310, 0, 150, 94, 0, 0, 1]} if seed % 2 else {}
    )
    tracker.set_camera(replace(frames[0].camera, orientation=turned, **lens))
    boxes, stamp = rng.uniform((-50, -50, 2, 2), (600, 180, 400, 200), (8, 4)), 0.0
    for frame in frames:
        stamp += rng.choice([0, 0.001, 0.1, 0.1, 1.5])
        if rng.random() < 0.7:
            tracker.add_odometry(stamp, rng.uniform(-40, 40), rng.normal())
        boxes *= rng.uniform(0.85, 1.15, boxes.shape)
        found = [Detection(tuple(box), label=rng.choice(["car", "person", "bus", ""])) for box in boxes]
        for track in tracker.update(frame.image, stamp, found):
            body = track.body
            assert np.isfinite(
                [*body.position, *body.velocity, body.distance_std, *body.covariance.flat]
            ).all()
            assert min(body.size) > 0
            assert track.time_to_impact >= 0
