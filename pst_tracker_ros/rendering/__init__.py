"""Drives rendered from 3D geometry, so that their boxes, distances and times to collision are exact."""

from .crowd import render_crowd
from .drive import render_drive
from .scenes import SCENES, Scene
from .truth import RenderedFrame, RenderedObject

__all__ = ["SCENES", "RenderedFrame", "RenderedObject", "Scene", "render_crowd", "render_drive"]
