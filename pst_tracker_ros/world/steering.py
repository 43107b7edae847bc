"""How we are turning, and how much that has lately changed."""

import math

SMOOTHING = 0.2  # seconds, for the noise of a single rate
MEMORY = 3.0  # seconds


class Steering:
    """Of any rate that follows the steering wheel."""

    def __init__(self) -> None:
        self.rate = self._usual = self._variance = self._seconds = 0.0

    @property
    def std(self) -> float:
        """About its recent mean. It is as likely to change by as much again."""
        return math.sqrt(self._variance)

    def add(self, rate: float, seconds: float) -> None:
        self._seconds += seconds
        quick, slow = (
            max(-math.expm1(-seconds / span), seconds / self._seconds) for span in (SMOOTHING, MEMORY)
        )
        self.rate += quick * (rate - self.rate)
        change = self.rate - self._usual
        self._usual += slow * change
        self._variance = (1 - slow) * (self._variance + slow * change**2)
