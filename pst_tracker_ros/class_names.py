"""Names for the classes of a detector that sends only their numbers."""

from functools import lru_cache

from .errors import ConfigError

_COCO = """
    person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant,
    stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe,
    backpack, umbrella, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat,
    baseball glove, skateboard, surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl,
    banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch,
    potted plant, bed, dining table, toilet, tv, laptop, mouse, remote, keyboard, cell phone, microwave, oven,
    toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear, hair drier, toothbrush
"""
COCO = tuple(name.strip() for name in _COCO.split(","))
_COCO_UNUSED_IDS = {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}
NUMBERINGS = {
    "coco": dict(enumerate(COCO)),  # as YOLO counts them
    "coco91": dict(zip(sorted(set(range(91)) - _COCO_UNUSED_IDS), COCO, strict=True)),  # the data set's ids
}
_SYNONYMS = {"person": "pedestrian", "motorbike": "motorcycle"}  # to the names that KITTI and Autoware use


@lru_cache(maxsize=8)
def class_names(entries: tuple[str, ...]) -> dict[int, str]:
    """The setting is the names in order from 0, or the name of a numbering."""
    if len(entries) == 1 and entries[0].lower() in NUMBERINGS:
        return NUMBERINGS[entries[0].lower()]
    if numberings := [entry for entry in entries if entry.lower() in NUMBERINGS]:
        raise ConfigError(f"setting 'class_names' must be {numberings[0]} alone, or the names in their order")
    return {number: name for number, name in enumerate(entries) if name}


def class_name(label: str, entries: tuple[str, ...]) -> str:
    """A label that is a name already, or a number that has none, stays."""
    names = class_names(entries)
    if label.strip().isdecimal():
        return names.get(int(label), label) if len(label) < 10 else label
    # ros_deep_learning sends the number as one raw byte.
    is_byte = len(label) == 1 and (ord(label) < ord(" ") or (names and label not in names.values()))
    return names.get(ord(label), str(ord(label))) if is_byte else label


def class_key(name: str) -> str:
    """The same for all ways in which detectors write one class."""
    name = name.strip().casefold()
    return _SYNONYMS.get(name, name)
