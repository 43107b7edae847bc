"""Which names in a parameter file are for the tracker. A file may be old, or shared with other nodes."""

import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import Any

from .config import REMOVED, SETTINGS

_ALIKE = 0.8  # by difflib's ratio: one wrong letter in five
_REAL_WORDS = ("speed",)  # a letter away from a setting, and common on a vehicle


def own_parameters(given: Mapping[str, Any], warn: Callable[[str], None]) -> dict[str, Any]:
    """The settings, and their misspellings, which `Config.updated` refuses. The rest get a warning."""
    own, foreign = {}, []
    for name, value in given.items():
        if name in REMOVED and name not in SETTINGS:
            warn(f"the setting '{name}' was removed, and is ignored: {REMOVED[name]}")
        elif any(_is_spelling_of(name, setting) for setting in SETTINGS):
            own[name] = value
        else:
            foreign.append(name)
    if foreign:
        warn(f"ignored what is not a setting of the tracker: {', '.join(map(repr, foreign))}")
    return own


def _is_spelling_of(name: str, setting: str) -> bool:
    """Shared words prove nothing, or `gps_timeout` would be a misspelt `gap_timeout`."""
    if name in _REAL_WORDS:
        return False
    words, right_words = re.findall(r"[^\W_]+", name.lower()), setting.split("_")
    rest = "".join(word for word in words if word not in right_words)
    right_rest = "".join(word for word in right_words if word not in words)
    return sorted(rest) == sorted(right_rest) or SequenceMatcher(None, rest, right_rest).ratio() >= _ALIKE
