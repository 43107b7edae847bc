"""The `status` topic: what each frame's result is worth, and why."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..objects import Problem
from .common import Make

if TYPE_CHECKING:
    from ..tracking.tracker import Tracker

# DiagnosticStatus's OK, WARN, ERROR and STALE
_LEVELS = {"complete": b"\0", "degraded": b"\1", "blind": b"\2", "skipped": b"\3"}


def status_causes(tracker: "Tracker") -> list[Problem]:
    """What keeps its last result from being complete. Classes that the user left out do not."""
    faults = dict.fromkeys([*tracker.concerns, *tracker.detector_faults])
    return [fault for fault in faults if fault.kind != "other classes"]


def status_message(make: Make, header: Any, verdict: str, causes: Iterable[Problem]) -> Any:
    """A cause makes a complete result degraded. Of several of one kind, the first is given."""
    reasons: dict[str, str] = {}
    for cause in causes:
        reasons.setdefault(cause.kind.replace(" ", "_"), cause.message)
    verdict = "degraded" if reasons and verdict == "complete" else verdict
    status = make(
        "diagnostic_msgs/msg/DiagnosticStatus",
        level=_LEVELS[verdict],
        name=verdict,
        message=" | ".join(reasons.values()),
        hardware_id=header.frame_id,
        values=[make("diagnostic_msgs/msg/KeyValue", key=kind, value=text) for kind, text in reasons.items()],
    )
    return make("diagnostic_msgs/msg/DiagnosticArray", header=header, status=[status])
