import numpy as np
import pytest

from pst_tracker_ros.ros.losses import Losses


def missing(stamps):
    losses = Losses()
    return np.array([losses.add_image(stamp) for stamp in stamps])


@pytest.mark.parametrize("seed", range(5))
def test_a_random_loss_of_four_in_five_shows_in_every_five_seconds(seed):
    stamps = np.flatnonzero(np.random.default_rng(seed).random(1800) < 0.2) / 30
    lost, received = (np.histogram(stamps, range(0, 61, 5), weights=w)[0] for w in (missing(stamps), None))
    assert (lost > 0.1 * received).all()


def test_a_steady_loss_does_not_become_the_cameras_rate():
    assert (missing(np.r_[0:30, 30:1000:5] / 30)[-100:] == 4).all()


def test_jitter_a_pause_a_loop_and_a_longer_exposure_are_no_lasting_loss():
    steady = np.arange(100) / 30 + np.random.default_rng(0).uniform(0, 0.01, 100)
    assert not missing(np.r_[steady, steady + 60, steady]).any()
    assert not missing(np.r_[0:30, 30:200:2] / 30)[-50:].any()


def test_bursts_of_stamps_leave_no_lasting_loss():
    bursts = np.concatenate([start / 3 + np.arange(10) / 10_000 for start in range(6)])
    assert not missing(np.r_[bursts, 2 + np.arange(100) / 30])[-50:].any()


def test_a_camera_whose_calibration_slows_with_it_has_slowed():
    losses = Losses()
    counts = [losses.add_info(stamp) or losses.add_image(stamp) for stamp in np.r_[0:30, 30:500:5] / 30]
    assert not any(counts[-50:])
