"""Drives rendered from 3D geometry, so that their boxes, distances and times to collision are exact."""

from .drive import RenderedFrame, RenderedObject, render_crowd, render_drive
from .scenes import SCENES

__all__ = ["SCENES", "RenderedFrame", "RenderedObject", "render_crowd", "render_drive"]
