"""Times each method through each interface, with OpenCV's trackers in the same run. Prints Markdown.

    python benchmarks/speed.py [--sections headline frames] [--quick]

headline  30 modelled targets on two threads, and learning against a NanoTrack frame
frames    a frame through Tracker, by image size and by the targets' number and height; draws the plot
steps     start-up, learning, re-learning, late detections and the wide search
command   pst-tracker track
node      the node over DDS, which needs ROS; benchmarks/node.py gives longer runs

Run it on a quiet machine. docs/evaluation.md says where NanoTrack's two files come from.
"""

import argparse
import os
import platform
import sys
from pathlib import Path

import cv2
from speed_frames import PEERS, frames
from speed_loads import Bench
from speed_programs import command, node
from speed_steps import headline, steps
from study import add_choice

from pst_tracker_ros import InputError
from pst_tracker_ros.evaluation import OpenCvPeer
from pst_tracker_ros.threads import limit_threads

SECTIONS = {section.__name__: section for section in (headline, frames, steps, command, node)}
PLOT = Path(__file__).parents[1] / "out/targets.png"


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return (
        f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"Python {platform.python_version()}, OpenCV {cv2.__version__}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_choice(parser, "--sections", SECTIONS)
    folder = os.environ.get("NANOTRACK_DIR") or None
    parser.add_argument("--nanotrack", type=Path, default=folder, metavar="DIR", help="or $NANOTRACK_DIR")
    parser.add_argument("--plot", type=Path, default=PLOT, metavar="FILE", help="by default out/targets.png")
    parser.add_argument("--quick", action="store_true", help="a few frames of a few loads, to see it run")
    options = parser.parse_args()
    options.plot.parent.mkdir(parents=True, exist_ok=True)
    for name, peer in PEERS.items():
        try:
            OpenCvPeer(peer, options.nanotrack)()
        except InputError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
    print(machine())
    with limit_threads(1):  # for the peers; Tracker has a setting of its own
        for name in options.sections:
            SECTIONS[name](Bench(options.quick, options.nanotrack, options.plot))


if __name__ == "__main__":
    main()
