"""Looks for each modelled target where it should be, and judges whether the pixels confirm its track."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from ..appearance.recipe import Recipe
from ..appearance.target import AppearanceModel, Match
from ..appearance.window import Window
from ..estimation import existence
from ..estimation.state import as_part
from ..geometry.boxes import Array, visible_share
from .executor import Executor
from .frame import Frame
from .recovery import WideSearch
from .search import Search, search
from .tracks import CUT, boxes_of, is_reported, patches_of

# The presence that a match needs:
HOLD = 0.58  # to keep a target
HOLD_CUT = 0.65  # to keep one that the image's edge cuts
RESUME = 0.68  # to end coasting

FLOW_SIMILARITY = 0.6  # stands for that of a track which flow alone holds
LEAST_CUE = 0.1  # under which a match's noise grows no further


class Matcher:
    def __init__(self, recipe: Recipe, executor: Executor, models: Mapping[int, AppearanceModel]) -> None:
        self._recipe, self._executor, self._models = recipe, executor, models
        self._wide_search = WideSearch(executor, models, recipe.wide_searches)

    def __call__(
        self,
        measured: Array,
        due: Array,
        modelled: Array,
        last: Array,
        moved: Array,
        frame: Frame,
        *,
        widely: bool,
    ) -> tuple[dict[int, Match], Array]:
        """Fills in the `due` rows of `measured`, and voids flow that no longer followed its target.

        Returns the matches that confirm a track, and which rows were matched near where they should be.
        """
        recipe, size, ids = self._recipe, frame.picture.size, last["id"].tolist()
        row_of, reported = dict(zip(ids, range(len(ids)), strict=True)), is_reported(last)
        sought = modelled & (expit(last["log_odds"]) >= existence.REPORTED)
        cut = visible_share(boxes_of(moved), size) < CUT
        places = recipe.window(patches_of(last), patches_of(moved))
        windows = {
            ids[row]: Window(places[row], self._models[ids[row]].view.span, recipe.cells)
            for row in np.flatnonzero(sought & (reported | recipe.watches_lost)).tolist()
        }
        by_flow, held, near = due & measured["flowed"], {}, np.zeros(len(ids), bool)
        for key, found in search(self._executor, self._models, windows, frame.picture).items():
            row, presence = row_of[key], found.match.presence
            near[row] = presence > ((HOLD_CUT if cut[row] else HOLD) if last["seen"][row] else RESUME)
            if near[row]:
                held[key] = found
                self._note(measured[row], found, seen=True, sized=not cut[row])
            elif presence > recipe.steering_presence and not cut[row]:
                self._note(measured[row], found, seen=False, sized=False)
            # A model cannot know a target by a part of it, but flow can still follow that part.
            by_flow[row] &= cut[row] and not near[row]

        # Once a target goes out by the edge, the best match in reach is its neighbour.
        if cut.any():
            sought &= ~(cut & (reported | (visible_share(last["last_seen"], size) < CUT)))
        missing = {ids[row]: row for row in np.flatnonzero(sought).tolist()} if widely else {}
        recovered = self._wide_search(moved, missing, held, measured["flowed"] | near, frame)
        for key, found in recovered.items():
            if key in held:
                self._models[key].fall_back()
            self._note(measured[row_of[key]], found, seen=True, sized=True)
            near[row_of[key]] = by_flow[row_of[key]] = False

        measured["seen"][by_flow], measured["similarity"][by_flow] = True, FLOW_SIMILARITY
        measured["flowed"] &= ~due | by_flow | near
        return {key: found.match for key, found in (held | recovered).items()}, near

    def _note(self, row: np.void, found: Search, *, seen: bool, sized: bool) -> None:
        strength, similarity, _ = found.match.cues
        place, size = (1 / max(cue, LEAST_CUE) for cue in (strength, similarity))
        row["patch"], row["patch_noise"] = as_part(found.patch), (place, size if sized else math.inf)
        row["seen"], row["similarity"] = seen, max(similarity, 0) * seen
