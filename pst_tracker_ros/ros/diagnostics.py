"""The node's status on /diagnostics: figures, and in words what is wrong and why."""

from collections.abc import Iterator
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from .pipeline import Pipeline
from .subscription import Subscription, remedy_for_losses

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_IMAGE_TIMEOUT = 1.0  # seconds
_DISCOVERY = 5.0  # seconds that DDS may take to find the publishers; until then their silence is not logged
_PICTURE_STATES = ("black", "white", "frozen")
_TOLERATED_LOSS = 0.1  # of recent frames


class Finding(NamedTuple):
    level: bytes
    kind: str
    message: str


def pipeline_status(pipeline: Pipeline) -> DiagnosticStatus:
    health = pipeline.health
    figures = health.report() | {f"tracks_{state}": n for state, n in pipeline.tracker.census().items()}
    sources = _camera_findings, _tracker_findings, _detector_findings, _vehicle_findings, _delivery_findings
    findings = [finding for source in sources for finding in source(pipeline)]
    if health.uptime > _DISCOVERY:
        for finding in findings:
            health.log(finding.kind, finding.message)
    said = {finding.kind.replace(" ", "_") for finding in findings}
    findings += [
        Finding(WARN, kind, text)
        for kind, text in health.problems.items()
        if health.recent[kind] and kind not in said
    ]
    findings.sort(key=lambda finding: finding.level, reverse=True)
    words = [finding.message for finding in findings] or ["tracking"]
    return DiagnosticStatus(
        level=findings[0].level if findings else OK,
        message=" | ".join([*words, *_missing_options(pipeline)]),
        hardware_id=pipeline.images.topic,
        values=[KeyValue(key=key, value=str(value)) for key, value in figures.items()],
    )


def _camera_findings(pipeline: Pipeline) -> Iterator[Finding]:
    images, health = pipeline.images, pipeline.health
    if (silence := health.silence("frames_received")) > _IMAGE_TIMEOUT:
        text = f"no images on {images.topic} for {silence:.0f} s: {_cause(images)}"
        yield Finding(
            ERROR, "no_images", f"{text}; if so, {remedy_for_losses()}" if images.connected else text
        )
    elif health.recent["frames_malformed"] and health.silence("frames_tracked") > _IMAGE_TIMEOUT:
        yield Finding(ERROR, "no_usable_images", f"no image on {images.topic} can be read")


def _tracker_findings(pipeline: Pipeline) -> Iterator[Finding]:
    tracker = pipeline.tracker
    for concern in tracker.concerns:
        if concern.kind == "no detector":  # of which the node knows more
            continue
        if concern.kind == tracker.blindness:
            state = f"is {concern.kind}" if concern.kind in _PICTURE_STATES else f"is blind ({concern.kind})"
            text = f"{pipeline.images.topic} {state}, so no tracks are sent: {concern.message}"
            yield Finding(ERROR, "blind", text)
        else:
            level = OK if concern.kind == "other classes" else WARN  # the road may well have none of ours
            yield Finding(level, concern.kind, concern.message)


def _detector_findings(pipeline: Pipeline) -> Iterator[Finding]:
    detections, health, tracker = pipeline.detections, pipeline.health, pipeline.tracker
    silence = health.silence("detections_received")
    may_be_silent = tracker.config.detector_silent_when_empty and detections.connected
    if tracker.blindness == "no detector" and health.recent["frames_tracked"]:
        text = f"no usable detections on {detections.topic} and nothing tracked, so no tracks are sent"
        heard = health.counts["detections_received"] and silence < tracker.config.detector_timeout
        cause = "those that come fit no frame; check their stamps" if heard else _cause(detections)
        yield Finding(ERROR, "no_detector", f"{text}: {cause}")
    elif (
        health.counts["detections_received"]
        and 0 < tracker.config.detector_timeout < silence
        and not may_be_silent
    ):
        text = f"no detections on {detections.topic} for {silence:.0f} s, so new targets go unseen"
        yield Finding(WARN, "no_detector", f"{text}: {_cause(detections)}")
    for subscription in (detections, pipeline.targets):
        if mismatch := subscription.mismatch():
            yield Finding(ERROR, f"mismatch {subscription.topic}", mismatch)


def _vehicle_findings(pipeline: Pipeline) -> Iterator[Finding]:
    vehicle = pipeline.vehicle
    for fault in vehicle.faults:
        yield Finding(WARN, fault.kind, fault.message)
    for subscription in (vehicle.info, vehicle.odometry):
        if mismatch := subscription.mismatch():
            yield Finding(WARN, f"mismatch {subscription.topic}", mismatch)


def _missing_options(pipeline: Pipeline) -> Iterator[str]:
    """Inputs that a vehicle need not have, so that their lack is no fault."""
    vehicle, camera, base = pipeline.vehicle, pipeline.tracker.camera, pipeline.tracker.config.base_frame
    if not vehicle.messages.calibration:
        yield f"no metres: no calibration has come on {vehicle.info.topic}"
    elif camera and not camera.position and not vehicle.messages.fault:
        yield f"no metres: TF does not join {base} to {vehicle.messages.frame!r}, and camera_z is not set"
    if not vehicle.has_odometry:
        yield f"no odometry has come on {vehicle.odometry.topic}"


def _delivery_findings(pipeline: Pipeline) -> Iterator[Finding]:
    topic, recent = pipeline.images.topic, pipeline.health.recent
    received, skipped, missing = (recent[f"frames_{what}"] for what in ("received", "skipped", "missing"))
    if skipped > _TOLERATED_LOSS * received:
        text = f"cannot keep up with {topic}: skipped {skipped} of the last {received} frames"
        yield Finding(WARN, "behind", f"{text}; raise threads, follow fewer classes or lower the frame rate")
    if missing > _TOLERATED_LOSS * received:
        text = f"{missing} of the last {received + missing} frames on {topic} never arrived"
        yield Finding(ERROR if missing > received else WARN, "missing", f"{text}; {remedy_for_losses()}")


def _cause(subscription: Subscription) -> str:
    return subscription.mismatch() or subscription.likely_cause()
