"""Looks for targets in windows of one frame."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..appearance.look import Candidates, Sighting
from ..appearance.window import View, Window
from ..geometry.boxes import Array, placed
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
    looks = {target: target.look for target in windows if target.look}

    def propose(target: Target, view: View) -> Candidates:
        return looks[target].propose(view)

    def choose(target: Target, candidates: Candidates, distances: Array) -> Find:
        return Find(windows[target], looks[target].choose(candidates, distances))

    def find(target: Target, view: View) -> Find:
        candidates = propose(target, view)
        return choose(target, candidates, looks[target].model.distances(candidates.features))

    if crew.score_together is None:
        return crew.look(frame.picture, windows, find)
    proposed = crew.look(frame.picture, windows, propose)
    if not proposed:
        return {}
    scored = crew.score_together([looks[t].model for t in proposed], [c.features for c in proposed.values()])
    distances = dict(zip(proposed, scored, strict=True))
    return crew.each(proposed, lambda target, candidates: choose(target, candidates, distances[target]))
