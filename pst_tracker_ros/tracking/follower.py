"""Takes all tracks from one frame to the next: predict, measure the flow, step, and match the appearance."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..appearance.recipe import Recipe
from ..appearance.target import AppearanceModel, Match
from ..appearance.window import Window
from ..estimation import existence
from ..estimation.kalman import Gaussian
from ..estimation.measurements import with_flow, with_match
from ..estimation.state import (
    BOX,
    INVERSE_TTC,
    STAMP_ERROR,
    Interval,
    as_boxes,
    as_part,
    predicted,
    stepped,
    stepped_mean,
)
from ..geometry.boxes import Array, around, centre, visible_share
from .executor import Executor
from .frame import Frame
from .recovery import WideSearch
from .search import Search, search
from .tracks import CUT, boxes_of, is_reported, patches_of, rows_of, set_state, state_of

# The presence that a match needs:
HOLD = 0.58  # to keep a target
HOLD_CUT = 0.65  # to keep one that the image's edge cuts
RESUME = 0.68  # to end coasting

SAME_THING = 0.15  # box sizes within which flow and the appearance model have followed the same thing
FLOW_SIMILARITY = 0.6  # stands for that of a track which flow alone holds
LEAST_CUE = 0.1  # under which a match's noise grows no further

MEASUREMENTS = np.dtype(
    [
        ("id", np.int64),
        ("similarity", float),
        ("flow", float, 8),
        ("patch", float, 4),
        ("spread", float, 2),
        ("seen", bool),
    ],
    align=True,
)
"""What the pixels said of each track on one frame, as `with_flow` and `with_match` take it."""


class Followed(NamedTuple):
    tracks: Array
    measurements: Array
    matches: dict[int, Match]
    """Those that confirmed a track."""


def no_measurements(ids: Array) -> Array:
    measurements = np.zeros(len(ids), MEASUREMENTS)
    measurements["id"], measurements["spread"], measurements["flow"][:, 6:] = ids, math.inf, math.inf
    measurements["similarity"] = FLOW_SIMILARITY
    return measurements


class Follower:
    def __init__(self, recipe: Recipe, executor: Executor, models: Mapping[int, AppearanceModel]) -> None:
        self._recipe, self._executor, self._models = recipe, executor, models
        self._wide_search = WideSearch(executor, models, recipe.wide_searches)

    def follow(
        self,
        tracks: Array,
        before: Frame,
        after: Frame,
        interval: Interval,
        known: Array | None,
        *,
        widely: bool,
    ) -> Followed:
        """`known` has the measurements of an earlier run over this frame. Only other tracks are measured."""
        measured, due = no_measurements(tracks["id"]), np.full(len(tracks), not after.blank)
        if not len(tracks):
            return Followed(tracks, measured, {})
        if known is not None:
            rows, found = rows_of(tracks, known["id"])
            measured[rows], due[rows] = known[found], False
        prior, moved = predicted(_resting_if_lost(tracks), interval), tracks.copy()
        # Flow would follow whatever hides a coasting target, but one with no model has nothing else.
        modelled = np.array([key in self._models for key in tracks["id"].tolist()])
        flows = due & (tracks["seen"] | ~modelled) & (tracks["existence"] >= existence.FOLLOWED)
        expected = as_boxes(stepped_mean(prior.mean)[:, BOX])
        self._measure_flow(measured, flows, boxes_of(tracks), expected, before, after)
        state = _moved(prior, measured, interval)
        set_state(moved, state)

        flow = measured["flow"].copy()
        real = expit(tracks["log_odds"]) >= existence.REPORTED
        matches = self._match(measured, due, due & modelled & real, tracks, moved, before, after, widely)
        if not np.array_equal(flow, measured["flow"]):
            state = _moved(prior, measured, interval)
        set_state(moved, with_match(state, measured["patch"], measured["spread"] * self._recipe.match_noise))
        moved["seen"], moved["similarity"] = measured["seen"], measured["similarity"] * measured["seen"]
        return Followed(moved, measured, matches)

    def coast(self, tracks: Array, interval: Interval) -> Array:
        tracks = tracks.copy()
        set_state(tracks, stepped(predicted(_resting_if_lost(tracks), interval), interval.seconds))
        tracks["seen"] = False
        return tracks

    def _measure_flow(
        self, measured: Array, due: Array, boxes: Array, expected: Array, before: Frame, after: Frame
    ) -> None:
        rows = np.flatnonzero(due & (not before.blank))
        jobs = dict(zip(measured["id"][rows].tolist(), rows.tolist(), strict=True))
        flows = self._executor.each(
            jobs, lambda _, row: self._recipe.flow(before.picture, after.picture, boxes[row], expected[row])
        )
        for key, flow in flows.items():
            if flow:
                measured["flow"][jobs[key]] = np.concatenate(flow[:4])

    def _match(
        self,
        measured: Array,
        due: Array,
        sought: Array,
        last: Array,
        moved: Array,
        before: Frame,
        after: Frame,
        widely: bool,
    ) -> dict[int, Match]:
        """Fills in the appearance's measurements, and keeps flow only where it followed the same thing."""
        ids, reported, was_seen = last["id"].tolist(), is_reported(last), last["seen"]
        row_of, patches = dict(zip(ids, range(len(ids)), strict=True)), patches_of(moved)
        cut = visible_share(boxes_of(moved), after.picture.size) < CUT
        has_flow = np.isfinite(measured["flow"][:, 6])
        places = self._recipe.window(patches_of(last), patches)
        near = np.flatnonzero(sought & (reported | (self._recipe.wide_searches == 0))).tolist()
        windows = {
            ids[r]: Window(places[r], self._models[ids[r]].view.span, self._recipe.cells) for r in near
        }
        searches = search(self._executor, self._models, windows, after.picture)
        needed = np.where(was_seen, np.where(cut, HOLD_CUT, HOLD), RESUME)
        held = {key: found for key, found in searches.items() if found.match.presence > needed[row_of[key]]}

        # A model cannot know a target by a part of it, but flow can still follow that part.
        by_flow = due & has_flow
        for key, found in searches.items():
            row = row_of[key]
            by_flow[row] &= cut[row] and key not in held
            if key in held:
                _note_match(measured, row, found, sized=not cut[row])
                measured["seen"][row] = True
            elif found.match.presence > self._recipe.steering_presence and not cut[row]:
                _note_match(measured, row, found, sized=False)
        measured["seen"] |= by_flow

        # While a target goes out by the edge, the best match in reach is its neighbour.
        left = cut & (visible_share(last["last_seen"], after.picture.size) < CUT)
        missing = np.flatnonzero(sought & ~(cut & reported) & ~left & widely)
        recovered = self._wide_search(moved, missing, held, has_flow | measured["seen"], after)
        for key, found in recovered.items():
            if held.pop(key, None):
                self._models[key].fall_back()
            _note_match(measured, row_of[key], found, sized=True)
            measured["seen"][row_of[key]], by_flow[row_of[key]] = True, False

        confirmed = np.zeros(len(ids), bool)
        confirmed[[row_of[key] for key in held]] = True
        shift = measured["patch"][:, :2] - centre(patches)
        agrees = has_flow & _is_same_thing(shift, patches)
        measured["flow"][due & ~by_flow & ~(confirmed & agrees), 6:] = math.inf
        # It may have moved too fast for the first try.
        again = confirmed & was_seen & ~_is_same_thing(shift, patches)
        if again.any():
            boxes, box = boxes_of(last), boxes_of(moved)
            self._measure_flow(measured, again, boxes, around(centre(box) + shift, box[:, 2:]), before, after)
            miss = centre(boxes) + measured["flow"][:, 2:4] - centre(box) - shift
            measured["flow"][again & ~_is_same_thing(miss, patches), 6:] = math.inf
        return {key: found.match for key, found in (held | recovered).items()}


