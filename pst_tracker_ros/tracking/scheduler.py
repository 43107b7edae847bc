"""Rations model updates from detected boxes: a few a frame, the nearest threat first."""

import math
from collections.abc import Mapping

import numpy as np

from ..appearance.gallery import Gallery
from ..appearance.recipe import Recipe
from ..appearance.target import AppearanceModel
from ..appearance.window import View, Window, target_cells
from ..config import Config
from ..geometry.boxes import Array, overlap, visible_share
from .adaptation import CLEAR
from .executor import Executor
from .frame import Frame
from .occlusion import crowded_share
from .tracks import CUT, boxes_of, is_reported, patches_of, threats

NEIGHBOURS = 4
SAME_BOX_OVERLAP = 0.8
TAKEOVER = 2  # times the threat of the track whose model it takes
LONGEST_WAIT = 9  # seconds, past which waiting adds nothing to a track's claim


class UpdateScheduler:
    def __init__(
        self, recipe: Recipe, executor: Executor, models: dict[int, AppearanceModel], gallery: Gallery
    ) -> None:
        self._recipe, self._executor, self._models, self._gallery = recipe, executor, models, gallery
        self._updates = 0

    def next_frame(self) -> None:
        self._updates = 0

    def discredit(self, ids: Array, stamp: float) -> None:
        """A detection has shown that these models had lost their targets, so they are learned anew."""
        for key in ids.tolist():
            if key in self._models and stamp - self._models[key].learned_at >= self._recipe.relearn_seconds:
                del self._models[key]

    def learn(self, tracks: Array, frame: Frame, config: Config, among: Array | bool = True) -> list[int]:
        """Makes the updates that this frame has room for. Returns the rows whose models learned their box."""
        if frame.blank:
            return []
        whole = visible_share(boxes_of(tracks), frame.picture.size) >= CUT
        waiting = self._waiting(tracks, tracks["seen"] & is_reported(tracks) & whole & among, frame.stamp)
        rows = []
        if waiting or len(self._models) > config.max_models:
            threat = dict(zip(tracks["id"].tolist(), threats(tracks, frame.picture.size), strict=True))
            rows = self._update(self._chosen(waiting, threat, config), tracks, frame, config.seed)
        self._gallery.learn(frame.stamp)
        return rows

    def _waiting(self, tracks: Array, eligible: Array, stamp: float) -> dict[int, float]:
        """The tracks that have something to learn, and how many seconds old their models are."""
        waiting, recipe = {}, self._recipe
        for key, detected_at in tracks[["id", "detected_at"]][eligible].tolist():
            learned_at = self._models[key].learned_at if key in self._models else -math.inf
            age = stamp - learned_at  # that of a missing model is past any limit
            if age >= (recipe.relearn_seconds if detected_at > learned_at else recipe.self_update_seconds):
                waiting[key] = age
        return waiting

    def _chosen(self, waiting: Mapping[int, float], threat: Mapping[int, float], config: Config) -> list[int]:
        """Those whose turn it is. Lesser threats give up their models to them."""
        models = self._models
        chosen: list[int] = []
        for key in sorted(models, key=lambda key: -threat.get(key, 0))[config.max_models :]:
            del models[key]  # the cap can be lowered while running
        claims = {key: threat[key] * (1 + min(age, LONGEST_WAIT)) for key, age in waiting.items()}
        for key in sorted(claims, key=lambda key: (key in models, -claims[key])):
            # A model that only needs refreshing waits for a frame with no other update.
            if self._updates >= (1 if key in models else config.lessons_per_frame):
                break
            if key in models or self._make_room(key, threat, chosen, config.max_models):
                chosen.append(key)
                self._updates += 1
        return chosen

    def _make_room(self, key: int, threat: Mapping[int, float], promised: list[int], most: int) -> bool:
        others = [other for other in self._models if other not in promised]
        if len(others) + len(promised) < most:
            return True
        least = min(others, key=lambda other: threat.get(other, 0), default=None)
        if least is None or TAKEOVER * threat.get(least, 0) > threat[key]:
            return False
        del self._models[least]
        return True

    def _update(self, keys: list[int], tracks: Array, frame: Frame, seed: int) -> list[int]:
        if not keys:
            return []
        models, recipe, boxes = self._models, self._recipe, boxes_of(tracks)
        rows = dict(zip(keys, tracks["id"].searchsorted(keys).tolist(), strict=True))
        neighbours = {key: self._neighbours(tracks, row) for key, row in rows.items()}
        # After a large correction, the older views hold the wrong box.
        agrees = overlap(boxes, patches_of(tracks)) > SAME_BOX_OVERLAP

        def learn_box(key: int, view: View) -> AppearanceModel:
            if key not in models:
                rng = np.random.default_rng([seed, key])
                return AppearanceModel(recipe, view, neighbours[key], rng, frame.stamp)
            models[key].learn_detected(view, neighbours[key], keep_views=agrees[rows[key]])
            return models[key]

        windows = {
            key: Window(
                boxes[row], models[key].view.span if key in models else target_cells(boxes[row]), recipe.cells
            )
            for key, row in rows.items()
            if key not in models or tracks["detected_at"][row] > models[key].learned_at
        }
        undetected = {key: neighbours[key] for key in keys if key not in windows}
        self._executor.each(undetected, lambda key, views: models[key].learn(views))
        learned = self._executor.look(frame.picture, windows, learn_box)
        models |= learned
        for key in (*undetected, *learned):
            models[key].learned_at = models[key].adapted_at = frame.stamp
        crowded = crowded_share(tracks)
        for key, model in learned.items():
            # A covered view stands for a target only until there is a clear one.
            covered = bool(crowded[rows[key]] > CLEAR)
            if not covered or key not in self._gallery or self._gallery[key].provisional:
                self._gallery.add_view(key, model.view, frame.stamp, detected=True, covered=covered)
        return [rows[key] for key in learned]

    def _neighbours(self, tracks: Array, row: int) -> list[View]:
        """The nearest other targets are what this one is most likely to be mistaken for."""
        others = np.flatnonzero(is_reported(tracks) & (np.arange(len(tracks)) != row))
        distances = np.abs(tracks["mean"][others, :2] - tracks["mean"][row, :2]).sum(1)
        nearest = tracks["id"][others[distances.argsort(kind="stable")[:NEIGHBOURS]]].tolist()
        return [self._models[key].view for key in nearest if key in self._models]
