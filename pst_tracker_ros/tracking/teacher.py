"""Rations learning: a few models a frame, the nearest threat first."""

from collections.abc import Sequence

import numpy as np

from ..appearance.look import Look
from ..appearance.recipe import Recipe
from ..appearance.window import View, Window, target_cells
from ..config import Config
from ..geometry.boxes import centre, overlap
from .crew import Crew
from .history import Frame, History
from .target import WHOLE, Target

NEIGHBOURS = 4
RELEARN_AFTER = 0.4  # seconds
RELEARN_OVERLAP = 0.9  # between the model's box and the corrected one
STALE_AFTER = 1.0
SAME_BOX_OVERLAP = 0.8
TAKEOVER = 2  # times the threat of the target whose model it takes


class Teacher:
    def __init__(self, recipe: Recipe, crew: Crew) -> None:
        self._recipe, self._crew = recipe, crew
        self._given = 0

    def next_frame(self) -> None:
        self._given = 0

    def note_detection(self, target: Target, frame: Frame) -> None:
        """Queue a lesson, if the model is missing or has something to learn."""
        age = frame.stamp - target.taught_at
        outdated = age >= STALE_AFTER or (
            age >= RELEARN_AFTER and overlap(target.anchor, WHOLE) < RELEARN_OVERLAP
        )
        is_new_picture = frame.since == frame.stamp
        if target.look is None or (self._recipe.relearn and outdated and is_new_picture and not frame.fault):
            target.lesson = frame.stamp

    def teach(self, targets: Sequence[Target], history: History, source: Frame, config: Config) -> None:
        """Give the lessons that this frame has room for. `source` serves those whose own frame is gone."""
        size = source.picture.size
        self._trim(targets, config.max_models, size)
        live = [target for target in targets if target.state == "tracking"]
        for target in live:
            if (
                target.look
                and target.lesson is None
                and source.since == source.stamp
                and source.stamp - target.taught_at >= self._recipe.self_teaching
            ):
                target.lesson = source.stamp
        waiting = [target for target in live if target.lesson is not None]
        waiting.sort(
            key=lambda t: (t.look is not None, -t.threat(size) * (1 + min(source.stamp - t.taught_at, 9)))
        )
        jobs: dict[Target, tuple[Frame, Window]] = {}
        for target in waiting:
            # A model that only needs refreshing waits for a frame with no other lesson.
            if self._given >= (1 if target.look else config.lessons_per_frame):
                break
            frame = _frame_for(target, history, source)
            if frame.fault or not (
                target.look or _make_room(target, targets, set(jobs), config.max_models, size)
            ):
                continue
            box = target.footprint(frame.stamp).box
            span = target.look.view.span if target.look else target_cells(box)
            jobs[target] = (frame, Window(box, span, self._recipe.cells))
            self._given += 1
        neighbours = {target: _neighbours(target, targets) for target in jobs}

        def learn(target: Target, job: tuple[Frame, Window]) -> None:
            frame, view = job[0], self._crew.view(job[0].picture, job[1])
            if target.look is None:
                rng = np.random.default_rng([config.seed, target.id])
                target.look = Look(self._recipe, view, neighbours[target], rng)
            elif target.detected_at > target.taught_at:
                # After a large correction, the older views hold the wrong box.
                agreed = overlap(target.anchor, WHOLE) > SAME_BOX_OVERLAP
                target.look.teach(view, neighbours[target], keep_views=bool(agreed))
            else:
                target.look.learn(neighbours[target])
            target.anchor, target.lesson = WHOLE, None
            target.taught_at = target.adapted_at = frame.stamp

        self._crew.each(jobs, learn)

    def _trim(self, targets: Sequence[Target], most: int, size: tuple[int, int]) -> None:
        """The cap can be lowered while running."""
        modelled = [target for target in targets if target.look]
        if len(modelled) > most:
            for target in sorted(modelled, key=lambda target: -_claim(target, size))[most:]:
                _forget(target)


def _frame_for(target: Target, history: History, source: Frame) -> Frame:
    assert target.lesson is not None
    own = history.nearest(target.lesson)
    return own if isinstance(own, Frame) and own.stamp == target.lesson and not own.fault else source


def _claim(target: Target, size: tuple[int, int]) -> float:
    return 0.0 if target.state == "lost" else target.threat(size)


def _make_room(
    target: Target, targets: Sequence[Target], promised: set[Target], most: int, size: tuple[int, int]
) -> bool:
    modelled = [other for other in targets if other.look and other not in promised]
    if len(modelled) + len(promised) < most:
        return True
    least = min(modelled, key=lambda other: _claim(other, size), default=None)
    if least is None or TAKEOVER * _claim(least, size) > target.threat(size):
        return False
    _forget(least)
    return True


def _forget(target: Target) -> None:
    target.look, target.lesson = None, target.held_at


def _neighbours(target: Target, targets: Sequence[Target]) -> list[View]:
    """The nearest other targets are what this one is most likely to be mistaken for."""
    here = centre(target.box)
    others = [other for other in targets if other is not target and other.state != "lost"]
    others.sort(key=lambda other: float(np.abs(centre(other.box) - here).sum()))
    return [other.look.view for other in others[:NEIGHBOURS] if other.look]
