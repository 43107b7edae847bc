"""The probability that a track's box is on a real target.

It is the product of two chances: that the target is real, which detections and misses decide, and that the
track still holds it, which the pixels decide. A detector repeats its mistakes from frame to frame, so
evidence counts by the time that it spans and not by the number of messages.
`benchmarks/fit_existence.py` fits the constants.
"""

import math

import numpy as np
from scipy.special import expit

from ..geometry.boxes import Array

REPORTED = 0.15  # the least probability of a track that is reported
FOLLOWED = 0.05  # and of one that is still looked for in the pixels
SUREST = 4.0  # log-odds, of either sign

MOST_RECALL = 0.98
MEMORY_SECONDS = 0.25  # over which a detector's verdicts on one target are correlated
DETECTION_WEIGHT = 1.1  # of a box's own log-odds
REDETECTION = 0.7  # log-likelihood ratio of being detected again at all
FORGETTING = 0.85  # share of the log-odds that an independent detection replaces
MISS_SECONDS = 0.12  # over which its misses are
PLAIN_VIEW = 3.0  # log-odds of presence at which a target is half in plain view
HARD_IN_VIEW = 4.0  # by which the logarithm of the next falls, from plain view to none
HARD_TARGETS = 0.055  # share of real targets that a detector misses for long in plain view
HARD_WEIGHT = 0.1  # what a miss of one of those counts for
COASTING = 0.85  # the chance that a track holds its target on the first frame that does not confirm it
EDGE_POWER = 0.45  # what vanishes at the image's edge has most likely left by it
DUPLICATE_RATE = 15.0  # log-odds a second that a track loses while it shares its box with a better one


def independence(seconds: Array, memory: float) -> Array:
    """How much of a verdict is news, this long after the one before."""
    return -np.expm1(-np.maximum(seconds, 0) / memory)


def first_log_odds(box_log_odds: Array) -> Array:
    return box_log_odds.clip(-SUREST, SUREST)


def after_detection(log_odds: Array, box_log_odds: Array, seconds: Array) -> Array:
    """`seconds` is the time since the last detection."""
    evidence = DETECTION_WEIGHT * box_log_odds + REDETECTION - FORGETTING * log_odds
    # The box alone would start a track at its own log-odds.
    return first_log_odds(
        np.maximum(log_odds + independence(seconds, MEMORY_SECONDS) * evidence, box_log_odds)
    )


def after_miss(
    log_odds: Array, surprise: Array, recall: Array, presence: Array, seconds: Array
) -> tuple[Array, Array]:
    """The log-odds, and `surprise`: how unlikely the run of misses is for an ordinary target, in nats.

    `seconds` is the time since the last detection or miss. A target that the pixels show plainly
    may be one of the few that the detector finds hard, so a run of misses soon tells little more.
    """
    more = surprise - independence(seconds, MISS_SECONDS) * np.log1p(-np.minimum(recall, MOST_RECALL))
    hard = math.log(HARD_TARGETS) - HARD_IN_VIEW * expit(PLAIN_VIEW - presence)
    before, after = (np.logaddexp(-run, hard - HARD_WEIGHT * run) for run in (surprise, more))
    return np.maximum(log_odds + after - before, -SUREST), more


def probability(log_odds: Array, seen: Array, unseen: Array, visible: Array, coast_timeout: float) -> Array:
    """`unseen` is in seconds, and `visible` is the share of the box that is in the image.

    A certain track that the pixels stop confirming falls to `REPORTED` in `coast_timeout`.
    """
    patience = np.maximum(coast_timeout * visible**EDGE_POWER, 1e-9)
    held = COASTING * np.exp(math.log(REPORTED / COASTING) * np.maximum(unseen, 1e-6) / patience)
    return expit(log_odds) * np.where(seen, 1, held)
