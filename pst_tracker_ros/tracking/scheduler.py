"""Rations model updates: a few a frame, the nearest threat first."""

import numpy as np

from ..appearance.recipe import Recipe
from ..appearance.target import AppearanceModel, Match
from ..appearance.window import View, Window, target_cells
from ..config import Config
from ..geometry.boxes import Array, overlap, visible_share
from .executor import Executor
from .frame import Frame
from .tracks import CUT, boxes_of, is_reported, patches_of, threats

NEIGHBOURS = 4
SETTLED_OVERLAP = 0.9  # of patch and box, from which a detection has little new to teach
SETTLED_PATIENCE = 2.5  # how many times less often such a model is updated
SAME_BOX_OVERLAP = 0.8
TAKEOVER = 2  # times the threat of the track whose model it takes

ADAPT = 0.62  # the presence of a match that the correlation filter learns from
ADAPT_EVERY = 0.12  # seconds, and twice that while the target is unchanged
UNCHANGED = 0.9  # strength


class UpdateScheduler:
    def __init__(self, recipe: Recipe, executor: Executor, models: dict[int, AppearanceModel]) -> None:
        self._recipe, self._executor, self._models = recipe, executor, models
        self._updates = 0

    def next_frame(self) -> None:
        self._updates = 0

    def discredit(self, ids: Array, stamp: float) -> None:
        """A detection has shown that these models had lost their targets, so they are learned anew."""
        for key in ids.tolist():
            if key in self._models and stamp - self._models[key].learned_at >= self._recipe.relearn_seconds:
                del self._models[key]

    def adapt(self, tracks: Array, matches: dict[int, Match], stamp: float, seconds: float) -> None:
        """The cheap update of each model whose match confirmed its track."""
        ages = dict(zip(tracks["id"].tolist(), (stamp - tracks["born_at"]).tolist(), strict=True))
        due = {}
        for key, match in matches.items():
            model = self._models[key]
            model.baseline.update(match.cues, seconds)
            # A new filter has seen one view, so it learns from more of the first frames.
            every = min(ADAPT_EVERY * (2 if match.cues.strength > UNCHANGED else 1), ages[key] / 3)
            if match.presence > ADAPT and stamp - model.adapted_at >= every:
                due[key], model.adapted_at = match.view, stamp
        self._executor.each(due, lambda key, view: self._models[key].adapt(view))

    def learn(self, tracks: Array, frame: Frame, config: Config, among: Array | bool = True) -> list[int]:
        """Makes the updates that this frame has room for. Returns the rows whose models learned their box."""
        ids, models = tracks["id"].tolist(), self._models
        waiting = self._waiting(
            tracks,
            tracks["seen"]
            & is_reported(tracks)
            & among
            & (visible_share(boxes_of(tracks), frame.picture.size) >= CUT),
            frame.stamp,
        )
        if frame.blank or not (waiting or len(models) > config.max_models):
            return []
        threat = dict(zip(ids, threats(tracks, frame.picture.size).tolist(), strict=True))
        for key in sorted(models, key=lambda key: -threat.get(key, 0))[config.max_models :]:
            del models[key]  # the cap can be lowered while running
        boxes = boxes_of(tracks)
        windows: dict[int, Window] = {}
        row_of = dict(zip(ids, range(len(ids)), strict=True))
        for key in sorted(
            waiting, key=lambda key: (key in models, -threat[key] * (1 + min(waiting[key], 9)))
        ):
            # A model that only needs refreshing waits for a frame with no other update.
            if self._updates >= (1 if key in models else config.lessons_per_frame):
                break
            if key in models or self._make_room(key, threat, set(windows), config.max_models):
                span = models[key].view.span if key in models else target_cells(boxes[row_of[key]])
                windows[key] = Window(boxes[row_of[key]], span, self._recipe.cells)
                self._updates += 1
        neighbours = {key: self._neighbours(tracks, row_of[key]) for key in windows}
        agreement = overlap(boxes, patches_of(tracks))

        def learn_box(key: int, view: View) -> AppearanceModel:
            if key not in models:
                rng = np.random.default_rng([config.seed, key])
                return AppearanceModel(self._recipe, view, neighbours[key], rng, frame.stamp)
            # After a large correction, the older views hold the wrong box.
            models[key].learn_detected(
                view, neighbours[key], keep_views=agreement[row_of[key]] > SAME_BOX_OVERLAP
            )
            return models[key]

        undetected = {
            key: windows.pop(key)
            for key in list(windows)
            if key in models and tracks["detected_at"][row_of[key]] <= models[key].learned_at
        }
        self._executor.each(undetected, lambda key, _: models[key].learn(neighbours[key]))
        learned = self._executor.look(frame.picture, windows, learn_box)
        models |= learned
        for key in (*undetected, *learned):
            models[key].learned_at = models[key].adapted_at = frame.stamp
        return [row_of[key] for key in learned]

    def _waiting(self, tracks: Array, eligible: Array, stamp: float) -> dict[int, float]:
        """The tracks that have something to learn, and how many seconds old their models are."""
        waiting, recipe = {}, self._recipe
        for row in np.flatnonzero(eligible).tolist():
            key = int(tracks["id"][row])
            learned_at = self._models[key].learned_at if key in self._models else -np.inf
            age = stamp - learned_at
            if age >= recipe.self_update_seconds:  # as that of a missing model always is
                waiting[key] = age
            elif tracks["detected_at"][row] > learned_at and age >= recipe.relearn_seconds:
                settled = (
                    overlap(boxes_of(tracks[row, None]), patches_of(tracks[row, None])) >= SETTLED_OVERLAP
                )
                if not settled or age >= SETTLED_PATIENCE * recipe.relearn_seconds:
                    waiting[key] = age
        return waiting

    def _make_room(self, key: int, threat: dict[int, float], promised: set[int], most: int) -> bool:
        others = [other for other in self._models if other not in promised]
        if len(others) + len(promised) < most:
            return True
        least = min(others, key=lambda other: threat.get(other, 0), default=None)
        if least is None or TAKEOVER * threat.get(least, 0) > threat[key]:
            return False
        del self._models[least]
        return True

    def _neighbours(self, tracks: Array, row: int) -> list[View]:
        """The nearest other targets are what this one is most likely to be mistaken for."""
        others = np.flatnonzero(is_reported(tracks) & (np.arange(len(tracks)) != row))
        distances = np.abs(tracks["mean"][others, :2] - tracks["mean"][row, :2]).sum(1)
        nearest = tracks["id"][others[distances.argsort(kind="stable")[:NEIGHBOURS]]].tolist()
        return [self._models[key].view for key in nearest if key in self._models]
