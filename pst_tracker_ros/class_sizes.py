"""How large the things of each class usually are."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from .errors import ConfigError
from .limits import MAX_TRACKS

SMALLEST, LARGEST = 0.02, 60.0  # metres


class ClassSize(NamedTuple):
    """In metres."""

    length: float
    width: float
    height: float
    spread: float = 0.1
    """The standard deviation of the height, as a share of it."""


_CAR, _PERSON = ClassSize(4.2, 1.75, 1.55, 0.12), ClassSize(0.6, 0.55, 1.7, 0.1)
USUAL_SIZES = {
    # COCO's names. Its trucks run from a pickup to a lorry, and its cars take in vans.
    "car": _CAR,
    "truck": ClassSize(6.0, 2.1, 2.4, 0.28),
    "bus": ClassSize(11.0, 2.5, 3.1, 0.15),
    "train": ClassSize(25.0, 2.6, 3.6, 0.15),
    "person": _PERSON,
    "bicycle": ClassSize(1.7, 0.55, 1.1, 0.15),
    "motorcycle": ClassSize(2.0, 0.75, 1.2, 0.15),
    "dog": ClassSize(0.8, 0.3, 0.55, 0.35),
    "cat": ClassSize(0.5, 0.2, 0.3, 0.25),
    "sheep": ClassSize(1.2, 0.5, 0.85, 0.2),
    "cow": ClassSize(2.3, 0.8, 1.5, 0.2),
    "horse": ClassSize(2.4, 0.7, 1.9, 0.2),
    # KITTI's
    "van": ClassSize(5.0, 1.9, 2.15, 0.15),
    "tram": ClassSize(20.0, 2.5, 3.5),
    "pedestrian": _PERSON,
    "person_sitting": ClassSize(0.8, 0.6, 1.25, 0.12),
    "cyclist": ClassSize(1.75, 0.6, 1.75),
    # Autoware's
    "trailer": ClassSize(10.0, 2.5, 3.3, 0.25),
}
UNKNOWN_SIZE = ClassSize(1.5, 1.2, 1.6, 0.6)

_ENTRY = re.compile(r"(?P<name>.+?)(?P<numbers>(?:[\s:=x×]+\d*\.?\d+){3,4})\s*m?")


@lru_cache(maxsize=8)
def class_sizes(entries: tuple[str, ...]) -> Mapping[str, ClassSize]:
    """By lower-case name: the usual ones, and those of the setting."""
    sizes = dict(USUAL_SIZES)
    for entry in entries:
        found = _ENTRY.fullmatch(entry.strip().lower())
        size = found and ClassSize(*map(float, re.findall(r"[\d.]+", found["numbers"])))
        if not (found and size and SMALLEST <= min(size[:3]) <= max(size) <= LARGEST and 0 < size.spread < 1):
            raise ConfigError(
                "setting 'class_sizes' takes a name, then length, width and height in metres, and perhaps "
                f"a spread under 1, as in 'car 4.2 1.75 1.55', not {entry!r}"
            )
        sizes[found["name"]] = size
    return sizes


@lru_cache(maxsize=2 * MAX_TRACKS)  # votes change only with a detection
def voted_size(votes: tuple[tuple[str, float], ...], entries: tuple[str, ...]) -> ClassSize:
    """A van that a detector takes now for a car and now for a truck lies between them."""
    sizes = class_sizes(entries)
    known = [(weight, sizes[name.lower()]) for name, weight in votes if name.lower() in sizes]
    total = sum(weight for weight, _ in known)
    if total <= sum(weight for _, weight in votes) / 2:
        return UNKNOWN_SIZE
    length, width, height = (sum(weight * size[side] for weight, size in known) / total for side in range(3))
    variance = sum(
        weight * ((size.height * size.spread) ** 2 + (size.height - height) ** 2) for weight, size in known
    )
    return ClassSize(length, width, height, (variance / total) ** 0.5 / height)
