"""The existence probability, and what is learned of a detector whose habits are known."""

import numpy as np
import pytest
from scipy.special import expit, logit

from pst_tracker_ros.estimation import existence
from pst_tracker_ros.estimation.detector import MOST_CLASSES, DetectorModel
from pst_tracker_ros.estimation.logistic import OnlineLogistic


def after_misses(chance, seconds, recall=0.9, presence=5, rate=10):
    log_odds, weight = logit(chance), 0.0
    for _ in range(round(seconds * rate)):
        log_odds, weight = existence.after_miss(log_odds, weight, recall, presence, 1 / rate)
    return expit(log_odds)


def after_detections(chance, seconds, rate=10):
    log_odds = np.array(logit(chance))
    for _ in range(round(seconds * rate)):
        log_odds = existence.after_detection(log_odds, np.array(logit(chance)), 1 / rate)
    return expit(log_odds)


def labels(name, count):
    return np.full(count, name, object)


def test_weak_detections_add_up_but_never_to_certainty():
    assert 0.45 < after_detections(0.45, 0.2) < after_detections(0.45, 1) < after_detections(0.45, 60) < 0.8
    assert after_detections(0.45, 1) > 0.55


def test_evidence_counts_in_seconds_and_not_in_messages():
    assert after_detections(0.5, 0.5, rate=60) == pytest.approx(after_detections(0.5, 0.5, rate=20), abs=0.03)
    assert after_misses(0.9, 0.5, rate=120) == pytest.approx(after_misses(0.9, 0.5, rate=60), abs=0.03)


def test_a_miss_weighs_by_the_chance_of_a_detection():
    assert after_misses(0.8, 0.1, recall=0) == pytest.approx(0.8)
    assert after_misses(0.8, 0.1, recall=0.95) < after_misses(0.8, 0.1, recall=0.3) < 0.8


def test_a_target_in_plain_view_outlasts_misses_that_end_another():
    assert after_misses(0.98, 1, presence=6) > existence.REPORTED > after_misses(0.98, 1, presence=-np.inf)
    assert after_misses(0.98, 5, presence=6) < existence.REPORTED


def test_a_certain_track_coasts_for_the_timeout_and_less_at_the_edge():
    def chance(unseen, visible=1.0):
        return existence.probability(
            np.array(50.0), np.array(False), np.array(unseen), np.array(visible), 0.8
        )

    assert chance(0.8) == pytest.approx(existence.REPORTED)
    assert chance(0.4, visible=0.2) < chance(0.4) < chance(0.1) < 1


def test_the_regression_finds_known_weights():
    rng, model = np.random.default_rng(0), OnlineLogistic([0, 0], [2, 2])
    for _ in range(200):
        features = np.stack([np.ones(10), rng.normal(size=10)], axis=1)
        model.learn(features, rng.random(10) < expit(features @ [1.0, -2.0]), np.ones(10))
    assert model.weights == pytest.approx([1, -2], abs=0.25)


def test_a_timid_and_a_boastful_detector_on_one_topic_come_to_the_same_worth():
    """Their boxes are equally good, but one scores each 3 lower in log-odds."""
    rng, model, offsets = np.random.default_rng(0), DetectorModel(), {"timid": -1.5, "boastful": 1.5}
    for _ in range(100):
        for name, offset in offsets.items():
            quality = rng.normal(1.5, 1.5, 8)
            again = rng.random(8) < expit(quality)
            model.learn_scores(labels(name, 8), expit(quality + offset), again, np.full(8, 0.1))
    timid, boastful = (
        expit(model.truth_log_odds(labels(name, 2), expit(np.array([0, 3]) + offset)))
        for name, offset in offsets.items()
    )
    assert timid == pytest.approx(boastful, abs=0.08)
    assert timid[0] < 0.35
    assert timid[1] > 0.7


def test_recall_is_learned_for_each_class_and_size():
    rng, model, heights = np.random.default_rng(0), DetectorModel(), np.array([20.0, 200.0])
    for _ in range(300):
        model.learn_recall(labels("car", 2), heights, rng.geometric([0.4, 0.95]) - 1, np.ones(2))
        model.learn_recall(labels("slow", 2), heights, np.array([4, 4]), np.ones(2))
    assert model.recall(labels("car", 2), heights) == pytest.approx([0.4, 0.95], abs=0.06)
    assert model.recall(labels("slow", 2), heights) == pytest.approx([0.2, 0.2], abs=0.03)


def test_endless_class_names_take_bounded_memory():
    model, names = DetectorModel(), np.array([f"car {n}" for n in range(3 * MOST_CLASSES)], object)
    assert np.ptp(model.truth_log_odds(names, np.full(len(names), 0.5))) == 0
    assert len(model._classes) <= MOST_CLASSES + 1


def test_the_noise_of_a_loose_detectors_edges_is_learned_for_its_class_alone():
    model, rng, boxes = DetectorModel(), np.random.default_rng(0), np.tile([0.0, 0, 50, 100], (5, 1))

    def variances(label):
        return model.edge_variances(labels(label, 5), boxes, np.ones(5))

    usual = variances("person")
    for _ in range(200):
        errors = rng.standard_t(4, (5, 4)) * np.sqrt(usual) * (3, 1.5, 3, 1.5)
        model.learn_edges(labels("person", 5), errors, np.zeros((5, 4)), variances("person"))
    assert np.sqrt(variances("person") / usual)[0] == pytest.approx((3, 1.5, 3, 1.5), rel=0.15)
    assert variances("car") == pytest.approx(usual)
