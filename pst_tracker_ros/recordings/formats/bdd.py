"""BDD100K's JSON, which is Scalabel's: a list of frames, each with its labels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...errors import InputError
from ..labels import NO_ID, REGION, BoxFile, Label
from .clip import Clip, stem
from .streamed_json import JsonFile

_LABEL_RATE = 5  # Hz, at which BDD100K samples its videos for tracking


class _Entry(NamedTuple):
    video: str
    name: str
    number: int | None


def read_bdd(document: JsonFile, clip: Clip) -> BoxFile:
    listed = "frames" if document.has("frames") else ""
    entries = {}
    for place, entry in document.entries(listed):
        with document.reading(place):
            number = entry.get("frameIndex", entry.get("index"))
            video = str(entry.get("videoName") or entry.get("video_name") or "")
            entries[place] = _Entry(
                video, str(entry.get("name") or ""), None if number is None else int(number)
            )
    own = clip.choose_video(document.path, (entry.video for entry in entries.values()))
    frames = _frames(document, clip, {place: entry for place, entry in entries.items() if entry.video == own})
    identities: dict[str, int] = {}

    def labels() -> Iterator[Label]:
        for place, entry in document.entries(listed):
            with document.reading(place):
                things = list(entry.get("labels") or ()) if place in frames else []
            for number, thing in enumerate(things):
                with document.reading(inner := f"{place}.labels[{number}]"):
                    if thing.get("box2d"):  # lanes and drivable areas have none
                        yield _label(thing, frames[place], identities)._replace(place=inner)

    return BoxFile("bdd", labels(), set(frames.values()))


def _frames(document: JsonFile, clip: Clip, entries: dict[str, _Entry]) -> dict[str, int]:
    """By place. Names go first, since a folder may hold only some of a video's frames."""
    names = [entry.name for entry in entries.values()]
    are_pictures = len(set(names)) == len(names) and all(stem(name) in clip.pictures for name in names)
    if are_pictures or any(entry.number is None for entry in entries.values()):
        frames = clip.frames_named(document.path, names)
        return {place: frames[entry.name] for place, entry in entries.items()}
    numbers = {place: (entry.number or 0) - (clip.first_frame or 0) for place, entry in entries.items()}
    count, step = max(numbers.values()) + 1, clip.rate() / _LABEL_RATE
    # Long enough, and a short file that merely ends early is unlikely to fit this well by chance.
    if not clip.pictures and step > 2 and count > 4 * _LABEL_RATE and abs(clip.length / step - count) <= 2:
        raise InputError(
            f"{document.path} has {count} frames for the {clip.length} of {clip.name}, so it counts them at "
            f"{_LABEL_RATE} Hz; give its folder of pictures with --fps {_LABEL_RATE} in place of the video"
        )
    return numbers


def _label(thing: dict[str, Any], frame: int, identities: dict[str, int]) -> Label:
    left, top, right, bottom = (float(thing["box2d"][name]) for name in ("x1", "y1", "x2", "y2"))
    marks = {name.lower() for name, value in (thing.get("attributes") or {}).items() if value is True}
    track, score = thing.get("id"), thing.get("score")
    return Label(
        frame,
        NO_ID if track is None else identities.setdefault(str(track), len(identities) + 1),
        (left, top, right - left + 1, bottom - top + 1),  # x2 and y2 are the last pixels inside
        REGION if marks & {"crowd", "ignored"} else str(thing.get("category") or ""),
        1.0 if score is None else float(score),
    )
