from dataclasses import replace
from functools import lru_cache

import pytest

from pst_tracker_ros import Config, Tracker
from pst_tracker_ros.rendering import render_drive

RATE = 15


@lru_cache(maxsize=2)
def rendered(scene, **options):
    return tuple(render_drive(scene, rate=RATE, **options))


def drive(scene, *, config=None, camera=True, odometry=True, label=None, **options):
    """Each frame with its tracks. The detector runs on every third.

    `camera` may change the true one, and `odometry` may say by the stamp whether it comes.
    """
    tracker, answers = Tracker(config or Config(threads=1)), []
    for index, frame in enumerate(rendered(scene, **options)):
        if camera:
            tracker.set_camera(camera(frame.camera) if callable(camera) else frame.camera)
        if odometry(frame.stamp) if callable(odometry) else odometry:
            tracker.add_odometry(frame.stamp, speed=frame.speed, yaw_rate=frame.yaw_rate)
        found = [replace(one, label=one.label if label is None else label) for one in frame.detections()]
        answers.append((frame, tracker.update(frame.image, frame.stamp, None if index % 3 else found)))
    return answers


@pytest.fixture(name="drive")
def drive_fixture():
    return drive
