"""The trackers to set side by side, from the words that a user gives for them."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..config import SETTINGS
from ..errors import InputError
from ..recordings.parameters import load_config, read_overrides
from .peers import PEERS, OpenCvPeer
from .trackers import TrackerUnderTest


def line_up(
    config: Path | None, overrides: Sequence[str], others: Sequence[str], nanotrack: Path | None = None
) -> dict[str, TrackerUnderTest]:
    """The user's own settings first. Each other one is a method, a peer, a YAML file or `name=value ...`."""
    own, methods = load_config(config, overrides), SETTINGS["method"].choices
    trackers: dict[str, TrackerUnderTest] = {own.method: own}
    for other in map(str.strip, others):
        name = other.lower()
        if name in PEERS:
            trackers[name] = OpenCvPeer(name, nanotrack.absolute() if nanotrack else None)
        elif name in methods:
            trackers[name] = own.updated({"method": name})
        elif re.match(r"\w+\s*=", other):
            trackers[other] = own.updated(read_overrides(re.split(r"[\s,]+(?=\w+\s*=)", other)))
        elif name.endswith((".yaml", ".yml")):
            trackers[other] = load_config(Path(other), overrides)
        else:
            known = ", ".join([*methods, *PEERS])
            raise InputError(f"--compare takes one of {known}, a YAML file, or name=value, not {other!r}")
    return trackers
