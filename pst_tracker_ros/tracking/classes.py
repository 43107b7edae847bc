"""A track's class, as a vote of its detections weighted by how likely each is true."""

import math
from collections.abc import Mapping

Votes = Mapping[str, float]

MEMORY_SECONDS = 3.0
MAJORITY = 1.25  # times the votes of the class that it replaces, so that a tie does not flicker
MOST_CANDIDATES = 6


def voted(label: str, votes: Votes, new: Votes, seconds: float) -> tuple[str, Votes]:
    """The class and the votes after `new` ones, `seconds` since the last."""
    kept = math.exp(-seconds / MEMORY_SECONDS)
    total = {name: kept * votes.get(name, 0) + new.get(name, 0) for name in (*votes, *new) if name}
    ranked = sorted(total, key=lambda name: -total[name])[:MOST_CANDIDATES]
    if ranked and total[ranked[0]] > MAJORITY * total.get(label, 0):
        label = ranked[0]
    return label, {name: total[name] for name in ranked}
