"""A road that repeats along its length, under the sky."""

import cv2
import numpy as np

from ..geometry.boxes import Array
from .bend import to_road
from .camera import MOUNT_HEIGHT, Pinhole
from .paint import Sheet, mottle
from .sky import Backdrop, Panorama

LANE = 3.5
_WIDTH, _PERIOD, _TEXEL = 28.0, 24.0, 0.04
_LEVELS = 9  # each halves the rows, down to a handful
_SMEARS = 6  # each doubles the blur across the road


class Road:
    def __init__(self, camera: Pinhole, rng: np.random.Generator, curvature: float) -> None:
        width, height = camera.size
        self._shape, self._horizon, self._curvature = (height, width, 4), int(camera.centre[1]), curvature
        self._sky = Panorama(camera, rng) if curvature else Backdrop(camera, rng)

        # One image row is one depth, so its filter is known in advance: each row reads from the copy
        # of the surface, in a stack of ever shorter ones, whose texels are as long as the row is deep.
        below_horizon = np.arange(height - self._horizon) + 0.5
        depths = camera.focal[1] * MOUNT_HEIGHT / below_horizon
        footprint = depths / below_horizon / _TEXEL
        level = np.clip(np.round(np.log2(footprint)), 0, _LEVELS - 1).astype(int)
        surface, copies = _surface(rng), []
        for number in range(_LEVELS):
            size = surface.shape[1], len(surface) >> number
            copy = cv2.resize(surface, size, interpolation=cv2.INTER_AREA)
            depth = depths[level == number].mean() if number in level else 1.0
            copy = cv2.GaussianBlur(copy, (0, 1), 0.5 * depth / camera.focal[0] / _TEXEL)
            copies.append(np.concatenate([copy[-1:], copy, copy[:1]]))
        self._stack = np.concatenate(copies)
        lengths = np.array([len(copy) for copy in copies])
        self._first_row = (np.cumsum(lengths) - lengths + 0.5)[level, None].astype(np.float32)
        self._rows = (lengths - 2)[level, None].astype(np.float32)

        across = np.outer(depths, np.arange(width) + 0.5 - camera.centre[0]) / camera.focal[0]
        self._along = depths[:, None]
        if curvature:  # An arc looks the same from every point of it, so this too is known in advance.
            across, along = to_road(across, self._along, curvature)
            self._along = along.astype(np.float32)
        columns = np.clip((across + _WIDTH / 2) / _TEXEL - 0.5, 0, surface.shape[1] - 1)
        if curvature:
            self._stack, columns = _smeared(self._stack, columns)
        self._columns = columns.astype(np.float32)

    def draw(self, travelled: float) -> Array:
        """A new BGRA picture, after the vehicle has driven this many metres."""
        periods = (self._along + travelled) / _PERIOD
        rows = self._first_row + (periods - np.floor(periods)) * self._rows
        row_map = np.empty_like(self._columns)
        row_map[:] = rows
        image = np.empty(self._shape, np.uint8)
        image[: self._horizon] = self._sky.draw(self._curvature * travelled)
        cv2.remap(self._stack, self._columns, row_map, cv2.INTER_LINEAR, image[self._horizon :])
        return image


def _smeared(stack: Array, columns: Array) -> tuple[Array, Array]:
    """A bend runs across the image's rows, where its lines would break up into dots.

    So blurred copies are set side by side, and each pixel reads from the one that suits its footprint.
    """
    footprint = np.hypot(*np.gradient(columns))
    level = np.clip(np.round(np.log2(np.maximum(footprint, 1))), 0, _SMEARS - 1)
    copies = [cv2.blur(stack, (2**number | 1, 1)) for number in range(_SMEARS)]
    return np.concatenate(copies, axis=1), columns + level * stack.shape[1]


def _surface(rng: np.random.Generator) -> Array:
    """From above: the camera's lane, one to its right, and an oncoming one to its left."""
    sheet = Sheet(_WIDTH / _TEXEL, _PERIOD / _TEXEL, (62, 118, 88))

    def band(x: float, width: float, colour: tuple[int, int, int], start: float = 0, end: float = 1) -> None:
        sheet.patch(0.5 + (x - width / 2) / _WIDTH, start, 0.5 + (x + width / 2) / _WIDTH, end, colour)

    band(0, 3 * LANE + 5.4, (146, 152, 158))
    for joint in np.arange(0, 1, 1 / 16):
        band(0, 3 * LANE + 5.4, (112, 116, 120), joint, joint + 0.001)
    band(0, 3 * LANE + 1.4, (178, 180, 182))
    band(0, 3 * LANE + 1.0, (98, 95, 94))
    for side in (-1, 1):
        band(side * 1.5 * LANE, 0.1, (222, 224, 224))
        for dash in (0.1, 0.6):
            band(side * LANE / 2, 0.1, (222, 224, 224), dash, dash + 0.18)
    shade = 1 + 0.06 * mottle(rng, *sheet.size, (2, 7, 40))
    return np.clip(sheet.pixels * shade[..., None], 0, 255).astype(np.uint8)
