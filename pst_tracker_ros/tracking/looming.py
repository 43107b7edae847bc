"""Time to collision from the change of scale, by an extended Kalman filter.

The state is the inverse time to collision r, and the closing acceleration over the distance, a.
At a steady speed r grows as r², so a car one second from contact is followed without lag.
"""

import math

import numpy as np

FIRST_STD = (1.0, 0.15)
JERK = 0.12  # how fast `a` may wander, in 1/s² over a second
RATE_NOISE = 0.15  # the share of itself by which r may wander over a second
SCALE_FLOOR = 2e-4  # error of one measured scale that the fit's residuals do not show
STD_FACTOR = 1.5
SURPRISE = 2.5  # standard deviations past which a measurement counts for less
LIMIT = 20.0


class Looming:
    def __init__(self) -> None:
        self._state = np.zeros(2)
        self._covariance = np.diag(np.square(FIRST_STD))

    @property
    def inverse_ttc(self) -> float:
        return float(self._state[0])

    @property
    def std(self) -> float:
        return math.sqrt(self._covariance[0, 0])

    def coast(self, seconds: float) -> None:
        """With nothing seen, the estimate stands and its doubt grows."""
        self._covariance[0, 0] += seconds * (0.05 + 0.5 * abs(self.inverse_ttc)) ** 2
        self._state[1] *= math.exp(-seconds / 0.3)

    def measure(self, growth: float, growth_std: float, seconds: float) -> None:
        """Take in the logarithm of the change of scale over the last `seconds`."""
        rate, pull = self._state.tolist()
        nearer = 1 / max(1 - rate * seconds, 0.5)
        step = np.array([[nearer**2, seconds * nearer], [0, nearer]])
        state = np.array([(rate + pull * seconds) * nearer, pull * nearer])
        covariance = step @ self._covariance @ step.T
        covariance[0, 0] += seconds * (RATE_NOISE * rate) ** 2
        covariance[1, 1] += seconds * JERK**2 * (1 + 10 * abs(rate)) ** 2 / 4

        # The distance shrank by the mean speed over the interval, which lies half an interval back.
        sensor = np.array([1, -seconds / 2])
        miss = math.expm1(growth) / seconds - sensor @ state
        noise = ((STD_FACTOR * growth_std) ** 2 + SCALE_FLOOR**2) / seconds**2
        shared = covariance @ sensor
        spread = sensor @ shared + noise
        spread *= max(1.0, abs(miss) / (SURPRISE * math.sqrt(spread)))
        self._state = np.minimum(np.maximum(state + shared * (miss / spread), -LIMIT), LIMIT)
        self._covariance = covariance - shared[:, None] * (shared / spread)
