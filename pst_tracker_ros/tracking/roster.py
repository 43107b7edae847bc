"""A track's life: started by a detection, corrected, missed, merged, withdrawn and forgotten."""

import math
from collections.abc import Sequence

import numpy as np

from ..config import Config
from ..geometry.boxes import Array, clip, overlap, visible_share
from ..limits import MAX_TRACKS
from ..objects import Detection, Report
from .history import Frame
from .step import CUT
from .target import Target

LEAST_VISIBLE = 0.08
CORRECTION_SPAN = 0.07  # seconds after which a track's own box counts for little beside a detection
TWIN_OVERLAP = 0.8
TWIN_SECONDS = 0.3
SAME_BOX_OVERLAP = 0.85
MISS_DOUBT = 0.6  # what a miss leaves of the belief in a track
# Most tracks that a detector misses are false or gone. To outlast a miss, a track needs both of these.
FIRM_BELIEF = 0.85
CLEAR_CONFIDENCE = 0.96


class Roster:
    def __init__(self, report: Report) -> None:
        self.targets: list[Target] = []
        self._report = report
        self._last_id = 0

    @property
    def live(self) -> list[Target]:
        return [target for target in self.targets if target.state != "lost"]

    def apply(
        self,
        detections: Sequence[Detection],
        matches: dict[int, Target],
        frame: Frame,
        pinned: bool,
        config: Config,
    ) -> tuple[list[Target], list[Target]]:
        """Returns the targets that were detected, and those of them to be followed again from `frame`."""
        if not pinned and not frame.fault:
            matched = set(matches.values())
            for target in self.targets:
                if target not in matched:
                    _miss(target, frame, config)
        detected, restarted = [], []
        for index, target in matches.items():
            target.pinned |= pinned
            if frame.stamp >= target.detected_at:  # an older message has nothing to add
                detected.append(target)
                if _hit(target, detections[index], frame, pinned):
                    restarted.append(target)
        started = self._start(detections, matches, frame, pinned, config)
        return detected + started, restarted + started

    def tidy(self, frame: Frame, oldest: float, config: Config) -> None:
        now, size = frame.stamp, frame.picture.size
        for target in self.live:
            visible = visible_share(target.box, size)
            gone = visible < (LEAST_VISIBLE if target.detected_at < now else 1e-9)
            # What vanishes at the image's edge has most likely left by it.
            patience = config.coast_timeout * (visible**4)
            if gone or now - target.held_at > patience:
                target.withdraw(now)
        self._merge_twins(now, size)
        self.targets = [
            t for t in self.targets if t.state != "lost" or now - t.withdrawn_at <= config.lost_timeout
        ]
        for target in self.targets:
            while len(target.trail) > 1 and target.trail[1].stamp <= oldest:
                target.trail.popleft()

    def _start(
        self,
        detections: Sequence[Detection],
        matches: dict[int, Target],
        frame: Frame,
        pinned: bool,
        config: Config,
    ) -> list[Target]:
        boxes = np.array([detection.box for detection in detections]).reshape(-1, 4)
        used = np.array([index in matches for index in range(len(detections))], bool)
        started = []
        for index in sorted(np.flatnonzero(~used).tolist(), key=lambda index: -detections[index].score):
            detection = detections[index]
            if not pinned and detection.score < config.start_score:
                break
            twins = np.flatnonzero(used & (overlap(boxes, boxes[index]) > SAME_BOX_OVERLAP)).tolist()
            given_twice = any(detections[twin].label == detection.label for twin in twins)
            if given_twice or not self._has_room(detection):
                continue
            used[index] = True
            self._last_id += 1
            belief = 1.0 if pinned else detection.score
            target = Target(self._last_id, detection.label, boxes[index], frame.stamp, belief, pinned)
            target.detected_at = target.held_at = target.alone_at = frame.stamp
            target.leave_footprint(frame.stamp)
            self.targets.append(target)
            started.append(target)
        return started

    def _has_room(self, detection: Detection) -> bool:
        if len(self.targets) < MAX_TRACKS:
            return True
        if lost := next((target for target in self.targets if target.state == "lost"), None):
            self.targets.remove(lost)
            return True
        self._report(
            "too_many_tracks", f"the box {detection.box} starts no track: there are {MAX_TRACKS} already"
        )
        return False

    def _merge_twins(self, now: float, size: tuple[int, int]) -> None:
        """Of two that have held one box for a while, the one with less support is withdrawn."""
        held = [target for target in self.targets if target.state == "tracking"]
        crowded = set()
        if len(held) > 1:
            boxes = clip(np.array([target.box for target in held]), size)
            for first, second in zip(
                *np.nonzero(np.triu(overlap(boxes[:, None], boxes) > TWIN_OVERLAP, 1)), strict=True
            ):
                older, younger = held[first], held[second]
                both_detected = (
                    older.detected_at == younger.detected_at > min(older.alone_at, younger.alone_at)
                )
                if older.label != younger.label or both_detected or "lost" in (older.state, younger.state):
                    continue
                crowded |= {older, younger}
                if now - max(older.alone_at, younger.alone_at) >= TWIN_SECONDS:
                    min(
                        younger, older, key=lambda t: (t.pinned, t.detected_at, round(t.confidence, 1))
                    ).withdraw(now, dismissed=True)
        for target in self.targets:
            if target not in crowded:
                target.alone_at = now


