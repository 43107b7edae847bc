"""Text on plates that never cover each other."""

from collections.abc import Iterable

import cv2
import numpy as np

from ..geometry.boxes import Array, intersection
from .style import Colour

_FONT = cv2.FONT_HERSHEY_SIMPLEX


class Plates:
    def __init__(self, canvas: Array, scale: float) -> None:
        self._canvas, self._size, self._thickness = canvas, 0.45 * scale, round(scale)
        self._margin = round(4 * scale)
        self.height = cv2.getTextSize("0", _FONT, self._size, self._thickness)[0][1] + 2 * self._margin
        self.taken: list[tuple[int, int, int, int]] = []

    def write(self, text: str, corners: Iterable[tuple[int, int]], ink: Colour, paper: Colour) -> bool:
        """At the first free one of these top left corners, moved into the picture. False if none is free."""
        rows, columns = self._canvas.shape[:2]
        width = cv2.getTextSize(text, _FONT, self._size, self._thickness)[0][0] + 2 * self._margin
        for x, y in corners:
            left, top = max(min(x, columns - width), 0), max(min(y, rows - self.height), 0)
            plate = left, top, width, self.height
            if not intersection(np.reshape(self.taken, (-1, 4)), np.array(plate)).any():
                self.taken.append(plate)
                cv2.rectangle(self._canvas, plate, paper, cv2.FILLED)
                start = left + self._margin, top + self.height - self._margin - 1
                cv2.putText(self._canvas, text, start, _FONT, self._size, ink, self._thickness, cv2.LINE_AA)
                return True
        return False
