"""Seeded vehicles: a body on wheels with a cabin on top, each with its own paint and trim."""

import colorsys
from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.boxes import Array
from .bodies import Body, block, card, outline, shadow_under
from .camera import MOUNT_HEIGHT, Pinhole, Pose
from .canvas import Canvas
from .paint import Sheet

TEXELS_PER_METRE = 110
RUBBER, TRIM, GLASS, CHROME = (24, 24, 26), (44, 42, 42), (78, 62, 50), (196, 196, 192)


@dataclass(frozen=True)
class Shape:
    """Metres. The cabin's base and roof are set in from the tail and from the nose."""

    label: str
    width: float
    length: float
    waist: float
    height: float
    base_inset: tuple[float, float]
    roof_inset: tuple[float, float]
    taper: float
    carries_goods: bool = False


SHAPES = {
    "saloon": Shape("car", 1.8, 4.5, 0.95, 1.44, (0.55, 1.15), (1.15, 1.9), 0.2),
    "hatchback": Shape("car", 1.76, 4.0, 0.98, 1.5, (0.0, 0.95), (0.25, 1.7), 0.18),
    "suv": Shape("car", 1.9, 4.6, 1.1, 1.72, (0.0, 1.1), (0.18, 1.7), 0.15),
    "van": Shape("van", 2.0, 5.2, 1.15, 2.25, (0.0, 0.7), (0.0, 1.4), 0.08, carries_goods=True),
    "truck": Shape("truck", 2.45, 7.5, 1.2, 3.2, (0.0, 0.0), (0.0, 0.3), 0.0, carries_goods=True),
}


def build_vehicle(kind: str, number: int, seed: int) -> Body:
    shape = SHAPES[kind]
    painter = _Painter(shape, number, seed)
    half, end = shape.width / 2, shape.length / 2
    flank, windows = painter.flank(), painter.side_windows()
    body = block(
        outline(half, -end, end, 0),
        outline(half, -end, end, shape.waist),
        [painter.end(tail=True), flank, painter.end(tail=False), cv2.flip(flank, 1)],
        painter.panel(),
    )
    cabin = block(
        outline(half, shape.base_inset[0] - end, end - shape.base_inset[1], shape.waist),
        outline(half - shape.taper, shape.roof_inset[0] - end, end - shape.roof_inset[1], shape.height),
        [painter.screen(tail=True), windows, painter.screen(tail=False), cv2.flip(windows, 1)],
        painter.panel(),
    )
    return Body(body, cabin, label=shape.label, shadow=shadow_under(shape.width, shape.length))


def portrait(vehicle: Body, height: int) -> Body:
    """A flat picture of a vehicle from behind, one metre high, which looks the same from anywhere."""
    pose = Pose(0, 30, y=MOUNT_HEIGHT - 1)
    points = vehicle.corners.reshape(-1, 4) @ Pinhole((1, 1), (1, 1), (0, 0)).projection(pose).T
    rays = points[:, :2] / points[:, 2:]
    low, extent = rays.min(0), np.ptp(rays, axis=0)
    aspect = float(extent[0] / extent[1])
    size = round(height * aspect), height
    focal = size / extent
    canvas = Canvas(Pinhole(size, tuple(focal), tuple(-low * focal)), np.zeros((*size[::-1], 4), np.uint8))
    canvas.draw(vehicle, pose)
    return Body([card(aspect, 1, cv2.cvtColor(canvas.image, cv2.COLOR_mRGBA2RGBA))], label=vehicle.label)


