"""The `status` topic: what each frame's result is worth, and why."""

from collections.abc import Iterable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from ..objects import Problem

LEVELS = {
    "complete": DiagnosticStatus.OK,
    "degraded": DiagnosticStatus.WARN,
    "blind": DiagnosticStatus.ERROR,
    "skipped": DiagnosticStatus.STALE,
}


def status_message(header: Any, verdict: str, causes: Iterable[Problem]) -> DiagnosticArray:
    """Of several causes of one kind, the first is given."""
    reasons: dict[str, str] = {}
    for cause in causes:
        reasons.setdefault(cause.kind.replace(" ", "_"), cause.message)
    status = DiagnosticStatus(
        level=LEVELS[verdict],
        name=verdict,
        message=" | ".join(reasons.values()),
        hardware_id=header.frame_id,
        values=[KeyValue(key=kind, value=reason) for kind, reason in reasons.items()],
    )
    return DiagnosticArray(header=header, status=[status])