def _moved(prior: Gaussian, measured: Array, interval: Interval) -> Gaussian:
    return stepped(with_flow(prior, measured["flow"], interval.seconds), interval.seconds)


def _is_same_thing(shifts: Array, boxes: Array) -> Array:
    return (np.abs(shifts) <= SAME_THING * boxes[:, 2:]).all(1)


def _note_match(measured: Array, row: int, found: Search, *, sized: bool) -> None:
    strength, similarity, _ = found.match.cues
    measured["similarity"][row] = max(similarity, 0)
    measured["patch"][row] = as_part(found.patch)
    measured["spread"][row] = (
        1 / max(strength, LEAST_CUE),
        1 / max(similarity, LEAST_CUE) if sized else math.inf,
    )


def _resting_if_lost(tracks: Array) -> Gaussian:
    """A target that is long lost has not hit the camera. Its rate of approach becomes doubt."""
    state, lost = state_of(tracks), tracks["existence"] < existence.FOLLOWED
    if lost.any():
        state = Gaussian(state.mean.copy(), state.covariance.copy())
        state.covariance[lost, INVERSE_TTC, INVERSE_TTC] += state.mean[lost, INVERSE_TTC] ** 2
        state.mean[lost, INVERSE_TTC:STAMP_ERROR] = 0
    return state
