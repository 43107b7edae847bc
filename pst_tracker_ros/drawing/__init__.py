"""Tracks drawn on a frame, for `debug_image` and annotated videos."""

from .frame import draw_tracks, shrunk
from .style import as_shown, title

__all__ = ["as_shown", "draw_tracks", "shrunk", "title"]
