"""Which classes a tracker is given, and which of them a benchmark scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..class_names import class_key, class_name
from ..recordings.events import Boxes, Event, Problems
from ..recordings.labels import Labels

ALL = "all"
KITTI_ROAD_USERS = ("car", "van", "truck", "pedestrian", "cyclist")
KITTI_SCORED = ("car", "pedestrian")  # by the benchmark itself
_MOT_NAMES = (
    "pedestrian, person on vehicle, car, bicycle, motorbike, non motorized vehicle, static person, "
    "distractor, occluder, occluder on the ground, occluder full, reflection, crowd"
)
MOT_CLASSES = {str(number): name for number, name in enumerate(_MOT_NAMES.split(", "), 1)}
_ROAD_CLASSES = (*KITTI_ROAD_USERS, "bus", "bicycle", "motorcycle", "motorbike")  # as detectors name them


def is_class(label: str, wanted: Sequence[str]) -> bool:
    """A box with no class may be anything, and an empty choice takes every class."""
    return not label or not wanted or ALL in wanted or class_key(label) in map(class_key, wanted)


@dataclass(frozen=True)
class ClassChoice:
    given: tuple[str, ...]
    scored: tuple[str, ...]
    """By HOTA, MOTA and IDF1."""

    aliases: tuple[str, ...] = ()
    """Other names and numbers for those classes."""

    @classmethod
    def for_kitti(cls, chosen: tuple[str, ...]) -> "ClassChoice":
        """KITTI's rules score one class, but a tracker on a vehicle has to cope with them all at once."""
        given = chosen or _ROAD_CLASSES
        candidates = ["car" if name == ALL else class_key(name) for name in given]
        return cls(given, (next((name for name in candidates if name in KITTI_SCORED), candidates[0]),))

    def __str__(self) -> str:
        if self.given == _ROAD_CLASSES:
            given = "every road class"
        elif not self.given or ALL in self.given:
            given = "every class"
        else:
            given = f"the class{'es' * (len(self.given) > 1)} {', '.join(self.given)}"
        is_all_scored = list(map(class_key, self.given)) == list(map(class_key, self.scored))
        return given if is_all_scored else f"{given}; HOTA, MOTA and IDF1 for {self.scored[0]}"


def of_classes(
    events: Iterable[Event], choice: ClassChoice, names: tuple[str, ...], problems: Problems
) -> Iterator[Event]:
    seen: set[str] = set()
    wanted, scored_as = (
        [*choice.aliases, *(class_name(name, names) for name in chosen)]
        for chosen in (choice.given, choice.scored)
    )
    for event in events:
        if isinstance(event, Boxes):
            named = [replace(box, label=class_name(box.label, names)) for box in event.detections]
            seen.update(box.label for box in named)
            given = [box for box in named if is_class(box.label, wanted)]
            yield replace(event, detections=given)
        else:
            yield event
    if seen and not any(is_class(label, scored_as) for label in seen):
        scored, found = ", ".join(choice.scored), ", ".join(sorted(seen)[:10])
        problems.once("wrong_class", f"the class {scored} is scored, but the detections are only {found}")


def choose_labels(
    labels: Labels, chosen: tuple[str, ...], names: tuple[str, ...], *, own: bool
) -> tuple[Labels, ClassChoice]:
    """Without those of other classes. KITTI's rules need them all, and leave the others out themselves.

    A class may be chosen by its number or its name. `own` says that the labels are a data set's.
    """
    if labels.format == "kitti":
        return labels, ClassChoice.for_kitti(chosen)
    if not chosen or ALL in chosen:
        return labels, ClassChoice(chosen, chosen)

    def name_of(label: str) -> str:
        is_mots = labels.format == "mot" and (own or not names)
        return MOT_CLASSES.get(label, label) if is_mots else class_name(label, names)

    kinds = {row.label for row in labels.rows if not row.is_region}
    # A label may have MOTChallenge's number for a class that the detector names, or the other way round.
    taken = {kind for kind in kinds if is_class(kind, chosen) or is_class(name_of(kind), chosen)}
    aliases = {*taken, *map(name_of, taken)} - {""}
    # MOT17 marks every row that is no pedestrian's to be ignored, which cannot be meant for a chosen class.
    unmarked = taken - {row.label for row in labels.rows if row.score} - {""}
    rows = [
        row._replace(score=1.0) if row.label in unmarked else row
        for row in labels.rows
        if row.label in taken or row.is_region or (labels.format == "mot" and not row.score)
    ]
    return replace(labels, rows=rows), ClassChoice(chosen, chosen, tuple(sorted(aliases)))
