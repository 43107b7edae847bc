"""Looks for targets in windows of one frame."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..appearance.look import Sighting
from ..appearance.window import View, Window
from ..boxes import Array, placed
from .crew import Crew
from .history import Frame
from .target import Target


@dataclass(frozen=True)
class Find:
    window: Window
    sighting: Sighting

    @property
    def box(self) -> Array:
        """The model's own box, which a detector's corrections have not moved."""
        return self.window.box_at(self.sighting.view.pose)


def window_at(target: Target, box: Array, cells: int) -> Window:
    assert target.look
    return Window(placed(target.anchor, box), target.look.view.span, cells)


def search(crew: Crew, windows: Mapping[Target, Window], frame: Frame) -> dict[Target, Find]:
    def find(target: Target, view: View) -> Find:
        assert target.look
        return Find(windows[target], target.look.search(view))

    return crew.look(frame.picture, windows, find)
