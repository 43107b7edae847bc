"""Checks what callers pass in. A bad box costs only itself."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from ..class_names import class_key, class_name
from ..config import Config
from ..errors import InputError
from ..geometry.boxes import Array, area, clip
from ..limits import MAX_DETECTIONS, MAX_IMAGE_SIDE, MAX_PIXELS
from ..objects import Detection, Report

LEAST_SIDE = 1.0  # pixels of a box that must lie in the image
LARGEST_BOX = 8  # times the image's longer side
MOST_MASKED = 0.75  # a box with more of itself on the bonnet is the bonnet, or a reflection in it
UNKNOWN_SCORE = 0.5
SCORE_ROUNDING = 1e-3


@dataclass(frozen=True)
class Message:
    """The detections of one message."""

    detections: list[Detection]
    stamp: float
    pinned: bool
    refusal: str | None = None
    """Why a box of it was refused, if one was."""


def checked_stamp(stamp: Any) -> float:
    try:
        seconds = float(stamp)
    except (TypeError, ValueError):
        seconds = math.nan
    if not math.isfinite(seconds):
        raise InputError(f"the stamp must be a finite number of seconds, not {stamp!r}")
    return seconds


def checked_image(image: Any) -> Array:
    """The image, as an array that nobody will write to."""
    if not isinstance(image, np.ndarray):
        hint = "; cv2.imread gives None for a file that it cannot read" if image is None else ""
        raise InputError(f"the image must be a NumPy array, not {type(image).__name__}{hint}")
    if image.dtype != np.uint8:
        raise InputError(f"the image must be of type uint8, not {image.dtype}")
    if image.ndim == 3 and image.shape[2] == 1:
        image = image[..., 0]
    if image.ndim < 2 or image.shape[2:] not in ((), (3,)) or image.size == 0:
        raise InputError(
            f"the image must be height × width × 3 (BGR) or height × width (grey), not {image.shape}"
        )
    height, width = image.shape[:2]
    if width * height > MAX_PIXELS or max(width, height) > MAX_IMAGE_SIDE:
        raise InputError(
            f"the image of {width} × {height} is past the limit of {MAX_PIXELS // 10**6} megapixels "
            f"and {MAX_IMAGE_SIDE} pixels a side"
        )
    return np.array(image, order="C") if image.flags.writeable else np.ascontiguousarray(image)


def checked_message(detections: Iterable[Detection], stamp: float, pinned: bool, report: Report) -> Message:
    if not isinstance(detections, Iterable):
        raise InputError(f"the detections must be a list of Detection, not {type(detections).__name__}")
    given = list(islice(detections, MAX_DETECTIONS + 1))
    if len(given) > MAX_DETECTIONS:
        text = f"more than {MAX_DETECTIONS} detections at {stamp:.3f} s; none is used"
        report("too_many_detections", text)
        return Message([], stamp, pinned, text)
    good, refusal = [], None
    for detection in given:
        try:
            good.append(_checked_detection(detection))
        except InputError as error:
            report("bad_box", refusal := f"a detection at {stamp:.3f} s is not used: {error}")
    for index, detection in enumerate(good):
        if not 0 <= detection.score <= 1 + SCORE_ROUNDING:
            good[index] = replace(detection, score=UNKNOWN_SCORE)
            text = f"the score {detection.score:g} at {stamp:.3f} s is outside 0 to 1"
            advice = "If the detector gives per cent, divide its scores by 100"
            report("score_range", f"{text}, and counts as {UNKNOWN_SCORE}. {advice}")
    return Message(good, stamp, pinned, refusal)


def _checked_detection(detection: Detection) -> Detection:
    try:
        left, top, width, height = map(float, detection.box)
        score = 1.0 if detection.score is None else float(detection.score)
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{detection!r} is not a Detection with a box of four numbers and a score") from None
    box = (left, top, width, height)
    if not all(map(math.isfinite, box)):
        raise InputError(f"its box {box} is not finite")
    if min(width, height) < LEAST_SIDE:
        raise InputError(f"its box {box} is empty: left, top, width and height are in pixels")
    if not math.isfinite(score):
        raise InputError(f"its score {score} is not finite")
    return Detection(box, score, "" if detection.label is None else str(detection.label))


def masked_size(size: tuple[int, int], config: Config) -> tuple[int, int]:
    """The part of the image above the bonnet."""
    return size[0], max(round(size[1] * (1 - config.bonnet)), 1)


def in_image(message: Message, size: tuple[int, int], config: Config, report: Report) -> Message:
    """With named boxes in the image's pixels, and without those that are off it or on the bonnet."""
    given = np.array([detection.box for detection in message.detections]).reshape(-1, 4)
    boxes = given if message.pinned else _from_detector(given, size, config)
    with np.errstate(over="ignore"):
        inside, shown = clip(boxes, size), clip(boxes, masked_size(size, config))
    misfits = (inside[:, 2:].min(1) < LEAST_SIDE) | (boxes[:, 2:].max(1) > LARGEST_BOX * max(size))
    masked = shown[:, 3] < LEAST_SIDE if message.pinned else area(shown) <= (1 - MOST_MASKED) * area(inside)
    kept, refusal = [], message.refusal
    for detection, box, misfit, hidden in zip(
        message.detections, boxes.tolist(), misfits, masked, strict=True
    ):
        if misfit:
            where = f"at {message.stamp:.3f} s lies outside the {size[0]} × {size[1]} image"
            hint = ". If the detector counts pixels of its own, set detector_width and detector_height"
            report(
                "outside_image", refusal := f"the box {detection.box} {where}{'' if message.pinned else hint}"
            )
        elif not hidden:
            kept.append(
                Detection(tuple(box), detection.score, class_name(detection.label, config.class_names))
            )
        elif message.pinned:
            report("outside_image", f"the target {detection.box} lies under the mask of the setting 'bonnet'")
    return replace(message, detections=kept, refusal=refusal)


def of_classes(detections: list[Detection], config: Config) -> list[Detection]:
    wanted = {class_key(class_name(name, config.class_names)) for name in config.classes}
    return [one for one in detections if not wanted or class_key(one.label) in wanted]


def _from_detector(boxes: Array, size: tuple[int, int], config: Config) -> Array:
    if not config.detector_width:
        return boxes
    own = np.array([config.detector_width, config.detector_height])
    scale = size / own
    in_corner = config.detector_padding == "bottom_right"
    if config.detector_letterbox or in_corner:
        scale[:] = scale.max()
    bars = 0 if in_corner else (own - size / scale) / 2
    return np.concatenate([(boxes[:, :2] - bars) * scale, boxes[:, 2:] * scale], axis=1)
