"""Tracks drawn on a frame, for `debug_image` and annotated videos."""

from .frame import draw_tracks
from .style import title

__all__ = ["draw_tracks", "title"]
