"""Twenty minutes of targets that come and go, with bad messages mixed in. Prints memory and delay as JSON."""

import json
import math
from array import array
from copy import copy
from typing import Any

from node import parser
from node_link import DETECT_EVERY, DETECTOR_DELAY, Link, linked_node

from pst_tracker_ros import Config, Detection
from pst_tracker_ros.limits import MAX_DETECTIONS
from pst_tracker_ros.rendering import render_drive
from pst_tracker_ros.ros.messages import header_message, image_message

BAD_EVERY = 97  # frames; a prime, so that it falls on every part of the scene
WINDOWS = 20


def send_with_fault(link: Link, index: int, image: Any) -> None:
    fault, image = index // BAD_EVERY % 5, copy(image)
    if fault == 0:
        image.data = array("B", image.data[:1000])
    elif fault == 1:
        setattr(image, "encoding" if hasattr(image, "encoding") else "format", "h264")
    link.send_image(index, image, expect_answer=fault > 1)
    if fault == 2:
        link.send_boxes(index, [Detection((math.nan, 0, 10, 10)), Detection((5, 5, 10, 0))])
    elif fault == 3:
        link.send_boxes(index, [Detection((5, 5, 10, 10))] * (MAX_DETECTIONS + 1))
    elif fault == 4:
        link.send_boxes(index - 10_000, [Detection((5, 5, 10, 10))])


def soak(
    size: tuple[int, int] = (1242, 375),
    *,
    method: str = "pst",
    transport: str = "raw",
    duration: float = 1200.0,
    rate: float = 30.0,
    threads: int = Config.threads,
) -> dict[str, Any]:
    """The traffic scene over and over while time runs on, so that each pass brings new targets."""
    case = dict(locals())
    clip = [
        (image_message(header_message(0, ""), frame.image, transport), frame.detections())
        for frame in render_drive("traffic", size=size, rate=rate)
    ]
    length, ends = math.ceil(duration * rate / WINDOWS), []
    with linked_node({"method": method, "transport": transport, "threads": threads}, rate) as link:
        link.connect([image for image, _ in clip])
        for index in range(length * WINDOWS):
            if index % BAD_EVERY == BAD_EVERY - 1:
                send_with_fault(link, index, clip[index % len(clip)][0])
            else:
                link.send_image(index, clip[index % len(clip)][0])
            if (seen := index - DETECTOR_DELAY) % DETECT_EVERY == 0:
                link.send_boxes(seen, clip[seen % len(clip)][1])
            if (index + 1) % length == 0:
                ends.append(
                    (len(link.sent), {"until_s": round((index + 1) / rate), "memory_mb": link.memory_mb()})
                )
    stamps, starts = list(link.sent), [0, *(end for end, _ in ends[:-1])]
    windows = [
        facts | link.figures(stamps[start:end]) for start, (end, facts) in zip(starts, ends, strict=True)
    ]
    memory = max(window["memory_mb"] for window in windows)
    return case | link.figures(stamps) | {"memory_mb": memory, "diagnostics": link.status, "windows": windows}


if __name__ == "__main__":
    print(json.dumps(soak(**vars(parser(__doc__, 1200.0).parse_args())), indent=2))
