"""The wide search: for targets that are missing, and for held ones that no longer look like themselves.

The proposer learns whatever it is on, so it cannot tell that it has slid onto an occluder. The model,
which knows only the views that someone vouched for, can.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..appearance.look import Sighting
from ..appearance.window import CELLS, WIDE_CELLS
from ..geometry.boxes import Array, around, centre, overlap, visible_share
from .crew import Crew
from .history import Frame
from .search import Find, search, window_at
from .step import Guess
from .target import Target

SEARCHES_PER_FRAME = 2
SEARCH_EVERY = 0.06  # seconds
BACKING_OFF = 0.05  # more seconds between searches, for each second unseen
FADING = 0.72  # presence under which a held target is looked for at once
FADING_EVERY = 0.12
DOUBTFUL_LIKENESS = 0.4
DOUBTFUL_EVERY = (0.4, 2.0)  # at first, and at most
SETTLING = 0.4  # more seconds between those searches, for each second in which nothing else was wrong
# What a find must show, and by how much it must beat the box that is held.
PRESENCE = 0.75
PRESENCE_MARGIN = 0.15
LEAST_PRESENCE = 0.62
LIKENESS = 0.5
LIKENESS_MARGIN = 0.18
GLIMPSE = 0.08  # by which the coarse look may fall short of all these
TAKEN_OVERLAP = 0.4
ZOOMS = (1, 1.4, 1, 0.7)  # tried in turn for a held target, whose size may be what is wrong


def recover(
    crew: Crew, guesses: Mapping[Target, Guess], finds: Mapping[Target, Find], frame: Frame
) -> dict[Target, Find]:
    """Search widely for those that have waited longest, then look closely at the best place for each."""
    due = [t for t, guess in guesses.items() if _is_due(t, guess, finds.get(t), frame.stamp)]
    if not due:
        return {}
    due.sort(key=lambda target: (target.state == "lost", target in finds, target.searched_at))
    windows = {}
    for target in due[:SEARCHES_PER_FRAME]:
        target.searched_at, target.searches = frame.stamp, target.searches + 1
        place = _place(target, guesses[target].box, frame, held=target in finds)
        windows[target] = window_at(target, place, WIDE_CELLS)
    closer = {}
    for target, find in search(crew, windows, frame).items():
        others = [g.box for t, g in guesses.items() if t is not target and (t in finds or g.flow)]
        taken = others and overlap(np.array(others), find.box).max() > TAKEN_OVERLAP
        if not taken and _is_better(find.sighting, finds.get(target), GLIMPSE):
            closer[target] = replace(find.window, box=find.box, cells=CELLS)
    close = search(crew, closer, frame)
    return {target: find for target, find in close.items() if _is_better(find.sighting, finds.get(target), 0)}


def _is_due(target: Target, guess: Guess, find: Find | None, now: float) -> bool:
    # While a target goes out by the edge, the best match in reach is its neighbour.
    if target.look is None or target.dismissed or (guess.cut and target.state != "lost"):
        return False
    waited = now - target.searched_at
    if find is None:
        return target.state == "tracking" or waited >= SEARCH_EVERY + BACKING_OFF * (now - target.held_at)
    fading = find.sighting.presence < FADING
    if fading or find.sighting.cues.likeness >= DOUBTFUL_LIKENESS:
        target.doubted_at = now
        return fading and waited >= FADING_EVERY
    return waited >= min(DOUBTFUL_EVERY[0] + SETTLING * (now - target.doubted_at), DOUBTFUL_EVERY[1])


def _place(target: Target, predicted: Array, frame: Frame, *, held: bool) -> Array:
    """In turn where it should be and where it was last seen, at the last size that was confirmed."""
    go_back = not held and (target.searches % 2 or not visible_share(predicted, frame.picture.size))
    box = target.last_seen if go_back else predicted
    zoom = ZOOMS[target.searches % len(ZOOMS)] if held else 1
    return around(centre(box), box[2:] * np.exp(-target.sizing.slack) * zoom)


def _is_better(seen: Sighting, held: Find | None, allowance: float) -> bool:
    presence, likeness = (held.sighting.presence, held.sighting.cues.likeness) if held else (0, 0)
    stronger = seen.presence + allowance > max(PRESENCE, presence + PRESENCE_MARGIN)
    liker = seen.cues.likeness + allowance > max(LIKENESS, likeness + LIKENESS_MARGIN)
    return stronger or (liker and seen.presence + allowance > LEAST_PRESENCE)
