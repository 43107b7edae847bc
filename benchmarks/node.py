"""The node over DDS on loopback: the share of frames answered, and the delay. Prints JSON.

python benchmarks/node.py --size 1920x1080 --targets 10 --transport compressed
"""

import argparse
import json
from typing import Any

from node_link import DETECT_EVERY, DETECTOR_DELAY, linked_node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from pst_tracker_ros import Config
from pst_tracker_ros.rendering import render_crowd
from pst_tracker_ros.ros.messages import header_message, image_message

CLIP_BYTES = 400e6  # the clip is prepared beforehand, so that making frames takes no core from the node


def measure(
    size: tuple[int, int] = (1242, 375),
    targets: int = 3,
    *,
    height: int = 48,
    method: str = "pst",
    transport: str = "raw",
    duration: float = 30.0,
    rate: float = 30.0,
    threads: int = Config.threads,
    best_effort: bool = False,
    everything: bool = False,
) -> dict[str, Any]:
    """Every frame counts, those on which the targets are first learned included."""
    case = dict(locals())
    seconds = min(2.0, CLIP_BYTES / (3 * size[0] * size[1]) / rate)
    clip = []
    for frame in render_crowd(targets, height, size=size, rate=rate, duration=seconds):
        clip.append(
            (image_message(header_message(0, ""), frame.image, transport), frame.detections(min_side=4))
        )
    clip += clip[-2:0:-1]  # there and back, so that the motion has no cut
    reliability = ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE
    settings = {"method": method, "transport": transport, "threads": threads}
    with linked_node(settings, rate, QoSProfile(depth=10, reliability=reliability)) as link:
        if everything:
            link.add_vehicle(frame.camera, frame.speed)
        link.connect([image for image, _ in clip])
        cpu_before, memory = sum(link.process.cpu_times()[:2]), 0.0
        for index in range(round(duration * rate)):
            link.send_image(index, clip[index % len(clip)][0])
            if (seen := index - DETECTOR_DELAY) % DETECT_EVERY == 0:
                link.send_boxes(seen, clip[seen % len(clip)][1])
                memory = max(memory, link.memory_mb())
        cores = (sum(link.process.cpu_times()[:2]) - cpu_before) / duration
    counts = {name: int(link.status[name]) for name in ("tracks_tracking", "unplaced_detections")}
    return case | link.figures(list(link.sent)) | counts | {"cores": round(cores, 2), "memory_mb": memory}


def parser(description: str, duration: float) -> argparse.ArgumentParser:
    """The options that the soak has too."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--size", type=lambda text: tuple(map(int, text.split("x"))), default=(1242, 375))
    options.add_argument("--method", default="pst")
    options.add_argument("--transport", choices=["raw", "compressed"], default="raw")
    options.add_argument("--duration", type=float, default=duration, help="in seconds")
    options.add_argument("--rate", type=float, default=30.0, help="in Hz")
    options.add_argument("--threads", type=int, default=Config.threads)
    return options


if __name__ == "__main__":
    options = parser(__doc__, 30.0)
    options.add_argument("--targets", type=int, default=3)
    options.add_argument("--height", type=int, default=48, help="of a target, in pixels")
    options.add_argument("--best-effort", action="store_true", help="the camera's reliability")
    options.add_argument("--everything", action="store_true", help="with metres, markers and the picture")
    print(json.dumps(measure(**vars(options.parse_args())), indent=2))
