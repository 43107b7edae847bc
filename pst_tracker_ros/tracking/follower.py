"""Takes targets from one frame to the next: place a window, search it, and believe the result or coast."""

import math
from collections.abc import Sequence

import numpy as np

from ..appearance.look import Sighting
from ..appearance.recipe import Recipe
from ..geometry.boxes import Array, around, centre, placed, relative
from .crew import Crew
from .flow import Flow
from .recovery import recover
from .search import Find, search, window_at
from .sizing import flow_trust
from .step import SHORTEST_STEP, Guess, Step, guess
from .target import WHOLE, Target

# The presence that a sighting needs:
HINT = 0.5  # to steer a coasting box
HOLD = 0.58  # to keep a target
ADAPT = 0.62  # to be learned from
HOLD_CUT = 0.65  # to keep one that the image's edge cuts
RESUME = 0.68  # to end coasting

ADAPT_EVERY = 0.12  # seconds, and twice that while the target is unchanged
UNCHANGED = 0.9  # strength
SAME_THING = 0.15  # box sizes within which flow and the model have followed the same thing
FRESH_DETECTION = 0.5  # seconds
FLOW_SHARE = 0.8
LEAST_SIDE = 2.0


class Follower:
    def __init__(self, recipe: Recipe, crew: Crew) -> None:
        self._recipe, self._crew = recipe, crew

    def advance(self, targets: Sequence[Target], step: Step, *, wide: bool) -> None:
        recipe, crew = self._recipe, self._crew
        guesses = crew.each(
            dict.fromkeys(targets, step), lambda t, _: guess(t, step, moves=recipe.flow or t.look is None)
        )
        windows = {
            target: window_at(target, guessed.box, recipe.cells)
            for target, guessed in guesses.items()
            if target.look and (target.state != "lost" or not (recipe.wide_search or target.dismissed))
        }
        glimpses = search(crew, windows, step.after)
        finds = {t: find for t, find in glimpses.items() if _believes(t, find.sighting, guesses[t])}
        recovered = recover(crew, guesses, finds, step.after) if wide and recipe.wide_search else {}

        def settle(target: Target, guessed: Guess) -> None:
            if target in recovered:
                _resume(target, recovered[target], step, strayed=target in finds)
            elif target in finds:
                self._follow_model(target, guessed, finds[target], step)
            elif guessed.flow and (target.look is None or guessed.leaving):
                _measure(target, guessed.box, guessed.flow, step)
                _hold(target, guessed.box, 0.5 + 0.4 * guessed.flow.support, step)
            else:
                coast(target, step, moves=recipe.flow)
                glimpse = glimpses.get(target)
                # With neither flow nor a wide search, the best candidate is all there is to go by.
                blind_faith = not (recipe.flow or recipe.wide_search)
                if glimpse and (blind_faith or (glimpse.sighting.presence > HINT and not guessed.cut)):
                    target.box = around(centre(_corrected(target, glimpse.box)), target.box[2:])
                    target.leave_footprint(step.after.stamp)

        crew.each(guesses, settle)

    def _follow_model(self, target: Target, guessed: Guess, find: Find, step: Step) -> None:
        sighting, flow = find.sighting, guessed.flow
        pose = sighting.view.pose.copy()
        if not self._recipe.gaussian_candidates:
            support = flow.support if flow and self._recipe.flow else 0.0
            pose[2:] = 0 if guessed.cut else target.sizing.damped(pose[2:], sighting.cues.likeness, support)
            if target.hits > 1 and step.after.stamp - target.detected_at < FRESH_DETECTION:
                pose[:2] *= 1 - FLOW_SHARE * support  # flow is finer, and a detector will undo its drift
        box = _corrected(target, find.window.box_at(pose))
        if target.state == "tracking":
            if not _agrees(flow, box):  # too fast for the first try, or it followed something else
                sizes = box[2:] / guessed.box[2:] * target.box[2:] if flow else box[2:]
                misplaced = flow is not None or abs(pose[0]) + abs(pose[1]) > SAME_THING
                flow = step.flow(target.box, box) if misplaced else None
                flow = flow if _agrees(flow, box) else None
                if flow and self._recipe.flow:
                    sizes = sizes + flow_trust(flow, step.exposure_gap) * (flow.box[2:] - sizes)
                box = around(centre(box), sizes)
            _measure(target, box, flow, step)
        elif step.seconds > SHORTEST_STEP:
            target.motion.looming.coast(step.seconds)
        _hold(target, box, sighting.cues.confidence, step)
        _adapt(target, sighting, step)


