"""The correlation filter, on feature maps in which the target's place is known."""

import numpy as np
import pytest

from pst_tracker_ros.appearance.correlation import CorrelationFilter, peaks
from pst_tracker_ros.appearance.window import CELLS, View, normalised

CHANNELS = 16
SPAN = np.array([5.0, 5.0])
MIDDLE = np.array([0.1, 0.1, 0, 0])  # a target of 5 cells lies half a cell off the middle of 14


def scene(rng, *placed):
    """Noise, with each pattern so many cells across and down from the middle."""
    features = rng.normal(size=(CELLS, CELLS, CHANNELS))
    for pattern, (across, down) in placed:
        features[5 + down : 10 + down, 5 + across : 10 + across] = pattern
    return View(np.zeros(0), features, normalised(features.astype(np.float32)), SPAN, MIDDLE)


@pytest.fixture
def target(rng):
    return rng.normal(size=(5, 5, CHANNELS))


def height(correlation, view):
    return correlation.response(view.features, 0).max()


@pytest.mark.parametrize("place", [(0, 0), (3, 0), (-2, 3), (-4, -4)], ids=str)
def test_the_peak_is_on_the_target(rng, target, place):
    correlation = CorrelationFilter(scene(rng, (target, (0, 0))))
    (peak,) = peaks(correlation.response(scene(rng, (target, place)).features, 0), 2, 0.6)
    assert peak.offset == pytest.approx(np.add(place, 0.5), abs=0.15)


def test_the_response_is_low_where_there_is_no_target(rng, target):
    correlation = CorrelationFilter(scene(rng, (target, (0, 0))))
    assert height(correlation, scene(rng, (target, (1, 1)))) > 3 * height(correlation, scene(rng))


def test_a_twin_is_a_second_peak(rng, target):
    correlation = CorrelationFilter(scene(rng, (target, (0, 0))))
    found = peaks(correlation.response(scene(rng, (target, (-1, 0)), (target, (4, 0))).features, 0), 4, 0.6)
    assert [peak.offset[0] for peak in found] == pytest.approx([-0.5, 4.5], abs=0.15)


def test_it_learns_a_new_look_and_keeps_the_detected_one(rng, target):
    correlation, other = CorrelationFilter(scene(rng, (target, (0, 0)))), rng.normal(size=target.shape)
    assert height(correlation, scene(rng, (other, (0, 0)))) < 0.3
    for _ in range(30):
        correlation.learn(scene(rng, (other, (0, 0))), 0.1)
    assert height(correlation, scene(rng, (other, (0, 0)))) > 0.5
    assert height(correlation, scene(rng, (target, (0, 0)))) > 2 * height(correlation, scene(rng))
