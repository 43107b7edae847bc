"""Tracks as a `foxglove_msgs/ImageAnnotations`, which Foxglove draws over the image of the same stamp."""

from collections.abc import Sequence
from typing import Any

from ..drawing.style import INK, PAPER, URGENT, Colour, caption, is_firm, threat_colour
from ..objects import Track
from .common import Make

_LINE_LOOP = 2
_FONT_SIZE = 12.0


def annotations_message(make: Make, stamp: Any, tracks: Sequence[Track], notice: str = "") -> Any:
    """`notice` goes in the corner."""

    def point(x: float, y: float) -> Any:
        return make("foxglove_msgs/msg/Point2", x=x, y=y)

    def colour(bgr: Colour) -> Any:
        return make("foxglove_msgs/msg/Color", b=bgr[0] / 255, g=bgr[1] / 255, r=bgr[2] / 255, a=1.0)

    def text(words: str, bottom_left: Any, ink: Colour, paper: Colour) -> Any:
        style = {"font_size": _FONT_SIZE, "text_color": colour(ink), "background_color": colour(paper)}
        return make(
            "foxglove_msgs/msg/TextAnnotation", timestamp=stamp, position=bottom_left, text=words, **style
        )

    outlines, texts = [], [text(notice, point(0, 2 * _FONT_SIZE), INK, URGENT)] if notice else []
    for track in tracks:
        left, top, width, height = track.box
        right, bottom = left + width, top + height
        outlines.append(
            make(
                "foxglove_msgs/msg/PointsAnnotation",
                timestamp=stamp,
                type=_LINE_LOOP,
                points=[point(left, top), point(right, top), point(right, bottom), point(left, bottom)],
                outline_color=colour(threat_colour(track)),
                thickness=2.0 if is_firm(track) else 1.0,
            )
        )
        texts.append(text(caption(track), point(left, max(top, _FONT_SIZE)), threat_colour(track), PAPER))
    return make("foxglove_msgs/msg/ImageAnnotations", timestamp=stamp, points=outlines, texts=texts)
