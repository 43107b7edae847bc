"""COCO's JSON: a data set's annotations, or a detector's list of results."""

import re
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from ..labels import NO_ID, REGION, BoxFile, Label
from .clip import Clip
from .streamed_json import JsonFile


def read_coco(document: JsonFile, clip: Clip) -> BoxFile:
    boxes = "annotations" if document.has("annotations") else ""
    if is_listed := document.has("images", "id"):
        frames = _listed_frames(document, clip)
    else:  # a result's image_id is its picture's name or number
        names: dict[str, None] = {}
        for place, entry in document.entries(boxes):
            with document.reading(place):
                names[str(entry["image_id"])] = None
        frames = dict(clip.frames_named(document.path, names))
    classes = _names(document, "categories")
    identities: dict[str, int] = {}

    def labels() -> Iterator[Label]:
        for place, entry in document.entries(boxes):
            with document.reading(place):
                if (image := str(entry["image_id"])) not in frames:
                    raise ValueError(f"no image has the id {image}")
                if (frame := frames[image]) is not None:
                    yield _label(entry, frame, classes, identities)._replace(place=place)

    covered = {frame for frame in frames.values() if frame is not None and is_listed}
    return BoxFile("coco", labels(), covered)


def _listed_frames(document: JsonFile, clip: Clip) -> dict[str, int | None]:
    """By image id. None for the images of another video."""
    videos, images, sizes = _names(document, "videos"), {}, {}
    for place, entry in document.entries("images"):
        with document.reading(place):
            name = str(entry.get("file_name") or entry["id"])
            folders = [part for part in re.split(r"[/\\]", name)[:-1] if part not in ("img", "img1")]
            video = videos.get(str(entry.get("video_id"))) or "".join(folders[-1:])
            if str(entry["id"]) in images:
                raise ValueError(f"the id {entry['id']} comes twice")
            images[str(entry["id"])] = video, name
            sizes[video] = float(entry.get("width") or 0), float(entry.get("height") or 0)
    own = clip.choose_video(document.path, sizes)
    clip.check_size(document.path, *sizes[own])
    names = [name for video, name in images.values() if video == own]
    frames = clip.frames_named(document.path, names)
    if len(frames) < len(names):
        raise InputError(f"{document.path} lists one file_name under several ids")
    return {key: frames[name] if video == own else None for key, (video, name) in images.items()}


def _names(document: JsonFile, kind: str) -> dict[str, str]:
    names = {}
    for place, entry in document.entries(kind):
        with document.reading(place):
            names[str(entry["id"])] = str(entry.get("name") or entry.get("file_name") or entry["id"])
    return names


def _label(entry: dict[str, Any], frame: int, classes: dict[str, str], identities: dict[str, int]) -> Label:
    if not isinstance(entry["bbox"], list) or len(entry["bbox"]) != 4:
        raise ValueError("bbox must be four numbers: left, top, width and height")
    left, top, width, height = map(float, entry["bbox"])
    fields = {
        key: value for key, value in {**(entry.get("attributes") or {}), **entry}.items() if value is not None
    }
    kind, track = (
        str(fields.get("category_id", "")),
        str(fields.get("track_id", fields.get("instance_id", NO_ID))),
    )
    return Label(
        frame,
        NO_ID if track == str(NO_ID) else identities.setdefault(track, len(identities) + 1),
        (left, top, width, height),
        REGION if int(fields.get("iscrowd", 0)) or int(fields.get("ignore", 0)) else classes.get(kind, kind),
        float(fields.get("score", 1.0)),
    )
