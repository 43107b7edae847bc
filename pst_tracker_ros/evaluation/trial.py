"""One tracker on one recording: the piece of work that is sent to a process or a cluster."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..config import Config
from ..errors import InputError
from ..recordings.events import Problems
from ..recordings.labels import FORMAT_NAMES, Labels
from ..recordings.recording import Recording
from ..recordings.replay import replay, schedule
from ..threads import limit_threads
from . import many, single
from .agreement import Agreement
from .alarms import lead_warnings, measure_warnings
from .classes import ClassChoice, of_classes
from .collision import CollisionErrors
from .held import Held
from .hota import Results, box_f1, score_tracks
from .metres import measure_metres
from .moments import thinned, timeline, worst_moments
from .pairing import labelled_frames
from .plan import Plan, Run
from .reliability import measure_reliability
from .scores import (
    AGREEMENT,
    Closing,
    CollisionWarning,
    Comparison,
    Reliability,
    Samples,
    Score,
    TargetScore,
    Troubles,
)
from .targets import Target, find_targets
from .threats import WarningLog, closing_ahead
from .trackers import Stopwatch, Timed, TrackerUnderTest, start
from .troubles import Survey
from .truth import read_distances, read_truth


@dataclass(frozen=True)
class _Outcome:
    benchmark: str
    frames: int
    comparisons: Sequence[Comparison]
    closing: Sequence[Closing]
    collisions: CollisionErrors = field(default_factory=lambda: CollisionErrors({}))
    targets: Sequence[TargetScore] = ()
    trackeval: Results = field(default_factory=dict)
    held_trackeval: Results = field(default_factory=dict)
    reliability: Reliability | None = None
    samples: Samples = field(default_factory=dict)
    troubles: Troubles | None = None
    warnings: Sequence[CollisionWarning] = ()


@dataclass(frozen=True)
class Trial:
    path: Path
    tracker: TrackerUnderTest
    run: Run
    plan: Plan

    def __call__(self) -> Score:
        config, run = self._config, self.run
        recording, stopwatch = self.plan.open(self.path, config), Stopwatch(config.threads)
        problems = Problems(recording.name)
        if run.protocol != "single" and not recording.has_boxes:
            raise InputError("it has no detections; give --detections, or --protocol single")
        with limit_threads(config.threads):
            protocols = {"single": self._single, "many": self._many, "agreement": self._agreement}
            outcome = protocols[run.protocol](recording, stopwatch, problems)
            moments = worst_moments(recording, outcome.comparisons) if run.shows_errors else []
        closing = outcome.closing if run.shows_threats and not recording.is_rate_assumed else []
        return Score(
            benchmark=outcome.benchmark,
            detector="" if run.protocol == "single" else recording.detector_source,
            frames=outcome.frames,
            frame_ms=stopwatch.frame_ms,
            cpu_ms=stopwatch.cpu_ms,
            targets=list(outcome.targets),
            trackeval=outcome.trackeval,
            held_trackeval=outcome.held_trackeval,
            reliability=outcome.reliability,
            ttc_errors=outcome.collisions.relative,
            ttc_at_rest=outcome.collisions.at_rest,
            samples=outcome.samples,
            troubles=outcome.troubles,
            warnings=list(outcome.warnings),
            closing=thinned(
                closing, lambda one: max(one.impact, one.estimate if one.truth is None else one.truth)
            ),
            timeline=timeline(outcome.comparisons) if run.shows_errors else [],
            moments=moments,
            notes=[*recording.warnings, *problems.messages],
        )

    @property
    def _config(self) -> Config:
        return self.tracker if isinstance(self.tracker, Config) else Config(threads=1)

    def _single(self, recording: Recording, stopwatch: Stopwatch, problems: Problems) -> _Outcome:
        plan = self.plan
        if plan.boxes:
            targets, source, clipped = [Target(1, 0, plan.boxes[0], None)], "Distances", False
        else:
            labels, _ = read_truth(recording, plan, self._config.class_names)
            if not labels.has_ids:
                raise InputError(
                    "its labels have no ids, so no target can be followed alone; give --detections"
                )
            targets, source = find_targets(labels, plan.classes), _source(labels, recording)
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
        comparisons, benchmark = single.compare(pursuits, stamps), f"{source}, one target at a time"
        return _Outcome(
            benchmark, len(stamps), comparisons, collisions.closing, collisions, scores, samples=samples
        )

    def _many(self, recording: Recording, stopwatch: Stopwatch, problems: Problems) -> _Outcome:
        plan, config = self.plan, self._config
        labels, classes = read_truth(recording, plan, config.class_names)
        tracker = Timed(start(self.tracker, problems), stopwatch)
        events = schedule(
            of_classes(recording.events(), classes, config.class_names, problems),
            self.run.detect_every or 1,
            plan.delay,
        )
        log = WarningLog(pictures=self.run.shows_threats)
        output = many.collect(events, Held(tracker, config) if plan.pictures else tracker, problems, log.add)
        if config.detector_width:
            output.detections.clear()  # they are not in the labels' pixels
            problems.once("detector_pixels", "unreported is not measured while detector_width is set")
        frames = labelled_frames(labels, output)
        results, comparisons = score_tracks(labels, output, classes.scored, recording.benchmark)
        if not any(len(comparison.truth) for comparison in comparisons):
            scored = " or ".join(classes.scored) or "target"
            problems.once("no_targets", f"its labels have no {scored} that counts; see --class")
        samples = measure_metres(frames, labels, output) | measure_warnings(
            frames, labels, output, config.vehicle_width
        )
        samples |= {} if labels.has_ids else {"box_f1": box_f1(comparisons)}
        held: Results = {}
        if output.held:
            held, compared = score_tracks(
                labels, replace(output, tracks=output.held), classes.scored, recording.benchmark
            )
            samples |= {} if labels.has_ids else {"held_box_f1": box_f1(compared)}
        collisions = many.collision_errors(labels.rows, output)
        closing = collisions.closing or [
            closing_ahead(output.stamps[frame], tracks, output.sizes[frame][0])
            for frame, tracks in output.tracks.items()
        ]
        return _Outcome(
            f"{_source(labels, recording)}, many targets" + (f" of {classes}" if classes.given else ""),
            len(output.stamps),
            comparisons,
            closing,
            collisions,
            trackeval=results,
            held_trackeval=held,
            reliability=measure_reliability(frames, labels, output),
            samples=samples,
            warnings=log.warnings,
        )

    def _agreement(self, recording: Recording, stopwatch: Stopwatch, problems: Problems) -> _Outcome:
        plan, run, config = self.plan, self.run, self._config
        agreement, survey, log = Agreement(config), Survey(config), WarningLog(pictures=run.shows_threats)
        classes = ClassChoice(plan.classes, plan.classes)
        events = agreement.noting(
            of_classes(survey.noting(recording.events()), classes, config.class_names, problems)
        )
        tracker = Held(Timed(start(self.tracker, problems), stopwatch), config)
        frames, closing = 0, []
        every, delay = run.detect_every or 1, plan.delay + run.late
        for frame, tracks in replay(events, tracker, detect_every=every, delay=delay, on_problem=problems):
            frames, blindness = frames + 1, getattr(tracker, "blindness", None)
            published = [] if blindness else tracks
            agreement.add(frame, published, tracker)
            survey.blindness.add(frame.stamp, blindness)
            log.add(frame, published, getattr(tracker, "vehicle", None))
            if run.shows_threats:
                closing.append(closing_ahead(frame.stamp, published, frame.image.shape[1]))
        agreement.settle(math.inf)
        benchmark = AGREEMENT + (f", of {classes}" if classes.given else "")
        outcome = _Outcome(benchmark, frames, agreement.comparisons, closing, samples=agreement.samples)
        if every > 1 or run.late:
            return outcome
        samples, troubles = survey.result(recording.problems.counts + problems.counts, frames)
        samples |= {} if recording.is_rate_assumed else {"warnings": [len(log.warnings)]}
        return replace(outcome, samples=outcome.samples | samples, troubles=troubles, warnings=log.warnings)


def _source(labels: Labels, recording: Recording) -> str:
    if labels.format == "topic":
        return "Labels in bags"
    name = "MOT20" if recording.benchmark == "MOT20" else FORMAT_NAMES[labels.format]
    return f"{name} labels" + " without ids" * (not labels.has_ids)
