"""Houses and trees along both sides of the road, for as far as the camera drives."""

import math
from collections.abc import Iterator

import numpy as np

from ..geometry.boxes import Array
from .bodies import Body, block, card, outline
from .camera import Pose
from .paint import Colour, Sheet

_SIGHT, _FADE = 125.0, 20.0
_PLOT = 26.0
_TIGHT = 1 / 60  # inside a tighter bend, houses on neighbouring plots would run into each other
_WALLS = (150, 182, 208), (96, 116, 172), (190, 200, 204), (132, 168, 186), (168, 162, 156)


class Roadside:
    def __init__(self, rng: np.random.Generator, curvature: float) -> None:
        self._curvature = curvature
        self._houses = [_house(rng, colour) for colour in _WALLS]
        self._trees = [_tree(rng) for _ in range(3)]
        self._setbacks = rng.uniform(0, 1, 17)

    def ahead(self, travelled: float) -> Iterator[tuple[Body, Pose, float]]:
        """Each body in sight, in road coordinates, with its opacity: the furthest fade in."""
        for plot in range(int(travelled // _PLOT), math.ceil((travelled + _SIGHT) / _PLOT)):
            for side in (-1, 1):
                number = 2 * plot + (side > 0)
                setback = self._setbacks[number % len(self._setbacks)]
                z = _PLOT * (plot + 0.25 + 0.2 * side) - travelled
                tree = self._trees[number % len(self._trees)], Pose(side * (9.5 + setback), z + _PLOT / 2)
                house = self._houses[number % len(self._houses)], Pose(side * (19 + 4 * setback), z)
                vacant = plot % 2 and -side * self._curvature > _TIGHT
                for body, pose in [tree] if vacant else [house, tree]:
                    if pose.z < _SIGHT:
                        yield body, pose, min((_SIGHT - pose.z) / _FADE, 1)


def _house(rng: np.random.Generator, colour: Colour) -> Body:
    width, length, floors = rng.uniform(8, 10), rng.uniform(10, 13), int(rng.integers(2, 4))
    end, side = _facade(rng, width, floors, colour, 1.0), _facade(rng, length, floors, colour, 0.8)
    base, eaves = (outline(width / 2, -length / 2, length / 2, y) for y in (0, 2.9 * floors))
    return Body(block(base, eaves, [end, side, end, side]))


def _facade(rng: np.random.Generator, width: float, floors: int, colour: Colour, light: float) -> Array:
    sheet = Sheet(24 * width, 70 * floors, colour)
    bays = int(width / 2.2)
    for floor in range(floors):
        for bay in range(bays):
            left, top, across, down = (bay + 0.27) / bays, (floor + 0.3) / floors, 0.46 / bays, 0.46 / floors
            sheet.patch(left - 0.008, top - 0.012, left + across + 0.008, top + down + 0.018, (222, 226, 228))
            sheet.patch(
                left, top, left + across, top + down, np.multiply((96, 76, 60), rng.uniform(0.6, 1.6))
            )
            sheet.patch(left + across / 2, top, left + across / 2, top + down, (222, 226, 228))
    sheet.patch(0, 0, 1, 0.04, (70, 74, 92))
    sheet.patch(0, 0.95, 1, 1, np.multiply(colour, 0.6))
    return sheet.weathered(rng, light, dirt=0.035)


def _tree(rng: np.random.Generator) -> Body:
    leaf = np.array([48, rng.uniform(104, 126), rng.uniform(58, 88)])
    sheet = Sheet(150, 230, leaf, alpha=0)
    sheet.patch(0.47, 0.5, 0.53, 1, (46, 60, 76))
    for angle, reach, size, light in rng.uniform(0, 1, (420, 4)):
        x, y = np.sqrt(reach) * np.cos(2 * np.pi * angle), np.sqrt(reach) * np.sin(2 * np.pi * angle)
        sheet.disc(
            0.5 + 0.43 * x, 0.37 + 0.32 * y, 0.012 + 0.025 * size, leaf * (0.6 + 0.6 * light - 0.2 * y)
        )
    height = rng.uniform(5.2, 6.6)
    return Body([card(0.65 * height, height, sheet.weathered(rng, dirt=0.12))])