def _miss(target: Target, frame: Frame, config: Config) -> None:
    stamp = frame.stamp
    if target.pinned or stamp <= max(target.detected_at, target.missed_at):
        return
    target.misses, target.missed_at = target.misses + 1, stamp
    established = target.hits > 1 and (target.misses > 1 or target.belief >= FIRM_BELIEF)
    clear = target.confidence >= CLEAR_CONFIDENCE and visible_share(target.box, frame.picture.size) >= CUT
    given_up = target.misses > 1 and stamp - target.detected_at >= config.miss_timeout
    target.belief *= MISS_DOUBT
    if given_up or not (established and clear):
        target.withdraw(target.trail[-1].stamp, dismissed=True)


def _hit(target: Target, detection: Detection, frame: Frame, pinned: bool) -> bool:
    """Correct the target. True if its path since `frame` is not to be trusted."""
    box, stamp = np.array(detection.box), frame.stamp
    footprint = target.footprint(stamp)
    restart = not footprint.held or target.state == "lost"
    if restart:
        target.box, target.state, target.confidence = box, "tracking", 1.0
        target.held_at, target.dismissed = stamp, False
        target.leave_footprint(stamp)
    else:
        gain = (
            1.0
            if pinned
            else (1 - math.exp((target.detected_at - stamp) / CORRECTION_SPAN)) * detection.score**2
        )
        target.correct(stamp, _blend(footprint.box, box, gain, frame.picture.size))
    target.sizing.confirm()
    if detection.label and (not target.label or detection.score >= target.belief):
        target.label = detection.label
    target.belief = 1.0 if target.pinned else max(detection.score, (target.belief + detection.score) / 2)
    target.hits, target.misses, target.detected_at = target.hits + 1, 0, stamp
    return restart


def _blend(own: Array, detected: Array, gain: float, size: tuple[int, int]) -> Array:
    """Edge by edge. Where the image cuts the detection, the track keeps what it knows of the rest."""
    ours, theirs = (np.concatenate([box[:2], box[:2] + box[2:]]) for box in (own, detected))
    edges = ours + gain * (theirs - ours)
    edges[:2] = np.where(theirs[:2] <= 1, np.minimum(ours[:2], theirs[:2]), edges[:2])
    edges[2:] = np.where(theirs[2:] >= np.array(size) - 2, np.maximum(ours[2:], theirs[2:]), edges[2:])
    return np.concatenate([edges[:2], edges[2:] - edges[:2]])
