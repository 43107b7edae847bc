"""Checks what callers pass in. A bad box costs only itself."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from ..config import Config
from ..errors import InputError
from ..geometry.boxes import Array, area, clip
from ..limits import MAX_DETECTIONS, MAX_IMAGE_SIDE, MAX_PIXELS
from ..objects import Detection, Report

LEAST_SIDE = 1.0  # pixels of a box that must lie in the image
LARGEST_BOX = 8  # times the image's longer side
MOST_MASKED = 0.75  # a box with more of itself on the bonnet is the bonnet, or a reflection in it


@dataclass(frozen=True)
class Batch:
    """The detections of one message."""

    detections: list[Detection]
    stamp: float
    pinned: bool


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


def checked_batch(
    detections: Iterable[Detection], stamp: float, pinned: bool, report: Report
) -> Batch | None:
    if not isinstance(detections, Iterable):
        raise InputError(f"the detections must be a list of Detection, not {type(detections).__name__}")
    given = list(islice(detections, MAX_DETECTIONS + 1))
    if len(given) > MAX_DETECTIONS:
        report("too_many_detections", f"more than {MAX_DETECTIONS} detections at {stamp:.3f} s; none is used")
        return None
    good = []
    for detection in given:
        try:
            good.append(_checked_detection(detection))
        except InputError as error:
            report("bad_box", f"a detection at {stamp:.3f} s is not used: {error}")
    # A message with nothing but bad boxes does not say that the road is clear.
    return Batch(good, stamp, pinned) if good or not given else None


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
    return Detection(box, min(max(score, 0.0), 1.0), "" if detection.label is None else str(detection.label))


def masked_size(size: tuple[int, int], config: Config) -> tuple[int, int]:
    """The part of the image above the bonnet."""
    return size[0], max(round(size[1] * (1 - config.bonnet)), 1)


def in_image(batch: Batch, size: tuple[int, int], config: Config, report: Report) -> list[Detection] | None:
    """The detections to act on, in the image's pixels. None if not one of them fits the image."""
    kept, misfits = [], 0
    for detection in batch.detections:
        box = (
            np.array(detection.box) if batch.pinned else _from_detector(np.array(detection.box), size, config)
        )
        inside = clip(box, size)
        if inside[2:].min() < LEAST_SIDE or box[2:].max() > LARGEST_BOX * max(size):
            misfits += 1
            where = f"at {batch.stamp:.3f} s lies outside the {size[0]} × {size[1]} image"
            hint = ". If the detector counts pixels of its own, set detector_width and detector_height"
            report("outside_image", f"the box {detection.box} {where}{'' if batch.pinned else hint}")
            continue
        shown = clip(box, masked_size(size, config))
        if batch.pinned and shown[3] < LEAST_SIDE:
            report("outside_image", f"the target {detection.box} lies under the mask of the setting 'bonnet'")
        elif batch.pinned or (
            _is_wanted(detection, config) and area(shown) > (1 - MOST_MASKED) * area(inside)
        ):
            kept.append(replace(detection, box=tuple(box.tolist())))
    return None if misfits and misfits == len(batch.detections) else kept


def _is_wanted(detection: Detection, config: Config) -> bool:
    confident = detection.score >= min(config.continue_score, config.start_score)
    return confident and (not config.classes or detection.label in config.classes)


def _from_detector(box: Array, size: tuple[int, int], config: Config) -> Array:
    if not config.detector_width:
        return box
    own = np.array([config.detector_width, config.detector_height])
    scale = size / own
    if config.detector_letterbox:
        scale[:] = scale.max()
    bars = (own - size / scale) / 2
    return np.concatenate([(box[:2] - bars) * scale, box[2:] * scale])