def stand_still(target: Target, step: Step, *, at_rest: bool) -> None:
    """The picture is the last one again. `at_rest` takes that for a still world, not a stalled camera."""
    if target.state == "tracking":
        target.held_at = step.after.stamp
        if at_rest and step.seconds > SHORTEST_STEP:
            target.motion.observe(np.zeros(2), step.seconds, np.zeros(2))
            target.motion.looming.measure(0.0, 0.0, step.seconds)
    target.leave_footprint(step.after.stamp)


def coast(target: Target, step: Step, *, moves: bool = True) -> None:
    """Nothing was seen: the box keeps its size and moves on, and the model learns nothing."""
    if target.state == "tracking":
        target.state, target.last_seen = "coasting", target.box
    if moves:
        target.box = target.motion.drift(target.box, step.seconds, step.camera)
    if step.seconds > SHORTEST_STEP:
        target.motion.coast(step.seconds, step.camera)
    target.confidence = 0.45 * math.exp(min(target.held_at - step.after.stamp, 0))
    target.leave_footprint(step.after.stamp)


def _believes(target: Target, sighting: Sighting, guessed: Guess) -> bool:
    return sighting.presence > (RESUME if target.state != "tracking" else HOLD_CUT if guessed.cut else HOLD)


def _resume(target: Target, find: Find, step: Step, *, strayed: bool) -> None:
    """Jump to where the wide search found it. The jump is no motion."""
    assert target.look
    if strayed:
        target.look.fall_back()
    target.sizing.confirm()
    target.motion.looming.coast(step.seconds)
    _hold(
        target,
        _corrected(target, around(centre(find.box), find.window.box[2:])),
        find.sighting.cues.confidence,
        step,
    )
    _adapt(target, find.sighting, step)


def _corrected(target: Target, learned: Array) -> Array:
    """From the box that the model learned to the box that detections have made of it."""
    return learned if target.anchor is WHOLE else placed(relative(WHOLE, target.anchor), learned)


def _agrees(flow: Flow | None, box: Array) -> bool:
    if flow is None:
        return False
    across, down = ((centre(flow.box) - centre(box)) / box[2:]).tolist()
    return max(abs(across), abs(down)) <= SAME_THING


def _measure(target: Target, box: Array, flow: Flow | None, step: Step) -> None:
    if step.exposure_gap <= SHORTEST_STEP:
        return
    shift = centre(flow.box if flow else box) - centre(target.box)
    target.motion.observe(shift, step.exposure_gap, step.camera)
    if flow:
        target.motion.looming.measure(flow.growth, flow.growth_std, step.exposure_gap)
    else:
        target.motion.looming.coast(step.seconds)


def _hold(target: Target, box: Array, confidence: float, step: Step) -> None:
    sides, most = box[2:].tolist(), 4 * max(step.after.picture.size)
    if min(sides) < LEAST_SIDE or max(sides) > most:
        box = around(centre(box), box[2:].clip(LEAST_SIDE, most))
    target.box = target.last_seen = box
    target.state, target.confidence, target.held_at = "tracking", confidence, step.after.stamp
    target.leave_footprint(step.after.stamp)


def _adapt(target: Target, sighting: Sighting, step: Step) -> None:
    assert target.look
    now = step.after.stamp
    target.look.habit.get_used_to(sighting.cues, step.seconds)
    # A new proposer has seen one view, so it learns from more of the first frames.
    every = ADAPT_EVERY * (2 if sighting.cues.strength > UNCHANGED else 1)
    if sighting.presence > ADAPT and now - target.adapted_at >= min(every, (now - target.born) / 3):
        target.look.adapt(sighting.view)
        target.adapted_at = now
