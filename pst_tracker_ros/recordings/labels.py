"""Boxes as a file or a topic gives them, with frames and pixels counted from 0."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..objects import Box

Format = Literal["otb", "mot", "kitti", "yolo", "coco", "cvat", "bdd", "topic"]

FORMAT_NAMES: dict[Format, str] = {
    "otb": "OTB",
    "mot": "MOTChallenge",
    "kitti": "KITTI",
    "yolo": "YOLO",
    "coco": "COCO",
    "cvat": "CVAT",
    "bdd": "BDD100K",
}
NO_ID = -1
REGION = "DontCare"
"""The class of a box round things that are not labelled one by one, such as a crowd."""


class Label(NamedTuple):
    """One box. What its format lacks keeps the default."""

    frame: int
    id: int
    box: Box
    label: str = ""
    """The class's name, or its number as text."""
    score: float = 1.0
    """In MOTChallenge ground truth, 0 marks a row to ignore."""
    truncated: float = 0.0
    occluded: int = 0
    visibility: float = 1.0
    depth: float | None = None
    """Metres ahead of the camera, to the object's centre."""
    length: float | None = None
    width: float | None = None
    rotation_y: float | None = None
    place: str = ""
    """Where its file has it, such as `line 12`."""
    across: float | None = None
    """Metres to the right of the camera."""

    @property
    def is_region(self) -> bool:
        return self.label.lower() == REGION.lower()


@dataclass(frozen=True)
class Labels:
    format: Format
    rows: list[Label]
    labelled: frozenset[int] | None = None
    """The frames that the file or the topic spoke of. None: all of them."""
    has_ids: bool = True
    """Whether an id follows its object from frame to frame."""


@dataclass(frozen=True)
class BoxFile:
    """A file while it is read."""

    format: Format
    rows: Iterator[Label]
    covered: set[int] = field(default_factory=set)
    """The frames that it speaks of. Empty: all of them."""
