"""Which of a bag's topics to read."""

from collections import Counter
from pathlib import Path

from ...errors import InputError

# The node's own outputs and other lookalikes, which are never the camera or the detector.
_NOT_BY_DEFAULT = ("/tracks", "/targets", "/debug_image", "/compressedDepth")


def choose_topic(
    bag: Path,
    counts: Counter[tuple[str, str]],
    types: tuple[str, ...],
    wanted: str | None,
    option: str,
    besides: str | None = None,
) -> str | None:
    """The topic asked for, else the only one of these types, else None. Several are an error."""
    fitting = {name: count for (name, kind), count in sorted(counts.items()) if kind in types and count}
    if wanted is None:
        fitting = {
            name: n for name, n in fitting.items() if name != besides and not name.endswith(_NOT_BY_DEFAULT)
        }
    choices = ", ".join(f"{name} ({count} messages)" for name, count in fitting.items())
    kind = types[0].rsplit("/", 1)[-1]
    if wanted is not None:
        for name in fitting:
            if name.strip("/") == wanted.strip("/"):
                return name
        raise InputError(f"{bag} has no {kind} messages on {wanted}; {option} can be: {choices or 'none'}")
    if len(fitting) > 1:
        raise InputError(f"{bag} has several {kind} topics; choose one with {option}: {choices}")
    return next(iter(fitting), None)
