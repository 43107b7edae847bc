"""A target's velocity, and where it should be next. All of it is in seconds."""

import math

import numpy as np

from ..geometry.boxes import Array, around, centre
from .looming import Looming

QUICK = 0.05  # seconds over which the velocity that places the next window is averaged
STEADY = 0.3  # and the velocity that a coasting target keeps
FADE = 1.5  # seconds in which a coasting target's velocity stops being believed
MOST_GROWTH = 0.35  # logarithm of the scale, in one step


class Motion:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.velocity = np.zeros(2)
        """In the picture, the camera's share included."""
        self.looming = Looming()
        self._own_quick = np.zeros(2)
        self._own_steady = np.zeros(2)
        self._watched = 0.0

    def expect(self, box: Array, seconds: float, camera: Array) -> Array:
        """The next box of a target that is held."""
        sure = self.looming.inverse_ttc**2 / (self.looming.inverse_ttc**2 + self.looming.std**2)
        growth = min(max(sure * self.looming.inverse_ttc * seconds, -MOST_GROWTH), MOST_GROWTH)
        return around(centre(box) + self._own_quick * seconds + camera, box[2:] * math.exp(growth))

    def drift(self, box: Array, seconds: float, camera: Array) -> Array:
        """The next box of a target that is not seen. Its size is frozen."""
        return around(centre(box) + self._own_steady * seconds + camera, box[2:])

    def observe(self, shift: Array, seconds: float, camera: Array) -> None:
        """Take in a movement that the pixels showed. A detector's corrections never come here."""
        self._watched += seconds
        quick, steady = (
            max(1 - math.exp(-seconds / span), seconds / self._watched) for span in (QUICK, STEADY)
        )
        own = (shift - camera) / seconds
        self.velocity = self.velocity + quick * (shift / seconds - self.velocity)
        self._own_quick = self._own_quick + quick * (own - self._own_quick)
        self._own_steady = self._own_steady + steady * (own - self._own_steady)

    def coast(self, seconds: float, camera: Array) -> None:
        self._own_quick = self._own_steady = self._own_steady * math.exp(-seconds / FADE)
        self.velocity = self.velocity + (1 - math.exp(-seconds / QUICK)) * (
            self._own_steady + camera / seconds - self.velocity
        )
        self.looming.coast(seconds)
