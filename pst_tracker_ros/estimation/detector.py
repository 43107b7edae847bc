"""What this detector's scores, misses and edges are worth, learned while it runs.

No labels are needed: whatever the detector, boxes of a kind that it finds again are mostly true. Each class
is learned apart, so two detectors that share a topic may differ in their scores and in their rates.
`benchmarks/fit_existence.py` fits the constants.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit

from ..geometry.boxes import Array
from .logistic import MEMORY, OnlineLogistic
from .measurements import edge_variances

MOST_CLASSES = 256  # further ones share one model
SUREST = 0.999  # no score counts as nearer to 0 or 1
USUAL_HEIGHT = 50.0  # pixels

# The log-odds that a box is true, from the log-odds that it is detected again.
TRUTH_SLOPE = 0.8
TRUTH_OFFSET = 1.2
# The log-odds that a box is detected again after the usual interval: at a score of 0.5, and their slope with
# the score's own log-odds. These are where learning starts, with how far detectors differ.
REDETECTION, REDETECTION_STD = 1.3, 1.2
REDETECTION_SLOPE, REDETECTION_SLOPE_STD = 0.9, 0.5
USUAL_INTERVAL = 0.1  # seconds
INTERVAL_SLOPE = 0.4  # log-odds lost for each factor of e in the interval
# The log-odds that a real target of the usual height is detected, and their slope with its logarithm.
RECALL = 1.5
RECALL_SLOPE = 0.7
RECALL_STD = 1.5
RECALL_SLOPE_STD = 0.5
EDGE_LEVEL_STD = 0.5  # of the logarithm of the variance of a box's edges, over the usual one
EDGE_DEGREES = 4  # of freedom of their Student-t errors


class _ClassModel:
    def __init__(self) -> None:
        self.redetection = OnlineLogistic(
            [REDETECTION, REDETECTION_SLOPE], [REDETECTION_STD, REDETECTION_SLOPE_STD]
        )
        self.recall = OnlineLogistic([RECALL, RECALL_SLOPE], [RECALL_STD, RECALL_SLOPE_STD])
        self.edge_level, self.edge_information = np.zeros(2), np.full(2, EDGE_LEVEL_STD**-2)


class DetectorModel:
    def __init__(self) -> None:
        self._classes: dict[str, _ClassModel] = {}

    def truth_log_odds(self, labels: Array, scores: Array) -> Array:
        """That a box of this class and score is on a real target."""
        features, log_odds = _score_features(scores), np.zeros(len(labels))
        for model, rows in self._by_class(labels):
            log_odds[rows] = model.redetection.log_odds(features[rows])
        return TRUTH_SLOPE * log_odds - TRUTH_OFFSET

    def recall(self, labels: Array, heights: Array) -> Array:
        """The chance that one message has a box for a real target of this class and height."""
        features, log_odds = _height_features(heights), np.zeros(len(labels))
        for model, rows in self._by_class(labels):
            log_odds[rows] = model.recall.log_odds(features[rows])
        return expit(log_odds)

    def edge_variances(self, labels: Array, boxes: Array, precision: Array) -> Array:
        """Of left, top, right and bottom. `precision` is the chance that such a box is true."""
        variances = edge_variances(boxes, precision)
        for model, rows in self._by_class(labels):
            variances[rows] *= np.tile(np.exp(model.edge_level), 2)
        return variances

    def learn_edges(self, labels: Array, innovations: Array, of_tracks: Array, of_boxes: Array) -> None:
        """One step of Fisher scoring. An innovation teaches as far as its variance is the detection's."""
        share, squares = of_boxes / (of_tracks + of_boxes), innovations**2 / (of_tracks + of_boxes)
        gradient = share * ((EDGE_DEGREES + 1) * squares / (EDGE_DEGREES + squares) - 1) / 2
        information = share**2 * EDGE_DEGREES / (2 * (EDGE_DEGREES + 3))
        for model, rows in self._by_class(labels):
            kept = np.exp(-rows.sum() / MEMORY)
            model.edge_information = kept * model.edge_information + (1 - kept) * EDGE_LEVEL_STD**-2
            model.edge_information += information[rows].reshape(-1, 2).sum(0)
            step = gradient[rows].reshape(-1, 2).sum(0) / model.edge_information
            # Boxes that seem better than usual only repeat their error, which innovations cannot show.
            model.edge_level = np.maximum(model.edge_level + step, 0)

    def learn_scores(self, labels: Array, scores: Array, detected_again: Array, seconds: Array) -> None:
        features, offsets = _score_features(scores), -INTERVAL_SLOPE * np.log(seconds / USUAL_INTERVAL)
        for model, rows in self._by_class(labels):
            model.redetection.learn(features[rows], detected_again[rows], np.ones(rows.sum()), offsets[rows])

    def learn_recall(self, labels: Array, heights: Array, misses: Array, existence: Array) -> None:
        """From targets detected after so many `misses`, since those of one that is gone do not count."""
        features, messages = _height_features(heights), misses + 1
        for model, rows in self._by_class(labels):
            model.recall.learn(features[rows], 1 / messages[rows], (existence * messages)[rows])

    def _by_class(self, labels: Array) -> Iterator[tuple[_ClassModel, Array]]:
        for label in dict.fromkeys(labels.tolist()):
            key = label if label in self._classes or len(self._classes) < MOST_CLASSES else ""
            if key not in self._classes:
                self._classes[key] = _ClassModel()
            yield self._classes[key], labels == label


def _score_features(scores: Array) -> Array:
    return np.stack([np.ones(len(scores)), logit(scores.clip(1 - SUREST, SUREST))], axis=1)


def _height_features(heights: Array) -> Array:
    return np.stack([np.ones(len(heights)), np.log(heights / USUAL_HEIGHT)], axis=1)
