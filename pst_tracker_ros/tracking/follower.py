"""Takes all tracks from one frame to the next: predict, measure the flow, step, and match the appearance."""

from typing import NamedTuple

import numpy as np

from ..appearance.models import Models
from ..appearance.recipe import Recipe
from ..estimation import existence
from ..estimation.dynamics import Interval, expected_boxes, predicted, stepped
from ..estimation.kalman import Gaussian
from ..estimation.measurements import no_measurements, with_flow, with_match
from ..estimation.state import CENTRE, PATCH_CENTRE, SHIFT, SIDES, with_rates, without_looming
from ..geometry.boxes import Array, around, intersection
from ..motion.flow import Flow
from .executor import Executor
from .frame import Frame
from .matching import Matcher
from .occlusion import in_front, occluders
from .search import Lessons
from .tracks import boxes_of, mark_clear, rows_of, set_state, state_of

SAME_THING = 0.15  # box sizes within which flow and the appearance model have followed the same thing
FADING = 3.0  # log-odds of presence a second; a match that weakens faster is being covered
FADED = 3.0  # log-odds that it must have lost before it vanished, for that to be the cause
PLAIN = 2.0  # log-odds of presence at which a box is surely on its target
VELOCITY_SECONDS = 0.1  # over which the reported velocity is averaged
JITTERS_AVERAGED = 6  # and at least this many times the error of the stamps


class Step(NamedTuple):
    before: Frame
    after: Frame
    interval: Interval


class Followed(NamedTuple):
    tracks: Array
    measurements: Array
    lessons: Lessons


class Follower:
    def __init__(self, recipe: Recipe, executor: Executor, models: Models, match: Matcher) -> None:
        self._recipe, self._executor, self._models, self._match = recipe, executor, models, match

    def follow(self, tracks: Array, step: Step, known: Array | None = None) -> Followed:
        """`known` has the measurements of an earlier run over this frame. Only other tracks are measured."""
        measured, due = no_measurements(tracks["id"]), np.full(len(tracks), not step.after.blank)
        if not len(tracks):
            return Followed(tracks, measured, [])
        if known is not None:
            rows, found = rows_of(tracks, known["id"])
            measured[rows], due[rows] = known[found], False
        prior, seconds, moved = _predicted(tracks, step.interval), step.interval.seconds, tracks.copy()

        # Flow would follow whatever hides a coasting target, but one with no model has nothing else.
        modelled = self._models.has(tracks["id"])
        flowing = due & (tracks["seen"] | ~modelled) & (tracks["existence"] >= existence.FOLLOWED)
        self._measure_flow(measured, flowing, tracks, expected_boxes(prior.mean), step)
        # A target that has stopped short, or that the camera follows, is still where it was.
        if (missed := flowing & ~measured["flowed"]).any():
            far = (np.abs(prior.mean[:, SHIFT]) > SAME_THING * prior.mean[:, SIDES]).any(1)
            self._measure_flow(measured, missed & far, tracks, boxes_of(tracks), step)
        state = stepped(with_flow(prior, measured, seconds), seconds)

        lessons: Lessons = []
        if due.any():
            moved["mean"], flowed = state.mean, measured["flowed"].copy()
            lessons, held = self._match(
                measured, due, due & modelled, tracks, moved, step.after, widely=known is None
            )
            retried = self._reconcile(measured, held & tracks["seen"], tracks, state.mean, step)
            if (changed := retried | (flowed != measured["flowed"])).any():
                again = Gaussian(prior.mean[changed], prior.covariance[changed])
                state.mean[changed], state.covariance[changed] = stepped(
                    with_flow(again, measured[changed], seconds), seconds
                )
        set_state(moved, with_match(state, measured, self._recipe.surrender))
        _update_velocity(moved, step)
        moved["seen"], moved["presence"] = measured["seen"], measured["presence"]
        faded = tracks["presence"] < tracks["clear_presence"] - FADED
        _keep_clear_motion(moved, tracks["seen"] & faded & ~moved["seen"], step.after.stamp)
        return Followed(moved, measured, lessons)

    def _measure_flow(self, measured: Array, due: Array, tracks: Array, expected: Array, step: Step) -> None:
        if step.before.blank or not due.any():
            return
        pictures, boxes, fronts = (
            (step.before.picture, step.after.picture),
            boxes_of(tracks),
            occluders(tracks),
        )

        def follow(rows: Array) -> None:
            own, workers = boxes[rows], self._executor.workers
            covering = in_front(own, fronts) & (intersection(own[:, None], fronts) > 0)
            found, *columns = self._recipe.flow(*pictures, own, expected[rows], fronts, covering, workers)
            flowed = rows[found]
            measured["flowed"][flowed] = True
            for field, column in zip(Flow._fields[1:], columns, strict=True):
                measured[field][flowed] = column[found]

        self._executor.run(tracks["id"], due.nonzero()[0], follow)

    def _reconcile(self, measured: Array, held: Array, tracks: Array, mean: Array, step: Step) -> Array:
        """Flow that ended far from the match followed something else, or the target was too fast for it.

        It gets a second try from the match. Returns which tracks needed one.
        """
        slip, reach = measured["patch"][:, :2] - mean[:, PATCH_CENTRE], SAME_THING * mean[:, SIDES]
        apart = held & (np.abs(slip) > reach).any(1)
        if not apart.any():
            return apart
        matched = mean[:, CENTRE] + slip
        measured["flowed"][apart] = False
        self._measure_flow(measured, apart, tracks, around(matched, mean[:, SIDES]), step)
        miss = tracks["mean"][:, CENTRE] + measured["shift"] - matched
        measured["flowed"][apart & (np.abs(miss) > reach).any(1)] = False
        return apart


def coasted(tracks: Array, interval: Interval) -> Array:
    tracks = tracks.copy()
    set_state(tracks, stepped(_predicted(tracks, interval), interval.seconds))
    tracks["seen"] = False
    return tracks


def _keep_clear_motion(tracks: Array, covered: Array, now: float) -> None:
    """While a target was being covered, flow followed the cover. It coasts with the motion from before."""
    clear = tracks["presence"] >= tracks["clear_presence"] - FADING * (now - tracks["clear_at"])
    tracks["clear_presence"][clear] = tracks["presence"][clear]
    mark_clear(tracks, now, clear)
    plain = tracks["presence"] > PLAIN
    tracks["last_plain"][plain] = boxes_of(tracks)[plain]
    if covered.any():
        before = tracks[covered]
        tracks["mean"][covered] = with_rates(before["mean"], before["clear_rates"], now - before["clear_at"])


def _update_velocity(tracks: Array, step: Step) -> None:
    """The filter's steps, averaged. They have the camera's share, and none of a detector's corrections."""
    seconds, jitter = step.interval.seconds, step.interval.jitter
    span = np.minimum(VELOCITY_SECONDS, step.after.stamp - tracks["born_at"])
    span = np.maximum(span, max(seconds, JITTERS_AVERAGED * jitter, 1e-3))[:, None]
    tracks["velocity"] += (tracks["mean"][:, SHIFT] - tracks["velocity"] * seconds) / span


def _predicted(tracks: Array, interval: Interval) -> Gaussian:
    return predicted(without_looming(state_of(tracks), tracks["existence"] < existence.FOLLOWED), interval)
