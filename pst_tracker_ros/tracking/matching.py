"""Looks for each modelled target where it should be, and judges whether the pixels confirm its track."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from ..appearance.recipe import Recipe
from ..appearance.target import AppearanceModel
from ..appearance.window import Window
from ..estimation import existence
from ..estimation.state import as_part
from ..geometry.boxes import Array, visible_share
from .frame import Frame
from .recovery import WideSearch
from .search import Match, Searcher
from .tracks import CUT, boxes_of, is_reported, patches_of

# In log-odds of presence:
HOLD = -1.2  # what a match needs to confirm a track
HOLD_CUT = 0.5  # and one that the image's edge cuts, for which flow is the better witness
FLOWED = 1.0  # what it gains if flow has followed the same pixels
PER_OFFSET = 2.0  # and loses for each size that it lies from the prediction
FLOW_PRESENCE = 4.0  # stands for that of a track which flow alone holds

LEAST_CUE = 0.1  # under which a match's noise grows no further


class Matcher:
    def __init__(self, recipe: Recipe, search: Searcher, models: Mapping[int, AppearanceModel]) -> None:
        self._recipe, self._search, self._models = recipe, search, models
        self._wide_search = WideSearch(search, models, recipe.wide_searches)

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
        recipe, size, ids, reported = self._recipe, frame.picture.size, last["id"], is_reported(last)
        sought = modelled & (expit(last["log_odds"]) >= existence.REPORTED)
        cut = visible_share(boxes_of(moved), size) < CUT
        watched, places = (
            sought & (reported | recipe.watches_lost),
            recipe.window(patches_of(last), patches_of(moved)),
        )
        windows = {
            key: Window(place, self._models[key].view.span, recipe.cells)
            for key, place in zip(ids[watched].tolist(), places[watched], strict=True)
        }
        by_flow, held, near = due & measured["flowed"], {}, np.zeros(len(ids), bool)
        for key, match in self._search(windows, frame, moved[reported], set(ids[by_flow].tolist())).items():
            row = ids.searchsorted(key)
            presence = match.presence + FLOWED * by_flow[row] - PER_OFFSET * math.hypot(*match.view.pose[:2])
            near[row] = presence > (HOLD_CUT if cut[row] and last["seen"][row] else HOLD)
            if near[row]:
                held[key] = match
                _note(measured[row], match, seen=True, sized=not cut[row])
            elif presence > recipe.steering_presence and not cut[row]:
                _note(measured[row], match, seen=False, sized=False)
            # A model cannot know a target by a part of it, but flow can still follow that part.
            by_flow[row] &= cut[row] and not near[row]

        # Once a target goes out by the edge, the best match in reach is its neighbour.
        if cut.any():
            sought &= ~(cut & (measured["flowed"] | (visible_share(last["last_seen"], size) < CUT)))
        recovered = self._wide_search(moved, sought, held, measured["flowed"] | near, frame) if widely else {}
        for key, match in recovered.items():
            row = ids.searchsorted(key)
            if key in held:
                self._models[key].fall_back()
            _note(measured[row], match, seen=True, sized=True)
            near[row] = by_flow[row] = False

        measured["seen"][by_flow], measured["presence"][by_flow] = True, FLOW_PRESENCE
        measured["flowed"] &= ~due | by_flow | near
        return held | recovered, near


def _note(row: np.void, match: Match, *, seen: bool, sized: bool) -> None:
    place, size = (1 / max(cue, LEAST_CUE) for cue in (match.cues.strength, match.cues.fit))
    row["patch"], row["patch_noise"] = as_part(match.patch), (place, size if sized else math.inf)
    row["seen"], row["presence"] = seen, match.presence if seen else -math.inf
