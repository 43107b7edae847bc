"""Tracks drawn on a frame, for `debug_image`, annotated videos and reports."""

import colorsys
from collections.abc import Sequence

import cv2

from .geometry.boxes import Array
from .objects import Track

Colour = tuple[int, int, int]

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_LONGEST_TTC = 10.0  # seconds; a longer time to collision is not shown, nor one within its own error
_GOLDEN_RATIO = 0.618034


def draw_tracks(image: Array, tracks: Sequence[Track]) -> Array:
    """A BGR copy with each track's box, id, class, state and time to collision. A coasting box is thin."""
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()
    scale = max(1.0, min(canvas.shape[:2]) / 540)
    for track in sorted(tracks, key=lambda track: track.inverse_ttc):  # the most urgent on top
        left, top, width, height = track.box
        corner, far_corner = (round(left), round(top)), (round(left + width) - 1, round(top + height) - 1)
        colour = _colour(track.id)
        thickness = round(scale * (2 if track.state == "tracking" else 1))
        cv2.rectangle(canvas, corner, far_corner, colour, thickness)
        _write(canvas, caption(track), corner, colour, scale)
    return canvas


def caption(track: Track) -> str:
    words = [str(track.id), track.label[:24]]
    if track.state != "tracking":
        words.append(track.state)
    if track.inverse_ttc > max(1 / _LONGEST_TTC, track.inverse_ttc_std):
        words.append(f"TTC {1 / track.inverse_ttc:.1f} s")
    return " ".join(filter(None, words))


def _colour(identity: int) -> Colour:
    """Neighbouring ids get distant hues, and none gets red, which would read as an alarm."""
    hue = 0.12 + 0.66 * (identity * _GOLDEN_RATIO % 1)
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.65, 1.0))
    return blue, green, red


def _write(canvas: Array, text: str, corner: tuple[int, int], paper: Colour, scale: float) -> None:
    """On a plate above the corner, moved as far as it takes to stay in the picture."""
    size, thickness, margin = 0.45 * scale, round(scale), round(3 * scale)
    (width, height), _ = cv2.getTextSize(text, _FONT, size, thickness)
    width, height = width + 2 * margin, height + 2 * margin
    left, bottom = max(0, min(corner[0], canvas.shape[1] - width)), max(corner[1], height)
    cv2.rectangle(canvas, (left, bottom - height), (left + width, bottom), paper, cv2.FILLED)
    cv2.putText(
        canvas, text, (left + margin, bottom - margin), _FONT, size, (0, 0, 0), thickness, cv2.LINE_AA
    )
