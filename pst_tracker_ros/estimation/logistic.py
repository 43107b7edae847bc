"""A logistic regression that learns as its examples come, from a Gaussian prior on its weights."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ..geometry.boxes import Array

MEMORY = 2000.0  # examples, after which an old one counts for 1/e: a detector fares differently by night
NEWTON_ROUNDS = 3


class OnlineLogistic:
    def __init__(self, weights: Sequence[float], stds: Sequence[float]) -> None:
        self.weights = np.array(weights, float)
        self._prior = np.diag(np.array(stds, float) ** -2)
        self._information = self._prior

    def log_odds(self, features: Array) -> Array:
        return features @ self.weights

    def learn(self, features: Array, outcomes: Array, importance: Array, offsets: Array | float = 0) -> None:
        """Laplace's approximation of the posterior after these rows. `offsets` are known log-odds."""
        kept = np.exp(-importance.sum() / MEMORY)
        before, information = self.weights, kept * self._information + (1 - kept) * self._prior
        for _ in range(NEWTON_ROUNDS):
            chances = expit(features @ self.weights + offsets)
            gradient = (importance * (outcomes - chances)) @ features - information @ (self.weights - before)
            # The curvature's upper bound, with which no step overshoots.
            bound = information + features.T * (importance / 4) @ features
            self.weights = self.weights + np.linalg.solve(bound, gradient)
        self._information = information + features.T * (importance * chances * (1 - chances)) @ features
