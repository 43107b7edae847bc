"""One tracker on one recording: the piece of work that is sent to a process or a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..config import Config
from ..errors import InputError
from ..recordings.events import Problems
from ..recordings.recording import Recording
from ..recordings.replay import schedule
from ..threads import limit_threads
from . import many, single
from .alarms import lead_warnings, measure_warnings
from .classes import ClassChoice
from .collision import CollisionErrors
from .hota import Results, score_tracks
from .metres import measure_metres
from .moments import timeline, worst_moments
from .pairing import labelled_frames
from .plan import Plan
from .reliability import measure_reliability
from .scores import Comparison, Reliability, Samples, Score, TargetScore
from .targets import Target, find_targets
from .trackers import Stopwatch, Timed, TrackerUnderTest, start
from .truth import read_distances, read_truth

_LABELS = {
    "otb": "OTB labels",
    "kitti": "KITTI labels",
    "mot": "MOTChallenge labels",
    "topic": "Labels in bags",
}


@dataclass(frozen=True)
class _Outcome:
    benchmark: str
    comparisons: Sequence[Comparison]
    collisions: CollisionErrors
    targets: Sequence[TargetScore] = ()
    trackeval: Results | None = None
    reliability: Reliability | None = None
    samples: Samples = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    path: Path
    tracker: TrackerUnderTest
    detect_every: int | None
    """None for the protocol `single`."""
    plan: Plan

    def __call__(self) -> Score:
        config = self.tracker if isinstance(self.tracker, Config) else Config(threads=1)
        recording, stopwatch = self.plan.open(self.path, config), Stopwatch(config.threads)
        problems = Problems(recording.name)
        with limit_threads(config.threads):
            if self.detect_every:
                outcome = self._many(recording, stopwatch, problems, self.detect_every)
            else:
                outcome = self._single(recording, stopwatch, problems)
            pictured = self.plan.pictures and self.detect_every in (None, self.plan.detect_every[0])
            moments = worst_moments(recording, outcome.comparisons) if pictured else []
        return Score(
            benchmark=outcome.benchmark,
            frames=len(outcome.collisions.stamps),
            frame_ms=stopwatch.frame_ms,
            cpu_ms=stopwatch.cpu_ms,
            targets=list(outcome.targets),
            trackeval=outcome.trackeval or {},
            reliability=outcome.reliability,
            ttc_errors=outcome.collisions.relative,
            ttc_at_rest=outcome.collisions.at_rest,
            samples=outcome.samples,
            timeline=timeline(outcome.comparisons) if pictured else [],
            moments=moments,
            notes=[*recording.warnings, *problems.messages],
        )

    def key(self, fingerprint: str) -> str:
        """Everything that the result depends on, given the fingerprint of the files that it reads."""
        plan = replace(self.plan, detect_every=self.plan.detect_every[:1])
        return f"{replace(self, plan=plan)!r} {fingerprint}"

    def _single(self, recording: Recording, stopwatch: Stopwatch, problems: Problems) -> _Outcome:
        plan = self.plan
        if plan.boxes:
            targets, source, clipped = [Target(1, 0, plan.boxes[0], None)], "Distances", False
        else:
            labels = read_truth(recording, plan)
            targets, source = find_targets(labels, plan.classes), _LABELS[labels.format]
            clipped = labels.format == "kitti"
        if plan.distances:
            if len(targets) != 1:
                raise InputError(f"{plan.distances} describes one target, but the labels have {len(targets)}")
            frames = 1 + max((frame.index for frame in recording.frames()), default=0)
            targets[0].distances = read_distances(plan.distances, frames)
        if not targets:
            problems.once("no_targets", "its labels have no target to follow")

        def new_tracker() -> Timed:
            return Timed(start(self.tracker, problems), stopwatch)

        pursuits, stamps = single.follow_each(recording, targets, new_tracker, clipped=clipped)
        collisions = CollisionErrors(stamps)
        for pursuit in pursuits:
            collisions.add(pursuit.target.distances, pursuit.inverse_ttc)
        scores = [pursuit.score() for pursuit in pursuits if pursuit.boxes]
        samples = {}
        if plan.distances and pursuits:
            samples = lead_warnings(collisions.true_rates(targets[0].distances), pursuits[0].warned)
        comparisons = single.compare(pursuits, stamps)
        return _Outcome(f"{source}, one target at a time", comparisons, collisions, scores, samples=samples)

    def _many(
        self, recording: Recording, stopwatch: Stopwatch, problems: Problems, detect_every: int
    ) -> _Outcome:
        plan = self.plan
        if not recording.has_boxes:
            raise InputError("it has no detections; give --detections, or --protocol single")
        labels = read_truth(recording, plan)
        classes = ClassChoice.for_labels(labels.format, plan.classes)
        tracker = Timed(start(self.tracker, problems), stopwatch)
        config = self.tracker if isinstance(self.tracker, Config) else Config()
        events = many.of_classes(recording.events(), classes, config.class_names, problems)
        output = many.collect(schedule(events, detect_every, plan.delay), tracker, problems)
        if config.detector_width:
            output.detections.clear()  # they are not in the labels' pixels
            problems.once("detector_pixels", "unreported is not measured while detector_width is set")
        frames = labelled_frames(labels, output)
        results, comparisons = score_tracks(labels, output, classes.scored)
        if not any(len(comparison.truth) for comparison in comparisons):
            scored = " or ".join(classes.scored) or "target"
            problems.once("no_targets", f"its labels have no {scored} that counts; see --class")
        return _Outcome(
            f"{_LABELS[labels.format]}, many targets" + (f" of {classes}" if classes.given else ""),
            comparisons,
            many.collision_errors(labels.rows, output),
            trackeval=results,
            reliability=measure_reliability(frames, labels, output),
            samples=measure_metres(frames, labels, output)
            | measure_warnings(frames, labels, output, config.vehicle_width),
        )
