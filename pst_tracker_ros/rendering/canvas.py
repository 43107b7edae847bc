"""Draws bodies from far to near, and keeps count of what hides what."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.boxes import Array
from .bodies import Body, Face
from .camera import Edges, Pinhole, Polygon, Pose, enclose

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Silhouette:
    edges: Edges
    outlines: list[Polygon]
    """Of the faces in view."""
    window: Window
    covered: Array
    """The pixels of the window that it covered before anything was drawn over it."""


class Canvas:
    def __init__(self, camera: Pinhole, background: Array) -> None:
        """The background is BGRA, and is drawn on."""
        self.camera = camera
        self.image = background
        self._owners = np.zeros(background.shape[:2], np.uint16)
        self._anything_owned = False

    def draw(self, body: Body, pose: Pose, owner: int = 0, opacity: float = 1.0) -> Silhouette | None:
        """None if the body is out of view, and for scenery, whose owner is 0."""
        projection = self.camera.projection(pose)
        homographies = projection @ body.from_unit_squares
        facing = np.flatnonzero(np.linalg.det(homographies) > 0).tolist()
        polygons = (body.corners @ projection.T).tolist()
        outlines = polygons if body.outlines is None else (body.outlines @ projection.T).tolist()
        seen = {index: edges for index in facing if (edges := self.camera.bounds(outlines[index]))}
        if not seen:
            return None
        whole = enclose(seen.values())
        window = self._window(*whole)

        parts: dict[int, Array] = {}
        for index, edges in seen.items():
            place = self._window(*edges)
            patch = _warp(body.faces[index], homographies[index], polygons[index], place)
            if len(seen) == 1:
                parts[0] = patch
                break
            part = body.part_of_face[index]
            if part not in parts:
                parts[part] = np.zeros(self.image[window].shape, np.uint8)
            # Faces of a convex part never overlap, so adding them leaves no seam along a shared edge.
            target = parts[part][_within(place, window)]
            cv2.add(target, patch, target)
        layer, *nearer = parts.values()
        for patch in nearer:
            _over(layer, patch)
        if opacity < 1:
            layer = cv2.convertScaleAbs(layer, alpha=opacity)
        alpha = _over(self.image[window], layer)

        if not (owner or self._anything_owned):
            return None
        covered, self._anything_owned = alpha > 127, True
        np.copyto(self._owners[window], owner, where=covered, casting="unsafe")
        return Silhouette(whole, [outlines[index] for index in seen], window, covered) if owner else None

    def unhidden(self, silhouette: Silhouette, owner: int) -> Array:
        """The pixels of its window that it still covers."""
        return self._owners[silhouette.window] == owner

    def _window(self, left: float, top: float, right: float, bottom: float) -> Window:
        """Whole pixels, with room for the soft edge."""
        width, height = self.camera.size
        rows = slice(max(int(top) - 2, 0), min(int(bottom) + 3, height))
        return rows, slice(max(int(left) - 2, 0), min(int(right) + 3, width))


def _within(inner: Window, outer: Window) -> Window:
    rows, columns = (slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer, strict=True))
    return rows, columns


def _warp(face: Face, homography: Array, polygon: Polygon, window: Window) -> Array:
    first, right, last, below = ((u / max(z, 1), v / max(z, 1)) for u, v, z in polygon)
    texture = face.texture(
        (math.dist(first, right) + math.dist(below, last)) / 2,
        (math.dist(first, below) + math.dist(right, last)) / 2,
    )
    height, width = texture.shape[:2]
    rows, columns = window
    # OpenCV puts a pixel's centre on the integer; here it is half a pixel further on.
    from_texels = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
    to_window = np.array([[1, 0, -columns.start - 0.5], [0, 1, -rows.start - 0.5], [0, 0, 1]])
    size = columns.stop - columns.start, rows.stop - rows.start
    return cv2.warpPerspective(texture, to_window @ homography @ from_texels, size)


def _over(target: Array, layer: Array) -> Array:
    """Lays premultiplied BGRA over the target, in place, and returns the layer's alpha."""
    alpha = cv2.extractChannel(layer, 3)
    clear = cv2.bitwise_not(alpha)
    cv2.add(cv2.multiply(target, cv2.merge([clear] * 4), scale=1 / 255), layer, target)
    return alpha
