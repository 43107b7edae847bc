"""The state filter alone, against targets whose motion is known exactly."""

import numpy as np
import pytest

from pst_tracker_ros.estimation import measurements, state
from pst_tracker_ros.estimation.dynamics import Interval, predicted, stepped
from pst_tracker_ros.estimation.kalman import Gaussian, corrected, diagonals
from pst_tracker_ros.geometry.boxes import centre, overlap

IMAGE = np.array([2000, 2000])
STILL = np.zeros(2)
FLOW_STD = 0.002


def car(time, contact=4.0, drift=0.0):
    """Closing at a steady speed, and moving across at `drift` pixels a second as seen from the start."""
    nearer = 1 / (1 - time / contact)
    sides = np.array([60, 45]) * nearer
    return np.concatenate([1000 + np.array([drift * time * nearer, 0]) - sides / 2, sides])


class Filter:
    def __init__(self, boxes):
        boxes = np.atleast_2d(boxes)
        self.now = state.started(boxes, measurements.box_covariance(self.edge_noise(boxes)))

    @staticmethod
    def edge_noise(boxes):
        return measurements.edge_variances(boxes, np.full(len(boxes), 0.9))

    @property
    def boxes(self):
        return state.as_boxes(self.now.mean[:, state.BOX])

    @property
    def rate(self):
        return self.now.mean[:, state.INVERSE_TTC]

    @property
    def rate_std(self):
        return np.sqrt(diagonals(self.now.covariance)[:, state.INVERSE_TTC])

    def step(self, seconds, before=None, after=None, error=0.0, jitter=0.0, camera=STILL):
        """With flow from one box to the other, if they are given."""
        measured = measurements.no_measurements(np.arange(len(self.boxes)))
        if before is not None:
            measured["flowed"], measured["point"], measured["stretch_std"] = True, centre(before), FLOW_STD
            measured["shift"] = centre(after) - centre(before)
            measured["stretch"] = np.log(after[..., 2:] / before[..., 2:]) + error
        prior = predicted(self.now, Interval(seconds, jitter, camera, IMAGE))
        self.now = stepped(measurements.with_flow(prior, measured, seconds), seconds)

    def follow(self, path, seconds, rate=10):
        for frame in range(round(seconds * rate)):
            self.step(1 / rate, path(frame / rate), path((frame + 1) / rate))
        return self

    def detect(self, boxes):
        boxes = np.atleast_2d(boxes)
        self.now = measurements.with_detection(
            self.now, boxes, self.edge_noise(boxes), IMAGE, np.array([False])
        )


def test_a_correction_is_the_product_of_two_gaussians():
    prior = Gaussian(np.array([[0.0, 0.0]]), np.array([[[4.0, 2.0], [2.0, 4.0]]]))
    mean, covariance = corrected(prior, np.array([[1.0, 0.0]]), np.array([[5.0]]), np.array([[1.0]]))
    assert mean[0] == pytest.approx([4, 2])
    assert covariance[0] == pytest.approx(np.array([[0.8, 0.4], [0.4, 3.2]]))


@pytest.mark.parametrize("rate", [10, 30])
def test_flow_gives_the_box_and_the_time_to_collision_until_a_second_before_contact(rate):
    track = Filter(car(0)).follow(car, 3, rate)
    assert track.rate == pytest.approx(1, rel=0.03)
    assert overlap(track.boxes, car(3)) > 0.95


def test_a_hidden_target_goes_on_closing_and_its_doubt_grows():
    track = Filter(car(0)).follow(car, 2)
    doubt = track.rate_std
    for _ in range(5):
        track.step(0.1)
    assert 1 / track.rate == pytest.approx(1.5, abs=0.05)
    assert overlap(track.boxes, car(2.5)) > 0.9
    assert track.rate_std > 1.5 * doubt


def test_a_hidden_target_goes_on_across_the_image():
    def path(time):
        return car(time, contact=20, drift=80)

    track = Filter(path(0)).follow(path, 1.5)
    for _ in range(4):
        track.step(0.1)
    assert centre(track.boxes)[0] == pytest.approx(centre(path(1.9)), abs=5)


def test_detections_alone_give_the_time_to_collision():
    track = Filter(car(0))
    for frame in range(1, 21):
        track.step(0.1)
        track.detect(car(frame / 10))
    assert track.rate == pytest.approx(0.5, rel=0.15)


def test_growing_detections_overrule_flow_that_stands_still():
    track = Filter(car(0, 6))
    for frame in range(1, 31):
        track.step(0.1, track.boxes, track.boxes)
        if frame % 3 == 0:
            track.detect(car(frame / 10, 6))
    assert track.rate > 0.2
    assert abs(track.rate - 1 / 3) < 2 * track.rate_std


def test_the_stated_doubt_covers_the_errors_of_noisy_flow():
    rng, track = np.random.default_rng(0), Filter([car(0)] * 300)
    for frame in range(15):
        track.step(0.1, car(frame / 10), car((frame + 1) / 10), rng.normal(0, 2 * FLOW_STD, (300, 2)))
    errors = track.rate - 1 / 2.5
    assert abs(errors.mean()) < 0.01
    assert np.mean(np.abs(errors) < 2 * track.rate_std) > 0.95
    assert track.rate_std.mean() < 3 * errors.std()


def test_stamps_in_pairs_give_the_true_rate_once_their_jitter_is_known():
    track = Filter(car(0))
    for frame in range(20):
        track.step(0.198 if frame % 2 else 0.002, car(frame / 10), car((frame + 1) / 10), jitter=0.05)
    assert abs(track.rate - 0.5) < min(2 * track.rate_std, 0.1)


def test_a_detection_cut_by_the_border_does_not_shrink_the_box():
    track = Filter(np.array([-30.0, 100, 100, 50]))
    track.detect(np.array([0.0, 100, 70, 50]))
    assert track.boxes[0] == pytest.approx([-30, 100, 100, 50])


def test_tracks_in_one_array_do_not_touch_each_other():
    paths = [lambda time, contact=contact: car(time, contact, 30) for contact in (3, -5, 50)]
    together = Filter([path(0) for path in paths]).follow(lambda t: np.array([path(t) for path in paths]), 1)
    for row, path in enumerate(paths):
        alone = Filter(path(0)).follow(path, 1)
        assert together.now.mean[row] == pytest.approx(alone.now.mean[0])
    assert np.linalg.eigvalsh(together.now.covariance).min() > -1e-9


@pytest.mark.parametrize("field_of_view", [50, 70, 90])
def test_a_camera_that_turns_away_from_a_target_does_not_make_it_seem_to_close(field_of_view):
    focal, turn = IMAGE[0] / 2 / np.tan(np.radians(field_of_view / 2)), np.radians(2)

    def parked(angle):
        sides = np.array([60 / np.cos(angle) ** 2, 45 / np.cos(angle)])
        return np.concatenate([IMAGE / 2 + [focal * np.tan(angle), 0] - sides / 2, sides])

    track = Filter(parked(0))
    for frame in range(11):
        track.step(0.1, parked(frame * turn), parked((frame + 1) * turn), camera=np.array([focal * turn, 0]))
    # Its height now grows by 0.13 a second.
    assert abs(track.rate) < min(0.06, 2 * track.rate_std)
