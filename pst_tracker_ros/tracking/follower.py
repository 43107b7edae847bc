"""Takes targets from one frame to the next: place a window, search it, and believe the result or coast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..appearance.look import Sighting
from ..appearance.recipe import Recipe
from ..appearance.window import WIDE_CELLS, Window
from ..boxes import Array, around, centre, clip, overlap, placed, relative, visible_share
from .crew import Crew
from .flow import Flow, follow_box
from .history import Frame
from .target import WHOLE, Target

GOOD_FLOW = 0.4  # the share of points that must move together
STRONG_FLOW = 0.7
HOLD = 0.4
HOLD_WITH_FLOW = 0.25
RESUME = 0.5
RECOVER = 0.65
ADAPT = 0.45
ADAPT_EVERY = 0.12
ADAPT_SPAN = 1.5
SCALE_GAIN = 0.3
ASPECT_GAIN = 0.15
FLOW_DAMPING = 0.5
FLOW_SCALE = 1.0
FLOW_ASPECT = 0.7
FLOW_POSITION = 0.5
FLOW_AGREE = 0.12
CUT = 0.85
WIDE_SEARCHES = 2
WIDE_EVERY = 0.06
LEAST_SIDE = 2.0
SHORTEST_STEP = 1e-4  # seconds; over less, a movement says nothing of velocity
TURN = 0.0
UPRIGHT = 2.0
PAPER_HOLD = 0.15


@dataclass(frozen=True)
class Step:
    """From one frame to the next."""

    before: Frame
    after: Frame

    @property
    def seconds(self) -> float:
        return self.after.stamp - self.before.stamp

    @property
    def exposure_gap(self) -> float:
        """Longer than `seconds` when the earlier frame repeated a picture."""
        return self.after.stamp - self.before.since

    @property
    def camera(self) -> Array:
        return self.after.camera - self.before.camera


@dataclass(frozen=True)
class Guess:
    box: Array
    flow: Flow | None


Find = tuple[Window, Sighting]


class Follower:
    def __init__(self, recipe: Recipe, crew: Crew) -> None:
        self._recipe, self._crew = recipe, crew

    def advance(self, targets: Sequence[Target], step: Step, *, wide: bool) -> None:
        guesses = self._crew.each(dict.fromkeys(targets, step), self._guess)
        local = [t for t in guesses if t.state != "lost" or not (self._recipe.wide_search or t.dismissed)]
        finds = self._search({t: self._window(t, guesses[t].box) for t in local if t.look}, step.after)
        finds = {t: find for t, find in finds.items() if self._believes(t, find[1], guesses[t])}
        if wide and self._recipe.wide_search:
            finds |= self._recover(guesses, finds, step.after)
        self._crew.each(guesses, lambda target, guess: self._settle(target, guess, finds.get(target), step))

    def hold(self, targets: Sequence[Target], step: Step, *, still: bool) -> None:
        """The picture is the last one again. `still` takes that for a world at rest, not for a stalled camera."""
        for target in targets:
            if target.state == "tracking":
                target.held_at = step.after.stamp
                if still and step.seconds > SHORTEST_STEP:
                    target.motion.observe(np.zeros(2), step.seconds, np.zeros(2))
                    target.motion.looming.measure(0.0, 0.0, step.seconds)
            target.leave_footprint(step.after.stamp)

    def _guess(self, target: Target, step: Step) -> Guess:
        held = target.state == "tracking"
        if held:
            expected = target.motion.expect(target.box, step.exposure_gap, step.camera)
        else:
            expected = target.motion.drift(target.box, step.seconds, step.camera)
        flow = None
        # Flow would follow whatever hides a coasting target, but one with no model has nothing else.
        if held or (target.state == "coasting" and target.look is None):
            flow = _flow(target, expected, step)
        if not self._recipe.flow and target.look:
            return Guess(target.box, flow)
        if flow is None:
            return Guess(expected, None)
        growth = np.log(flow.box[2:] / target.box[2:])
        scale = FLOW_ASPECT * growth + (1 - FLOW_ASPECT) * growth.sum() / 2
        return Guess(around(centre(flow.box), target.box[2:] * np.exp(FLOW_SCALE * scale)), flow)

    def _window(self, target: Target, box: Array) -> Window:
        assert target.look
        return Window(placed(target.anchor, box), target.look.view.span, target.angle)

    def _search(self, windows: dict[Target, Window], frame: Frame) -> dict[Target, Find]:
        def search(target: Target, features: Array) -> Find:
            assert target.look
            return windows[target], target.look.search(features)

        return self._crew.look(
            {target: (frame.picture, window) for target, window in windows.items()}, search
        )

    def _believes(self, target: Target, sighting: Sighting, guess: Guess) -> bool:
        if self._recipe.gaussian_candidates:
            return sighting.strength > PAPER_HOLD
        if target.state != "tracking":
            return sighting.strength > RESUME
        agreed = (
            guess.flow and guess.flow.support > STRONG_FLOW and np.abs(sighting.view.pose[:2]).max() < 0.25
        )
        return sighting.strength > (HOLD_WITH_FLOW if agreed else HOLD)

    def _recover(
        self, guesses: dict[Target, Guess], finds: dict[Target, Find], frame: Frame
    ) -> dict[Target, Find]:
        """Search widely for those that have waited longest, then look closely at the best place for each."""
        size = frame.picture.size
        missing = [
            target
            for target, guess in guesses.items()
            if target.look
            and not target.dismissed
            and target not in finds
            and not _leaving(guess, size)
            and visible_share(guess.box, size) > 0
            and (target.state == "tracking" or frame.stamp - target.searched_at >= WIDE_EVERY)
        ]
        chosen = sorted(missing, key=lambda target: (target.state == "lost", target.searched_at))[
            :WIDE_SEARCHES
        ]
        if not chosen:
            return {}
        for target in chosen:
            target.searched_at = frame.stamp
        wide = self._search(
            {t: replace(self._window(t, guesses[t].box), cells=WIDE_CELLS) for t in chosen}, frame
        )
        taken = np.array([window.box_at(sighting.view.pose) for window, sighting in finds.values()]).reshape(
            -1, 4
        )
        closer = {}
        for target, (window, sighting) in wide.items():
            box = around(centre(window.box_at(sighting.view.pose)), window.box[2:])
            if sighting.strength > RESUME and not (overlap(taken, box) > 0.4).any():
                closer[target] = replace(window, box=box, cells=Window.cells)
        return {
            target: find for target, find in self._search(closer, frame).items() if find[1].strength > RECOVER
        }

    def _settle(self, target: Target, guess: Guess, find: Find | None, step: Step) -> None:
        size, now = step.after.picture.size, step.after.stamp
        flow = guess.flow
        if flow and (target.look is None or (find is None and _leaving(guess, size))):
            box, confidence = guess.box, 0.5 + 0.4 * flow.support
        elif find:
            box, flow = self._found_box(target, guess, find, step)
            confidence = 0.5 + 0.5 * math.tanh(2 * find[1].strength)
            _adapt(target, find[1], now)
        else:
            coast(target, step, moves=self._recipe.flow)
            return
        if step.exposure_gap > SHORTEST_STEP:
            if target.state == "tracking" or flow:
                shift = centre(flow.box if flow else box) - centre(target.box)
                target.motion.observe(shift, step.exposure_gap, step.camera)
            if flow:
                target.motion.looming.measure(flow.growth, flow.growth_std, step.exposure_gap)
                target.angle = target.angle * math.exp(-step.seconds / UPRIGHT) + TURN * flow.turn
            else:
                target.motion.looming.coast(step.seconds)
        target.box = around(centre(box), np.minimum(np.maximum(box[2:], LEAST_SIDE), 4 * max(size)))
        target.state, target.confidence, target.held_at = "tracking", confidence, now
        target.leave_footprint(now)

    def _found_box(self, target: Target, guess: Guess, find: Find, step: Step) -> tuple[Array, Flow | None]:
        """The box that the model chose, and the flow if that followed the same thing."""
        window, sighting = find
        pose, flow = sighting.view.pose, guess.flow
        to_box = relative(WHOLE, target.anchor)
        if self._recipe.gaussian_candidates:
            box = placed(to_box, window.box_at(pose))
            return box, flow if flow and overlap(flow.box, box) > 0.5 else None
        scale = (pose[2] + pose[3]) / 2
        resize = SCALE_GAIN * scale + ASPECT_GAIN * (pose[2:] - scale)
        if visible_share(window.box, step.after.picture.size) < CUT:
            resize *= 0
        box = placed(to_box, window.box_at(np.concatenate([pose[:2], resize])))
        if target.state == "tracking" and (flow is None or _apart(flow.box, box) > 2 * FLOW_AGREE):
            flow = _flow(target, box, step)  # too fast for the first try, or it followed something else
            if flow and _apart(flow.box, box) > 2 * FLOW_AGREE:
                flow = None
            if flow and self._recipe.flow and guess.flow is None:
                box = around(centre(box), (box[2:] + flow.box[2:]) / 2)
        elif flow and self._recipe.flow:
            shift = pose[:2] * (1 - FLOW_POSITION * flow.support)
            box = placed(
                to_box, window.box_at(np.concatenate([shift, resize * (1 - FLOW_DAMPING * flow.support)]))
            )
        return box, flow


def coast(target: Target, step: Step, *, moves: bool = True) -> None:
    """Nothing was seen: the box keeps its size and moves on, and the model learns nothing."""
    if moves:
        target.box = target.motion.drift(target.box, step.seconds, step.camera)
    if step.seconds > SHORTEST_STEP:
        target.motion.coast(step.seconds, step.camera)
    if target.state == "tracking":
        target.state = "coasting"
    target.confidence = 0.45 * math.exp(min(target.held_at - step.after.stamp, 0))
    target.leave_footprint(step.after.stamp)


def _flow(target: Target, expected: Array, step: Step) -> Flow | None:
    if step.before.fault:
        return None
    flow = follow_box(step.before.picture, step.after.picture, target.box, expected)
    return flow if flow and flow.support >= GOOD_FLOW else None


def _leaving(guess: Guess, size: tuple[int, int]) -> bool:
    """A model cannot know a target by a part of it, but flow can still follow that part."""
    return guess.flow is not None and visible_share(guess.box, size) < CUT


def _apart(first: Array, second: Array) -> float:
    return float(np.abs((centre(first) - centre(second)) / first[2:]).max())


def _adapt(target: Target, sighting: Sighting, now: float) -> None:
    waited = now - target.adapted_at
    if target.look and waited >= ADAPT_EVERY and sighting.strength > ADAPT:
        target.look.adapt(sighting.view, 1 - math.exp(-min(waited, 2 * ADAPT_EVERY) / ADAPT_SPAN))
        target.adapted_at = now
