"""CVAT's XML, for video (boxes by track) and for images (boxes by picture)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from ...errors import InputError
from ...geometry.boxes import upright_box
from ...objects import Box
from ..labels import NO_ID, BoxFile, Label
from .clip import Clip

_OTHER_SHAPES = {"polygon", "polyline", "points", "ellipse", "cuboid", "mask", "skeleton"}
_KEPT_DEPTH = 3  # a shape in a track or an image; what lies deeper stays until its shape is read


@dataclass
class _Survey:
    images: list[str] = field(default_factory=list)
    span: range = range(0)
    """The frames of the video that the task shows."""


def read_cvat(path: Path, clip: Clip) -> BoxFile:
    survey = _survey(path, clip)
    # A task made from a video names its pictures frame_000000 and on.
    named = clip.frames_named(
        path, survey.images, usual=0 if not clip.pictures and all(map(_is_of_video, survey.images)) else None
    )
    first = clip.first_frame or 0
    # The recording may be the task's own frames, exported with it, and not the video that it sampled.
    is_sample = len(shown := survey.span[: clip.length + 1]) == clip.length and clip.first_frame is None

    def frame_of(number: int) -> int:
        return survey.span.index(number) if is_sample and number in survey.span else number - first

    def labels() -> Iterator[Label]:
        others = 0
        for parent, shape in _elements(path):
            others += shape.tag in _OTHER_SHAPES and parent.tag in ("track", "image")
            if shape.tag != "box" or shape.get("outside") == "1":
                continue
            is_track, name = parent.tag == "track", parent.get("name", "")
            place = f"track {parent.get('id')}, frame {shape.get('frame')}" if is_track else f"image {name}"
            try:
                frame = frame_of(int(shape.attrib["frame"])) if is_track else named[name]
                kind = (parent if is_track else shape).get("label", "")
                identity = int(parent.attrib["id"]) if is_track else NO_ID
                yield Label(frame, identity, _box(shape), kind, _score(shape), place=place[:100])
            except KeyError as error:
                raise InputError(f"{path}, {place[:100]}: it has no {error}") from None
            except ValueError as error:
                raise InputError(f"{path}, {place[:100]}: {str(error)[:200]}") from None
        if others:
            clip.problems.once("other_shapes", f"{path}: left out {others} shapes that are not boxes")

    return BoxFile("cvat", labels(), set(named.values() or map(frame_of, shown)))


def _survey(path: Path, clip: Clip) -> _Survey:
    survey, size = _Survey(), ("", "")
    try:
        for _, element in _elements(path):
            if element.tag == "image":
                survey.images.append(element.get("name", ""))
                size = element.get("width", ""), element.get("height", "")
            elif element.tag == "meta":
                if len(tasks := element.findall("project/tasks/task")) > 1:
                    raise InputError(f"{path} is a project of {len(tasks)} tasks; export one task")
                size = (
                    element.findtext(".//original_size/width", ""),
                    element.findtext(".//original_size/height", ""),
                )
                step = element.findtext(".//frame_filter", "").rpartition("=")[2]
                start, stop = (element.findtext(f".//{end}_frame", "") for end in ("start", "stop"))
                survey.span = range(int(start or 0), int(stop or -1) + 1, int(step or 1))
        clip.check_size(path, *(float(side or 0) for side in size))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{path}: a size or a frame number of the task is wrong: {str(error)[:200]}"
        ) from None
    return survey


def _elements(path: Path) -> Iterator[tuple[Element, Element]]:
    """Each with its parent, when it ends. It is then forgotten, so that a long track takes no memory."""
    trail: list[Element] = []
    try:
        with path.open("rb") as file:
            for event, element in iterparse(file, ("start", "end")):
                if event == "start":
                    if not trail and element.tag != "annotations":
                        raise InputError(f"{path} is not CVAT's XML: it begins with <{element.tag[:40]}>")
                    trail.append(element)
                    continue
                trail.pop()
                if 0 < len(trail) < _KEPT_DEPTH and trail[-1].tag != "meta":
                    yield trail[-1], element
                    trail[-1].remove(element)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ParseError, LookupError) as error:
        raise InputError(f"{path} is not valid XML: {error}") from None


def _is_of_video(name: str) -> bool:
    return name.startswith("frame_")


def _box(shape: Element) -> Box:
    left, top, right, bottom = (float(shape.attrib[name]) for name in ("xtl", "ytl", "xbr", "ybr"))
    turn = math.radians(float(shape.get("rotation", 0)))
    return upright_box((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, turn)


def _score(shape: Element) -> float:
    """A model's, which CVAT keeps as an attribute of the user's own."""
    scores = (shape.findtext(f"attribute[@name='{name}']") for name in ("score", "confidence"))
    return float(shape.get("score") or next(filter(None, scores), 1.0))
