"""What the command line costs beyond the tracker, and how that grows with a recording's length.

    python benchmarks/replay.py [--frames 60] [--repeats 3]

For each form of the rendered drive:

- reading: the processor time of a whole job that writes rows, over that of its `Tracker` and of only
  decoding its frames, less one. The median of the repeats.
- the whole command's processor time and peak memory, and the same for ten times the frames.
"""

import argparse
import re
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import av
from replay_inputs import Input, Shot, decode, record, shoot
from tables import print_table

from pst_tracker_ros import Tracker
from pst_tracker_ros.geometry.boxes import Array
from pst_tracker_ros.recordings.job import TrackJob
from pst_tracker_ros.recordings.video.decoding import Converter, prepare

DETECT_EVERY = 3
# A child's ru_maxrss starts at its parent's size, so the command reads its own peak.
MEASURED = """
import atexit, pathlib
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
from pst_tracker_ros.cli.main import main
main()
"""
TIMED = "import atexit, time; atexit.register(lambda: print('Seconds:', time.process_time()))"


def play(path: Path) -> Iterator[Array]:
    with av.open(str(path)) as container:
        prepare(container.streams.video[0].codec_context)
        yield from map(Converter(), container.decode(video=0))


def overhead(given: Input, shots: list[Shot], frames: int, repeats: int) -> float:
    """The tracker is timed inside the job, since two runs differ by more than the reading takes."""
    outputs, source = {given.path.parent / "tracks.txt": "mot"}, {"detections": given.detections}
    job = TrackJob(given.path, outputs, source=source, detect_every=DETECT_EVERY, overwrite=True)
    shares = []
    for _ in range(repeats):
        spent: list[float] = []
        with patch.multiple(
            Tracker, __init__=timed(Tracker.__init__, spent), update=timed(Tracker.update, spent)
        ):
            whole: list[float] = []
            timed(job, whole)()
        images = (
            play(given.video) if given.video else (decode(jpeg) for jpeg, _ in islice(cycle(shots), frames))
        )
        timed(deque, spent)(images, 0)
        shares.append(whole[0] / sum(spent) - 1)
    return median(shares)


def timed(work: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        started = time.process_time()
        result = work(*arguments, **keywords)
        seconds.append(time.process_time() - started)
        return result

    return call


def whole_command(command: list[str], given: Input) -> list[str]:
    arguments = [*command, str(given.path), f"--detect-every={DETECT_EVERY}"]
    arguments += [f"--detections={given.detections}"] if given.detections else []
    done = subprocess.run(
        [sys.executable, "-c", TIMED + MEASURED, *arguments], capture_output=True, text=True, check=True
    )
    seconds, peak = (
        float(re.findall(rf"{name}:\s*([\d.]+)", done.stdout)[0]) for name in ("Seconds", "VmHWM")
    )
    return [f"{seconds:.1f}", f"{peak / 1024:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    frames, shots = arguments.frames, shoot(arguments.frames)
    with TemporaryDirectory() as scratch:
        short = record(Path(scratch, "short"), shots, frames)
        long = record(Path(scratch, "long"), shots, 10 * frames)
        track = ["track", "--overwrite", f"--out={scratch}/tracks.txt"]

        def growth(command: list[str], kind: str) -> list[str]:
            return whole_command(command, short[kind]) + whole_command(command, long[kind])

        def rows() -> Iterator[list[str]]:
            for kind, given in short.items():
                yield [kind, f"{overhead(given, shots, frames, arguments.repeats):.1%}", *growth(track, kind)]
            viewable = [*track, f"--out={scratch}/a.mcap", "--viewable"]
            yield ["H.264 bag to --viewable", "", *growth(viewable, "H.264 bag")]
            yield ["H.264 bag to --video", "", *growth([*track, f"--video={scratch}/a.mp4"], "H.264 bag")]
            yield ["H.264 bag, three runs of evaluate", "", *growth(["evaluate", "--late=0"], "H.264 bag")]

        headings = ["input", "reading", "s", "MB", "s, tenfold", "MB, tenfold"]
        print_table(f"{frames} frames, and {10 * frames}", headings, rows())


if __name__ == "__main__":
    main()
