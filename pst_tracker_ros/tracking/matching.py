"""Looks for each modelled target where it should be, and judges whether the pixels confirm its track."""

import numpy as np
from scipy.special import expit

from ..appearance.models import Models
from ..appearance.presence import Cues
from ..appearance.recipe import Recipe
from ..estimation import existence
from ..estimation.state import INVERSE_TTC, as_part
from ..geometry.boxes import Array, visible_share
from .adaptation import turns
from .frame import Frame
from .recovery import WideSearch
from .search import Lessons, Matches, Reported, Searcher
from .tracks import CUT, boxes_of, is_reported, patches_of

# In log-odds of presence:
HOLD = -1.2  # what a match needs to confirm a track
HOLD_CUT = 0.5  # and one that the image's edge cuts, for which flow is the better witness
FLOWED = 1.0  # what it gains if flow has followed the same pixels
PER_OFFSET = 2.0  # and loses for each size that it lies from the prediction
FLOW_PRESENCE = 4.0  # stands for that of a track which flow alone holds

CLOSING = 0.2  # 1/s, from which a target needs the whole window: a tight one sizes it less exactly
FEWEST_TIGHT = 4  # windows, which save more than a batch of their own costs
LEAST_CUE = 0.1  # under which a match's noise grows no further


class Matcher:
    def __init__(self, recipe: Recipe, search: Searcher, models: Models, wide_search: WideSearch) -> None:
        self._recipe, self._search, self._models, self._wide_search = recipe, search, models, wide_search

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
    ) -> tuple[Lessons, Array]:
        """Fills in the `due` rows of `measured`, and voids flow that no longer followed its target.

        Returns the matches to learn from, and which rows were matched near where they should be.
        """
        recipe, size, ids, shown = self._recipe, frame.picture.size, last["id"], is_reported(last)
        boxes, sought = boxes_of(moved), modelled & (expit(last["log_odds"]) >= existence.REPORTED)
        cut, reported = visible_share(boxes, size) < CUT, Reported(ids[shown], boxes[shown])
        watched, places = sought & (shown | recipe.watches_lost), patches_of(recipe.window(last, moved))
        by_flow, near, lessons = due & measured["flowed"], np.zeros(len(ids), bool), []
        needed = np.where(cut & last["seen"], HOLD_CUT, HOLD)
        learning = turns(self._models, moved, watched & last["seen"] & widely, frame.stamp)
        cells = np.where(_tight(last, watched & by_flow & ~learning), recipe.tight_cells, recipe.cells)
        for matches in self._search(
            ids[watched], places[watched], cells[watched], frame, reported, by_flow[watched]
        ):
            rows, (across, down) = ids.searchsorted(matches.ids), matches.views.poses[:, :2].T
            presence = matches.presence + FLOWED * by_flow[rows] - PER_OFFSET * np.hypot(across, down)
            near[rows] = held = presence > needed[rows]
            whole = ~cut[rows]
            _note(measured, rows, matches, held, held | (presence > recipe.steering_presence) & whole, whole)
            # A model cannot know a target by a part of it, but flow can still follow that part.
            by_flow[rows] &= ~(whole | held)
            self._models["strength"][self._models.slots(matches.ids)] = Cues(*matches.cues.T).strength
            lessons.append((matches, held & learning[rows]))

        # Once a target goes out by the edge, the best match in reach is its neighbour.
        if cut.any():
            sought &= ~(cut & (measured["flowed"] | (visible_share(last["last_seen"], size) < CUT)))
        held_with = np.where(near, measured["presence"], -np.inf)
        taken = measured["flowed"] | near
        for matches, found in self._wide_search(moved, sought, held_with, taken, frame) if widely else ():
            rows = ids.searchsorted(matches.ids)
            for slot in self._models.slots(matches.ids[found & near[rows]]).tolist():
                self._models.fall_back(slot)
            for earlier, usable in lessons:
                usable &= ~np.isin(earlier.ids, matches.ids[found])
            _note(measured, rows, matches, found, found, found)
            near[rows[found]] = by_flow[rows[found]] = False
            lessons.append((matches, found & (learning | ~last["seen"])[rows]))

        measured["seen"][by_flow], measured["presence"][by_flow] = True, FLOW_PRESENCE
        measured["flowed"] &= ~due | by_flow | near
        return lessons, near


def _tight(tracks: Array, followed: Array) -> Array:
    """Marks those of the tracks that flow has `followed` which need no room round them in their windows."""
    plain = followed & (tracks["presence"] > 0) & (tracks["mean"][:, INVERSE_TTC] < CLOSING)
    return plain & (np.count_nonzero(plain) >= FEWEST_TIGHT)


def _note(measured: Array, rows: Array, matches: Matches, seen: Array, placed: Array, sized: Array) -> None:
    """Those that are `placed` measure where their tracks are, and if also `seen` and `sized`, how large."""
    noise = 1 / np.maximum(matches.cues[:, :2], LEAST_CUE)
    noise[~(seen & sized), 1] = np.inf
    noted, confirmed = rows[placed], rows[seen]
    measured["patch"][noted], measured["patch_noise"][noted] = as_part(matches.patches[placed]), noise[placed]
    measured["seen"][confirmed], measured["presence"][confirmed] = True, matches.presence[seen]
