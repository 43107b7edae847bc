"""The colours and the words for a track."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..objects import WARNING_SECONDS, Track

Colour = tuple[int, int, int]
"""Blue, green and red."""

HARMLESS, ON_COURSE, URGENT = (225, 205, 130), (40, 185, 255), (70, 60, 255)
DOUBTFUL = 0.5  # the score under which a track is drawn faintly
INK, PAPER = (240, 240, 240), (38, 32, 28)


def threat_colour(track: Track) -> Colour:
    if track.time_to_impact < WARNING_SECONDS:
        return URGENT
    return ON_COURSE if math.isfinite(track.time_to_impact) else HARMLESS


def is_firm(track: Track) -> bool:
    return track.state == "tracking" and track.score >= DOUBTFUL


def as_shown(tracks: Sequence[Track], assumed_rate: float | None) -> tuple[Sequence[Track], str]:
    """The tracks, and a notice. Where the frame rate is a guess, so is every time to impact."""
    if not assumed_rate:
        return tracks, ""
    timeless = [replace(track, time_to_impact=math.inf) for track in tracks]
    return timeless, f"{assumed_rate:g} Hz assumed: no times to impact"


def caption(track: Track) -> str:
    words = [str(track.id), track.label[:24]]
    if track.body:
        words.append(f"{track.body.distance:.0f} m")
    if track.state != "tracking":
        words.append(track.state)
    if math.isfinite(track.time_to_impact):
        words.append(f"impact {track.time_to_impact:.1f} s")
    return " ".join(filter(None, words))


def title(frame: int, stamp: float) -> str:
    return f"frame {frame}  {stamp:.2f} s"
