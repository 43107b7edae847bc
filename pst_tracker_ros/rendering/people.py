"""A seeded person, painted from the side at any point of a stride."""

import colorsys
import math

import cv2
import numpy as np

from .bodies import Body, block, cutout, outline, shadow_under
from .paint import Colour, Sheet

DEPTH, WIDTH, HEIGHT = 0.3, 0.5, 1.75
_STRIDE = 1.3  # metres walked in two steps
_SPAN = 0.9  # of the picture, with room for the limbs to swing
_TEXELS_PER_METRE = 200
_SKINS = (140, 172, 222), (98, 134, 188), (66, 92, 136)
_HAIR, _SHOE, _PALE = (30, 38, 54), (36, 34, 36), (228, 230, 232)

Point = tuple[float, float]
"""Metres forward of the hips, and up from the ground."""


class Figure:
    def __init__(self, number: int, seed: int) -> None:
        self._seed = [seed, number]
        rng = np.random.default_rng(self._seed)
        self._coat = 215 * np.array(colorsys.hsv_to_rgb((0.03 + 0.17 * seed) % 1, 0.85, 1)[::-1])
        self._trousers = np.array([104, 66, 44]) * rng.uniform(0.8, 1.2)
        self._skin = np.array(_SKINS[rng.integers(len(_SKINS))])
        base, top = (outline(WIDTH / 2, -DEPTH / 2, DEPTH / 2, y) for y in (0, HEIGHT))
        walls = block(base, top, [np.zeros((1, 1, 4), np.uint8)] * 4)
        self.solid = Body(walls, label="person", shadow=shadow_under(WIDTH, 2 * DEPTH, alpha=110))
        """The room that it takes up, which is never drawn."""

    def picture(self, walked: float, *, leftwards: bool) -> Body:
        phase = math.tau * walked / _STRIDE
        sheet = Sheet(_SPAN * _TEXELS_PER_METRE, HEIGHT * _TEXELS_PER_METRE, self._coat, alpha=0)
        self._arm(sheet, phase + math.pi, 0.6)
        self._leg(sheet, phase + math.pi, 0.7)
        self._leg(sheet, phase, 1.0)
        self._trunk(sheet)
        self._arm(sheet, phase, 0.8)
        # The same blotches on every frame, or the cloth would flicker.
        texture = sheet.weathered(np.random.default_rng(self._seed), dirt=0.09)
        return cutout(_SPAN, HEIGHT, cv2.flip(texture, 1) if leftwards else texture)

    def _leg(self, sheet: Sheet, phase: float, light: float) -> None:
        reach, swinging = 0.21 * math.cos(phase), max(-math.sin(phase), 0)
        x, lift = reach - 0.04 - 0.1 * swinging, 0.09 * swinging
        knee = 0.6 * reach + 0.01 + 0.1 * swinging, 0.5 + lift / 3
        _limb(sheet, (0, 0.9), knee, 0.08, self._trousers * light)
        _limb(sheet, knee, (x, 0.13 + lift), 0.056, self._trousers * light)
        _limb(sheet, (x - 0.01, 0.045 + lift), (x + 0.13, 0.04 + lift / 3), 0.04, _SHOE)
        _limb(sheet, (x - 0.035, 0.01 + lift), (x + 0.15, 0.01 + lift / 3), 0.01, _PALE)

    def _arm(self, sheet: Sheet, phase: float, light: float) -> None:
        swing = -math.cos(phase)
        elbow, wrist = (0.1 * swing - 0.03, 1.13), (0.19 * swing + 0.04, 0.92 + 0.03 * swing)
        _limb(sheet, wrist, (wrist[0] + 0.02 + 0.02 * swing, wrist[1] - 0.07), 0.033, self._skin * light)
        _limb(sheet, (0, 1.39), elbow, 0.053, self._coat * light)
        _limb(sheet, elbow, wrist, 0.043, self._coat * light)

    def _trunk(self, sheet: Sheet) -> None:
        _limb(sheet, (-0.13, 1.33), (-0.14, 1.12), 0.085, (70, 84, 62))  # a rucksack
        _limb(sheet, (-0.21, 1.22), (-0.1, 1.22), 0.008, _PALE)
        _limb(sheet, (0.01, 1.58), (0, 1.46), 0.046, self._skin * 0.85)
        _limb(sheet, (0.005, 1.36), (0, 0.98), 0.125, self._coat)
        for height in (1.0, 1.24):
            _limb(sheet, (-0.08, height), (0.11, height), 0.014, _PALE)
        _limb(sheet, (0.01, 1.655), (0.02, 1.655), 0.095, _HAIR)
        _limb(sheet, (0.05, 1.635), (0.055, 1.585), 0.064, self._skin)
        _limb(sheet, (0.11, 1.625), (0.125, 1.6), 0.011, self._skin)
        _limb(sheet, (0.08, 1.645), (0.095, 1.645), 0.007, _HAIR)


def _limb(sheet: Sheet, start: Point, end: Point, radius: float, colour: Colour) -> None:
    first, last = ((0.5 + x / _SPAN, 1 - y / HEIGHT) for x, y in (start, end))
    sheet.stroke(first, last, radius / HEIGHT, colour)