class _Painter:
    def __init__(self, shape: Shape, number: int, seed: int) -> None:
        self.shape = shape
        self.rng = rng = np.random.default_rng([seed, number])
        # Steps of the golden ratio keep any two nearby numbers far apart in hue.
        hue = (0.382 * (number - 1) + 0.17 * seed) % 1
        saturation = rng.uniform(0.05, 0.25) if shape.carries_goods else rng.uniform(0.55, 0.85)
        brightness = rng.uniform(200, 230) if shape.carries_goods else rng.uniform(130, 205)
        self.colour = brightness * np.array(colorsys.hsv_to_rgb(hue, saturation, 1)[::-1])
        self.livery = 170 * np.array(colorsys.hsv_to_rgb(hue, 0.9, 1)[::-1])
        self.firm = str(rng.choice(["CARGO", "BAKERY", "PARCELS", "FRUIT", "TIMBER", "MOVERS", "DAIRY"]))
        self.plate = "".join(rng.choice(list("ABEHKMRSTX"), 2)) + f" {rng.integers(100, 1000)}"

    def end(self, *, tail: bool) -> Array:
        sheet, rng = self._sheet(self.shape.width, self.shape.waist), self.rng
        sheet.patch(0, 0.8, 1, 1, RUBBER, alpha=0)
        sheet.pair(0.01, 0.75, 0.15, 1, RUBBER)
        sheet.patch(0, 0.54, 1, 0.8, self.colour * rng.uniform(0.4, 0.9))
        sheet.patch(0, 0.53, 1, 0.545, TRIM)
        sheet.patch(0.08, 0.72, 0.92, 0.83, TRIM)
        top, reach = rng.uniform(0.08, 0.2), rng.uniform(0.16, 0.3)
        bottom = top + rng.uniform(0.13, 0.22)
        sheet.pair(0.015, top - 0.02, reach + 0.01, bottom + 0.02, TRIM)
        sheet.pair(0.025, top, reach, bottom, (35, 30, 205) if tail else (238, 240, 235))
        sheet.pair(0.04, bottom - 0.06, 0.6 * reach, bottom - 0.01, (110, 190, 245))
        if tail:
            sheet.disc(0.5, 0.13, 0.045, CHROME)
            sheet.write(self.firm[:3], 0.8, bottom + 0.07, 0.11, CHROME)
            sheet.disc(rng.choice([0.24, 0.76]), 0.8, 0.035, CHROME)
        else:
            for bar in np.arange(top, 0.46, 0.07):
                sheet.patch(reach + 0.03, bar, 0.97 - reach, bar + 0.04, RUBBER)
        row = rng.choice([0.34, 0.63]) if tail else 0.63
        sheet.patch(0.345, row - 0.075, 0.655, row + 0.075, TRIM)
        sheet.patch(0.355, row - 0.06, 0.645, row + 0.06, (225, 232, 232))
        sheet.write(self.plate, 0.5, row, 0.26, RUBBER)
        return sheet.weathered(rng)

    def flank(self) -> Array:
        """Seen from the right, so that the tail is on the left."""
        sheet = self._sheet(self.shape.length, self.shape.waist)
        sheet.patch(0, 0.8, 1, 1, RUBBER, alpha=0)
        sheet.patch(0, 0.72, 1, 0.8, TRIM)
        sheet.patch(0, 0.2, 1, 0.23, self.colour * 1.25)
        stripe = self.rng.uniform(0.42, 0.58)
        sheet.patch(0.05, stripe, 0.95, stripe + 0.05, self.colour * 0.5)
        for door in (0.28, 0.5, 0.72):
            sheet.patch(door, 0, door + 0.002, 0.72, TRIM)
        for handle in (0.3, 0.52):
            sheet.patch(handle, 0.12, handle + 0.04, 0.16, CHROME)
        sheet.patch(0, 0.12, 0.045, 0.32, (35, 30, 205))
        sheet.patch(0.95, 0.14, 1, 0.32, (238, 240, 235))
        for axle in (0.18, 0.82):
            for radius, colour in ((0.34, RUBBER), (0.21, CHROME), (0.16, (110, 110, 110)), (0.06, TRIM)):
                sheet.disc(axle, 0.66, radius, colour)
        return sheet.weathered(self.rng, light=0.86)

    def screen(self, *, tail: bool) -> Array:
        sheet = self._sheet(self.shape.width, self.shape.height - self.shape.waist)
        if tail and self.shape.carries_goods:
            sheet.patch(0.497, 0.03, 0.503, 1, TRIM)
            for hinge in (0.12, 0.8):
                sheet.pair(0.02, hinge, 0.1, hinge + 0.03, TRIM)
            self._sign(sheet, 0.08, 0.92)
        else:
            sheet.patch(0.06, 0.13, 0.94, 0.88, TRIM)
            sheet.patch(0.075, 0.17, 0.925, 0.84, GLASS)
            sheet.patch(0.075, 0.17, 0.925, 0.36, np.multiply(GLASS, 1.6))
            for seat in (0.3, 0.7):
                sheet.disc(seat, 0.66, 0.16, np.multiply(GLASS, 0.5))
            sticker = self.rng.uniform(0.1, 0.8)
            sheet.patch(sticker, 0.66, sticker + 0.07, 0.8, self.rng.uniform(90, 240, 3))
        if tail:
            sheet.patch(0.41, 0.04, 0.59, 0.09, (35, 30, 190))
        return sheet.weathered(self.rng)

    def side_windows(self) -> Array:
        sheet = self._sheet(0.7 * self.shape.length, self.shape.height - self.shape.waist)
        if self.shape.carries_goods:
            sheet.patch(0.8, 0.3, 0.97, 0.85, GLASS)
            sheet.patch(0.03, 0.3, 0.74, 0.6, self.livery)
            sheet.patch(0.03, 0.66, 0.5, 0.72, self.livery)
        else:
            for left, right in ((0.07, 0.24), (0.27, 0.56), (0.6, 0.95)):
                sheet.patch(left, 0.14, right, 0.92, GLASS)
        return sheet.weathered(self.rng, light=0.86)

    def panel(self) -> Array:
        return self._sheet(0.6, 1.2).weathered(self.rng, light=1.18)

    def _sign(self, sheet: Sheet, left: float, right: float) -> None:
        sheet.patch(left, 0.26, right, 0.62, self.livery)
        sheet.write(self.firm, 0.5, 0.44, 0.8 * (right - left), (245, 245, 245))

    def _sheet(self, width: float, height: float) -> Sheet:
        return Sheet(width * TEXELS_PER_METRE, height * TEXELS_PER_METRE, self.colour)
