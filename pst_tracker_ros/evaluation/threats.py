"""The collision warnings of a run, and its time to collision frame by frame."""

import math
from collections.abc import Sequence

from ..drawing import as_shown, draw_tracks, title
from ..objects import Track, Vehicle
from ..recordings.events import Frame
from .alarms import is_warning
from .matching import SUBMITTED_SCORE
from .moments import as_jpeg
from .scores import Closing, CollisionWarning

MOST_PICTURES = 40  # of one recording
_SAME_WARNING = 1.0  # seconds for which a track's warning may lapse


class WarningLog:
    def __init__(self, *, pictures: bool) -> None:
        self.warnings: list[CollisionWarning] = []
        self._pictures = MOST_PICTURES if pictures else 0
        self._latest: dict[int, CollisionWarning] = {}

    def add(self, frame: Frame, tracks: Sequence[Track], vehicle: Vehicle | None) -> None:
        for track in filter(is_warning, as_shown(tracks, frame.assumed_rate)[0]):
            warning = self._latest.get(track.id)
            if warning is None or abs(frame.stamp - warning["until"]) > _SAME_WARNING:
                is_pictured = len(self.warnings) < self._pictures
                jpeg = (
                    as_jpeg(draw_tracks(frame.image, tracks, title(frame.index, frame.stamp), vehicle))
                    if is_pictured
                    else ""
                )
                warning = self._latest[track.id] = CollisionWarning(
                    frame=frame.index,
                    stamp=frame.stamp,
                    until=frame.stamp,
                    id=track.id,
                    label=track.label[:40],
                    soonest=track.time_to_impact,
                    jpeg=jpeg,
                )
                self.warnings.append(warning)
            warning["until"], warning["soonest"] = frame.stamp, min(warning["soonest"], track.time_to_impact)


def closing_ahead(stamp: float, tracks: Sequence[Track], width: int) -> Closing:
    """Of the likely tracks on the picture's middle column, the one that closes soonest; and any impact."""
    ahead = [
        one for one in tracks if one.score >= SUBMITTED_SCORE and 0 <= width / 2 - one.box[0] <= one.box[2]
    ]
    rates = [one.inverse_ttc for one in ahead if not math.isnan(one.inverse_ttc)]
    soonest = min((one.time_to_impact for one in tracks), default=math.inf)
    return Closing(stamp, max(rates, default=0.0), 1 / max(soonest, 1e-3))
