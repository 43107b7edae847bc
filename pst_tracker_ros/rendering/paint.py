"""Procedural textures: BGRA pictures that are painted in fractions of their width and height."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..geometry.boxes import Array

Colour = Sequence[float] | Array


def mottle(rng: np.random.Generator, width: int, height: int, grains: Sequence[int]) -> Array:
    """Smooth noise of about unit spread, with blotches of each of these sizes in texels."""
    total = np.zeros((height, width), np.float32)
    for grain in grains:
        coarse = rng.standard_normal((height // grain + 2, width // grain + 2), np.float32)
        total += cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return total / len(grains) ** 0.5


class Sheet:
    def __init__(self, width: float, height: float, colour: Colour, *, alpha: int = 255) -> None:
        self.size = max(round(width), 2), max(round(height), 2)
        self.pixels = np.zeros((*self.size[::-1], 4), np.uint8)
        self.patch(0, 0, 1, 1, colour, alpha=alpha)

    def patch(
        self, left: float, top: float, right: float, bottom: float, colour: Colour, alpha: int = 255
    ) -> None:
        cv2.rectangle(self.pixels, self._at(left, top), self._at(right, bottom), _ink(colour, alpha), -1)

    def pair(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        """A patch and its mirror image."""
        self.patch(left, top, right, bottom, colour)
        self.patch(1 - right, top, 1 - left, bottom, colour)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        """The radius is a fraction of the height."""
        cv2.circle(self.pixels, self._at(x, y), round(radius * self.size[1]), _ink(colour, 255), -1)

    def stroke(self, start: Sequence[float], end: Sequence[float], radius: float, colour: Colour) -> None:
        """A line with round ends. The radius is a fraction of the height."""
        thickness = max(round(2 * radius * self.size[1]), 1)
        cv2.line(self.pixels, self._at(*start), self._at(*end), _ink(colour, 255), thickness)

    def write(self, text: str, x: float, y: float, width: float, colour: Colour) -> None:
        """Text of this width, centred on x and y."""
        font = cv2.FONT_HERSHEY_DUPLEX
        (natural_width, natural_height), _ = cv2.getTextSize(text, font, 1, 1)
        scale = width * self.size[0] / natural_width
        origin = self._at(x - width / 2, y + scale * natural_height / 2 / self.size[1])
        mask = np.zeros(self.pixels.shape[:2], np.uint8)
        cv2.putText(mask, text, origin, font, scale, (255,), max(round(2 * scale), 1))
        self.pixels[mask > 100] = _ink(colour, 255)

    def weathered(self, rng: np.random.Generator, light: float = 1.0, dirt: float = 0.05) -> Array:
        """The finished texture: lit from above, and blotched so that no area is flat."""
        width, height = self.size
        shade = mottle(rng, width, height, (4, 11, 30)) * dirt
        shade += np.linspace(1.12, 0.84, height, dtype=np.float32)[:, None]
        shade *= light
        gains = cv2.merge([shade, shade, shade, np.ones_like(shade)])
        return cv2.multiply(self.pixels, gains, dtype=cv2.CV_8U)

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self.size[0]), round(y * self.size[1])


def _ink(colour: Colour, alpha: int) -> tuple[int, ...]:
    return (*(min(int(channel), 255) for channel in colour), alpha)
