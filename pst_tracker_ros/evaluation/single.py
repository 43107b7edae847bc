"""The protocol `single`: one first box, then pixels alone. Each target has a tracker of its own."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..geometry.boxes import Array, centre, clip, overlap
from ..objects import Box, Detection, Problem
from ..recordings.events import Frame, Problems
from ..recordings.recording import Recording
from ..recordings.replay import stale_frames, tell_of_vehicle
from .alarms import is_warning
from .collision import SETTLING
from .scores import OVERLAPS, PIXELS, Comparison, TargetScore
from .targets import Target
from .trackers import Follower


class Pursuit:
    """What became of one target. While no box is reported, the last one stands."""

    def __init__(self, target: Target, first_stamp: float, *, clipped: bool) -> None:
        self.target = target
        self.boxes: dict[int, Array] = {}
        self.reported: set[int] = set()
        self.inverse_ttc: dict[int, float] = {}
        self.warned: dict[int, bool] = {}
        self.ghost: bool | None = None
        self._first_stamp, self._clipped = first_stamp, clipped
        self._box: Box | Array = target.first_box
        self._no_warning = 0.0

    def step(self, tracker: Follower, frame: Frame, image: Array | None, problems: Problems) -> None:
        # The subtraction's rounding error would decide on which frame a timeout falls.
        age = round(frame.stamp - self._first_stamp, 9) if self._first_stamp else frame.stamp
        target = self.target
        motions = tuple(one._replace(stamp=one.stamp - self._first_stamp) for one in frame.odometry)
        tell_of_vehicle(tracker, replace(frame, odometry=motions), problems)
        first, stale = frame.index == target.first, stale_frames(tracker)
        tracks = (
            []
            if image is None
            else tracker.update(image, age, [Detection(target.first_box)] if first else None)
        )
        if stale_frames(tracker) > stale:  # the boxes are those of a later frame
            return
        if tracks and image is not None:
            self.reported.add(frame.index)
            box = np.array(target.first_box if first else tracks[0].box, float)
            self._box = clip(box, (image.shape[1], image.shape[0])) if self._clipped else box
            # A lost target warns of nothing, which is an error unless this tracker never warns.
            self._no_warning = math.nan if math.isnan(tracks[0].inverse_ttc) else 0.0
        if frame.index in target.boxes:
            self.boxes[frame.index] = np.array(self._box, float)
        if target.distances and round(age, 6) >= SETTLING:
            self.inverse_ttc[frame.index] = tracks[0].inverse_ttc if tracks else self._no_warning
            if not math.isnan(self._no_warning):
                self.warned[frame.index] = any(map(is_warning, tracks))
        if frame.index == target.gone:
            self.ghost = bool(tracks)

    def score(self) -> TargetScore:
        boxes, truth = (
            np.array(list(self.boxes.values())),
            np.array([self.target.boxes[i] for i in self.boxes]),
        )
        overlaps, distances = overlap(boxes, truth), np.linalg.norm(centre(boxes) - centre(truth), axis=1)
        followed = self.boxes.keys() - {self.target.first}
        return TargetScore(
            id=self.target.id,
            overlap=float(overlaps.mean()),
            centre_error=float(distances.mean()),
            success=(np.minimum(overlaps, 1)[:, None] > OVERLAPS).mean(0).tolist(),
            precision=(distances[:, None] <= PIXELS).mean(0).tolist(),
            reported=[len(followed & self.reported), len(followed)],
            ghost=self.ghost,
        )


def follow_each(
    recording: Recording, targets: Sequence[Target], start: Callable[[], Follower], *, clipped: bool
) -> tuple[list[Pursuit], dict[int, float]]:
    """All targets in one pass over the frames. Also returns each frame's stamp.

    `clipped` says that the labels end at the image's edge, so that the boxes must too.
    """
    starting = defaultdict(list)
    for target in targets:
        starting[target.first].append(target)
    pursuits: list[Pursuit] = []
    live: dict[Pursuit, Follower] = {}
    stamps = {}
    for frame in recording.frames():
        stamps[frame.index] = frame.stamp
        image = _image(frame, recording.problems) if live or frame.index in starting else None
        for target in starting.pop(frame.index, ()):
            if image is None:
                raise InputError(f"frame {frame.index}, on which target {target.id} starts, cannot be read")
            pursuits.append(Pursuit(target, frame.stamp, clipped=clipped))
            live[pursuits[-1]] = start()
        for pursuit, tracker in list(live.items()):
            pursuit.step(tracker, frame, image, recording.problems)
            if pursuit.target.last is not None and frame.index >= pursuit.target.last:
                del live[pursuit]
    if missing := [frame for frame in starting if frame <= max(stamps, default=frame)]:
        raise InputError(f"frame {min(missing)}, on which a target starts, is missing")
    return pursuits, stamps


def compare(pursuits: Sequence[Pursuit], stamps: dict[int, float]) -> list[Comparison]:
    """A frame's error is one less the mean overlap of its targets."""
    present = defaultdict(list)
    for pursuit in pursuits:
        for frame in pursuit.boxes:
            present[frame].append(pursuit)
    comparisons = []
    for frame, group in sorted(present.items()):
        truth, boxes = (
            np.array([p.target.boxes[frame] for p in group]),
            np.array([p.boxes[frame] for p in group]),
        )
        shown = np.array([frame in pursuit.reported for pursuit in group])
        mean = float(overlap(boxes, truth).mean())
        caption = f"overlap {mean:.2f}" + ("" if shown.all() else f", {(~shown).sum()} not reported")
        comparisons.append(Comparison(frame, stamps[frame], truth, boxes[shown], 1 - mean, caption))
    return comparisons


def _image(frame: Frame, problems: Problems) -> Array | None:
    try:
        return frame.image
    except InputError as error:
        problems(Problem("bad_frame", f"frame {frame.index} counts as one with no box: {error}"))
        return None
