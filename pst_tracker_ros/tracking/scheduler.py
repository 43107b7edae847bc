"""Rations model updates from detected boxes: a few a frame, the nearest threat first."""

import math
from functools import partial

import numpy as np

from ..appearance.gallery import Gallery
from ..appearance.models import Models
from ..appearance.recipe import Recipe
from ..appearance.window import Windows, target_cells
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
REFRESH_EVERY = 0.06  # seconds, among all targets, so that a quick camera does not multiply the work
LONGEST_WAIT = 9  # seconds, past which waiting adds nothing to a track's claim


class UpdateScheduler:
    def __init__(self, recipe: Recipe, executor: Executor, models: Models, gallery: Gallery) -> None:
        self._recipe, self._executor, self._models, self._gallery = recipe, executor, models, gallery
        self._updates = 0

    def next_frame(self) -> None:
        self._updates = 0

    def discredit(self, ids: Array, stamp: float) -> None:
        """A detection has shown that these models had lost their targets, so they are learned anew."""
        ids = ids[self._models.has(ids)]
        ages = stamp - self._models["learned_at"][self._models.slots(ids)]
        self._models.drop(ids[ages >= self._recipe.relearn_seconds].tolist())

    def learn(self, tracks: Array, frame: Frame, config: Config, among: Array | bool = True) -> Array:
        """Makes the updates that this frame has room for. Returns the rows whose models learned their box."""
        learned = np.zeros(0, int)
        if frame.blank:
            return learned
        models, recipe = self._models, self._recipe
        modelled, learned_at = models.has(tracks["id"]), np.full(len(tracks), -math.inf)
        learned_at[modelled] = models["learned_at"][models.slots(tracks["id"][modelled])]
        ages, detected = frame.stamp - learned_at, tracks["detected_at"] > learned_at
        # The age of a missing model is past any limit.
        waiting = ages >= np.where(detected, recipe.relearn_seconds, recipe.self_update_seconds)
        waiting &= tracks["seen"] & is_reported(tracks) & among
        waiting &= ~modelled | (np.abs(ages).min(initial=math.inf) >= REFRESH_EVERY)
        if waiting.any() or len(models) > config.max_models:
            waiting &= visible_share(boxes_of(tracks), frame.picture.size) >= CUT
            threat = threats(tracks, frame.picture.size)
            order = np.lexsort((-threat * (1 + np.minimum(ages, LONGEST_WAIT)), modelled))
            rows = self._chosen(order[waiting[order]], tracks["id"], threat, config)
            if len(rows):
                learn_views = partial(self._learn_views, tracks, frame, config.seed)
                batches = self._executor.run(tracks["id"], rows[detected[rows]], learn_views)
                learned = np.concatenate([learned, *batches])
                self._learn_box_models(np.concatenate([learned, rows[~detected[rows]]]), tracks, frame.stamp)
        self._gallery.learn(frame.stamp)
        return learned

    def _chosen(self, waiting: Array, ids: Array, threat: Array, config: Config) -> Array:
        """Those of the `waiting` rows whose turn it is. Lesser threats give up their models to them."""
        models, chosen = self._models, list[int]()
        threat_of = dict(zip(ids.tolist(), threat.tolist(), strict=True))
        owners = sorted(models.ids.tolist(), key=lambda key: -threat_of.get(key, 0))
        models.drop(owners[config.max_models :])  # the cap can be lowered while running
        del owners[config.max_models :]
        for row, key in zip(waiting.tolist(), ids[waiting].tolist(), strict=True):
            # A model that only needs refreshing waits for a frame with no other update.
            if self._updates >= (1 if key in models else config.lessons_per_frame):
                break
            if key in models:
                owners.remove(key)
            elif len(owners) + len(chosen) >= config.max_models:
                if not owners or TAKEOVER * threat_of.get(owners[-1], 0) > threat_of[key]:
                    continue
                models.drop([owners.pop()])
            chosen.append(row)
            self._updates += 1
        return np.array(chosen, int)

    def _learn_views(self, tracks: Array, frame: Frame, seed: int, rows: Array) -> Array:
        """Returns the rows, or none if the backbone fails."""
        models, ids, boxes = self._models, tracks["id"][rows], boxes_of(tracks)[rows]
        spans, known = target_cells(boxes), models.has(ids)
        spans[known] = models["span"][models.slots(ids[known])]
        views = self._executor.look(frame.picture, Windows(boxes, spans, self._recipe.cells))()
        if views is None:
            return rows[:0]
        models.start(ids[~known], seed)
        # After a large correction, the older views hold the wrong box.
        agrees = overlap(boxes, patches_of(tracks)[rows]) > SAME_BOX_OVERLAP
        models.learn_detected(models.slots(ids), views, agrees)
        self._gallery.add_views(ids, views, frame.stamp, crowded_share(tracks)[rows] > CLEAR, detected=True)
        return rows

    def _learn_box_models(self, rows: Array, tracks: Array, stamp: float) -> None:
        models, ids = self._models, tracks["id"]
        models.drop(self._executor.failed)  # or one that is half learned might stand as a neighbour

        def learn(row: Array) -> None:
            (slot,) = models.slots(ids[row])
            models["learned_at"][slot] = models["adapted_at"][slot] = stamp
            models.learn_box_model(slot, self._neighbours(tracks, row[0]))

        for row in rows[:, None]:
            self._executor.run(ids, row, learn)
        models.drop(self._executor.failed)

    def _neighbours(self, tracks: Array, row: int) -> Array:
        """The slots of the nearest other targets, which this one is most likely to be mistaken for."""
        others = np.flatnonzero(is_reported(tracks) & (np.arange(len(tracks)) != row))
        distances = np.abs(tracks["mean"][others, :2] - tracks["mean"][row, :2]).sum(1)
        nearest = tracks["id"][others[distances.argsort(kind="stable")[:NEIGHBOURS]]]
        return self._models.slots(nearest[self._models.has(nearest)])
