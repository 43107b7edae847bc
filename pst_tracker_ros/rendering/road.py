"""The sky, and a straight road that repeats along its length."""

import cv2
import numpy as np

from ..geometry.boxes import Array
from .camera import MOUNT_HEIGHT, Camera
from .paint import Sheet, mottle

LANE = 3.5
HAZE = (226, 214, 200)
_WIDTH, _PERIOD, _TEXEL = 28.0, 24.0, 0.04
_LEVELS = 9  # each halves the rows, down to a handful


class Road:
    def __init__(self, camera: Camera, rng: np.random.Generator) -> None:
        width, height = camera.size
        self._horizon = int(camera.centre[1])
        self._backdrop = np.empty((height, width, 4), np.uint8)
        self._backdrop[: self._horizon] = _sky(rng, width, self._horizon)

        # One image row is one depth, so its filter is known in advance: each row reads from the copy
        # of the surface, in a stack of ever shorter ones, whose texels are as long as the row is deep.
        below_horizon = np.arange(height - self._horizon) + 0.5
        self._depth = camera.focal[1] * MOUNT_HEIGHT / below_horizon
        footprint = self._depth / below_horizon / _TEXEL
        level = np.clip(np.round(np.log2(footprint)), 0, _LEVELS - 1).astype(int)
        surface, copies = _surface(rng), []
        for number in range(_LEVELS):
            size = surface.shape[1], len(surface) >> number
            copy = cv2.resize(surface, size, interpolation=cv2.INTER_AREA)
            depth = self._depth[level == number].mean() if number in level else 1.0
            copy = cv2.GaussianBlur(copy, (0, 1), 0.5 * depth / camera.focal[0] / _TEXEL)
            copies.append(np.concatenate([copy[-1:], copy, copy[:1]]))
        self._stack = np.concatenate(copies)
        lengths = np.array([len(copy) for copy in copies])
        self._first_row, self._rows = (np.cumsum(lengths) - lengths + 0.5)[level], (lengths - 2)[level]

        across = np.outer(self._depth, np.arange(width) + 0.5 - camera.centre[0]) / camera.focal[0]
        self._columns = np.clip((across + _WIDTH / 2) / _TEXEL - 0.5, 0, surface.shape[1] - 1).astype(
            np.float32
        )

    def draw(self, travelled: float) -> Array:
        """A new BGRA picture, after the camera has driven this many metres."""
        rows = self._first_row + (self._depth + travelled) / _PERIOD % 1 * self._rows
        row_map = np.repeat(rows.astype(np.float32)[:, None], self._columns.shape[1], axis=1)
        image = self._backdrop.copy()
        cv2.remap(self._stack, self._columns, row_map, cv2.INTER_LINEAR, image[self._horizon :])
        return image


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


def _sky(rng: np.random.Generator, width: int, height: int) -> Array:
    """Clouds and hills, too far off to move. Painted at one size, so that they look alike at any."""
    columns, rows = 1024, max(round(1024 * height / width), 2)
    elevation = np.arange(rows, dtype=np.float32)[::-1, None]
    sky = HAZE + np.minimum(elevation / 150, 1)[..., None] * np.subtract((222, 168, 112), HAZE)
    clouds = cv2.resize(mottle(rng, columns // 3, rows, (7, 18, 36, 50)), (columns, rows))
    sky = sky + np.clip(0.8 * clouds - 0.2, 0, 0.85)[..., None] * (246 - sky)
    for peak, colour in ((30, (186, 168, 146)), (12, (122, 138, 108))):
        ridge = peak * (1 + 0.25 * mottle(rng, columns, 1, (24, 90, 160, 200)))
        hill = np.multiply(colour, 1 + 0.025 * mottle(rng, columns, rows, (3, 9))[..., None])
        sky += np.clip(ridge - elevation, 0, 1)[..., None] * (hill - sky)
    picture = cv2.resize(np.clip(sky, 0, 255).astype(np.uint8), (width, height))
    return cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
