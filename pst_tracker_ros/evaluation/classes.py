"""Which classes a tracker is given, and which of them a benchmark scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..class_names import class_key
from ..errors import InputError

ALL = "all"
KITTI_ROAD_USERS = ("car", "van", "truck", "pedestrian", "cyclist")
_ROAD_CLASSES = (*KITTI_ROAD_USERS, "bus", "bicycle", "motorcycle", "motorbike")  # as detectors name them


def is_class(label: str, wanted: Sequence[str]) -> bool:
    """A box with no class may be anything, and an empty choice takes every class."""
    return not label or not wanted or ALL in wanted or class_key(label) in map(class_key, wanted)


@dataclass(frozen=True)
class ClassChoice:
    """For the protocol `many`."""

    given: tuple[str, ...]
    scored: tuple[str, ...]
    """By HOTA, MOTA and IDF1."""

    @classmethod
    def for_labels(cls, label_format: str, chosen: tuple[str, ...]) -> "ClassChoice":
        """KITTI's rules score one class, but a tracker on a vehicle has to cope with them all at once."""
        if label_format != "kitti":
            return cls(chosen, chosen)
        given = chosen or _ROAD_CLASSES
        candidates = ["car" if name == ALL else class_key(name) for name in given]
        if not (scored := [name for name in candidates if name in ("car", "pedestrian")]):
            raise InputError(f"KITTI's rules score the class car or pedestrian, not {', '.join(chosen)}")
        return cls(given, (scored[0],))

    def __str__(self) -> str:
        if self.given == _ROAD_CLASSES:
            given = "every road class"
        elif not self.given or ALL in self.given:
            given = "every class"
        else:
            given = f"the class{'es' * (len(self.given) > 1)} {', '.join(self.given)}"
        is_all_scored = list(map(class_key, self.given)) == list(map(class_key, self.scored))
        return given if is_all_scored else f"{given}; HOTA, MOTA and IDF1 for {self.scored[0]}"
