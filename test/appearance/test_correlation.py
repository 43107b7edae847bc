"""The correlation filter, on feature maps in which the target's place is known."""

import numpy as np
import pytest

from pst_tracker_ros.appearance import correlation
from pst_tracker_ros.appearance.peaks import peaks
from pst_tracker_ros.appearance.table import Table
from pst_tracker_ros.appearance.window import CELLS, Views

CHANNELS = 16
CORNER = CELLS // 2 - 2
OFF_MIDDLE = CORNER + 2 - (CELLS - 1) / 2  # cells, of a target of 5 that starts there


def scene(rng, *placed):
    """Noise, with each pattern so many cells across and down from the middle."""
    features = rng.normal(size=(CELLS, CELLS, CHANNELS)).astype(np.float32)
    for pattern, (across, down) in placed:
        features[CORNER + down :, CORNER + across :][:5, :5] = pattern
    views = Views.of(np.zeros(1), features[None], np.array([[5.0, 5.0]]))
    return views.posed(np.array([[OFF_MIDDLE / 5, OFF_MIDDLE / 5, 0, 0]]))


class Filters:
    def __init__(self, views):
        self.table = Table(correlation.fields(CHANNELS))
        self.slots = self.table.add(np.arange(len(views)))
        correlation.restart(self.table, self.slots, views, 1)

    def learn(self, views):
        correlation.learn(self.table, self.slots, views, 0.1)

    def response(self, views):
        return correlation.response(self.table, self.slots, views.features, 0)


@pytest.fixture
def target(rng):
    return rng.normal(size=(5, 5, CHANNELS))


@pytest.mark.parametrize("place", [(0, 0), (3, 0), (-2, 3), (-4, -4)], ids=str)
def test_the_peak_is_on_the_target(rng, target, place):
    filters = Filters(scene(rng, (target, (0, 0))))
    (offset,) = peaks(filters.response(scene(rng, (target, place))), 2, 0.6).offsets
    assert offset == pytest.approx(np.add(place, OFF_MIDDLE), abs=0.15)


def test_the_response_is_low_where_there_is_no_target(rng, target):
    filters = Filters(scene(rng, (target, (0, 0))))
    assert filters.response(scene(rng, (target, (1, 1)))).max() > 3 * filters.response(scene(rng)).max()


def test_a_twin_is_a_second_peak(rng, target):
    filters = Filters(scene(rng, (target, (0, 0))))
    found = peaks(filters.response(scene(rng, (target, (-2, 0)), (target, (3, 0)))), 4, 0.6)
    assert sorted(found.offsets[:, 0]) == pytest.approx(np.add([-2, 3], OFF_MIDDLE), abs=0.15)


def test_it_learns_a_new_look_and_keeps_the_detected_one(rng, target):
    filters, other = Filters(scene(rng, (target, (0, 0)))), rng.normal(size=target.shape)
    assert filters.response(scene(rng, (other, (0, 0)))).max() < 0.3
    for _ in range(30):
        filters.learn(scene(rng, (other, (0, 0))))
    assert filters.response(scene(rng, (other, (0, 0)))).max() > 0.5
    assert filters.response(scene(rng, (target, (0, 0)))).max() > 2 * filters.response(scene(rng)).max()


def test_filters_in_a_stack_learn_and_answer_as_each_does_alone(rng):
    patterns = rng.normal(size=(3, 5, 5, CHANNELS))
    first, second, later = ([scene(rng, (one, (shift, 0))) for one in patterns] for shift in (0, 0, 2))
    together = Filters(Views.joined(first))
    together.learn(Views.joined(second))
    for row, response in enumerate(together.response(Views.joined(later))):
        alone = Filters(first[row])
        alone.learn(second[row])
        assert response == pytest.approx(alone.response(later[row])[0], abs=1e-4)
