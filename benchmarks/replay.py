"""What `pst-tracker track` costs beyond the tracker, and how that grows with a recording's length.

    python benchmarks/replay.py [--frames 150] [--repeats 3]

Prints JSON. For a bag, a KITTI folder and a video of the rendered drive:

- overhead: the time of reading, decoding, tracking and writing rows, over that of only decoding the
  frames and calling `Tracker`, less one. Both include building the tracker. Best of the repeats.
- growth: seconds of tracking and peak memory of the whole command, and the same for ten times the frames.
- help_s: the time of `pst-tracker --help`.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from rosbags.rosbag2 import StoragePlugin, Writer

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.geometry.boxes import Array
from pst_tracker_ros.messages.detections import detections_message
from pst_tracker_ros.messages.detectors import DETECTIONS
from pst_tracker_ros.recordings.bags.definitions import COMPRESSED_IMAGE, standard_types
from pst_tracker_ros.recordings.bags.messages import make_header, make_message
from pst_tracker_ros.recordings.job import TrackJob
from pst_tracker_ros.recordings.video.writer import VideoWriter
from pst_tracker_ros.rendering import render_drive
from pst_tracker_ros.threads import limit_threads

RATE = 10
DETECT_EVERY = 3
COMMAND = [sys.executable, "-m", "pst_tracker_ros.cli"]
# A child's ru_maxrss starts at its parent's size, so the command reads its own peak.
MEASURED = """
import atexit, pathlib
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
from pst_tracker_ros.cli.main import main
main()
"""

Shot = tuple[Array, list[Detection]]
"""A JPEG, and the boxes in it."""


def shoot(frames: int) -> list[Shot]:
    """The drive forwards and then backwards, so that it can be repeated without a cut."""
    drive = islice(render_drive("traffic", rate=RATE), (frames + 1) // 2)
    shots = [(cv2.imencode(".jpg", frame.image)[1].ravel(), frame.detections()) for frame in drive]
    return shots + shots[::-1]


def record(folder: Path, shots: list[Shot], frames: int) -> dict[str, tuple[Path, Path | None]]:
    """Each kind of recording, with its detection file if it needs one."""
    pictures, rows, types = folder / "image_02/0000", folder / "boxes.txt", standard_types()
    pictures.mkdir(parents=True)
    with (
        Writer(folder / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as bag,
        VideoWriter(folder / "drive.mp4", RATE) as video,
        rows.open("w") as text,
    ):
        images = bag.add_connection("/image/compressed", COMPRESSED_IMAGE, typestore=types)
        boxes = bag.add_connection("/detections", DETECTIONS, typestore=types)
        for index, (jpeg, found) in enumerate(islice(cycle(shots), frames)):
            stamp = 10**18 + index * 10**9 // RATE
            header = make_header(stamp, "camera")
            image = make_message(COMPRESSED_IMAGE, header=header, format="jpeg", data=jpeg)
            bag.write(images, stamp, types.serialize_cdr(image, COMPRESSED_IMAGE))
            bag.write(
                boxes, stamp, types.serialize_cdr(detections_message(make_message, header, found), DETECTIONS)
            )
            (pictures / f"{index:06}.jpg").write_bytes(jpeg.tobytes())
            video.write(decode(jpeg))
            for item in found:
                left, top, width, height = item.box
                text.write(
                    f"{index} -1 {item.label} 0 0 0 {left} {top} {left + width} {top + height} {item.score}\n"
                )
    return {"bag": (folder / "bag", None), "folder": (pictures, rows), "video": (folder / "drive.mp4", rows)}


def decode(jpeg: Array) -> Array:
    image = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    assert image is not None
    return image


def play(path: Path) -> Iterator[Array]:
    video = cv2.VideoCapture(str(path))
    while (image := video.read()[1]) is not None:
        yield image


def track_directly(images: Iterable[Array], shots: list[Shot]) -> None:
    config = Config()
    with limit_threads(config.threads):
        tracker = Tracker(config)
        for index, (image, (_, found)) in enumerate(zip(images, cycle(shots))):
            image.flags.writeable = False
            tracker.update(image, index / RATE, None if index % DETECT_EVERY else found)


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def overhead(path: Path, rows: Path | None, shots: list[Shot], frames: int, repeats: int) -> dict[str, float]:
    outputs = {path.parent / "tracks.txt": "mot"}
    job = TrackJob(path, outputs, source={"detections": rows}, detect_every=DETECT_EVERY, overwrite=True)
    direct, replayed = [], []
    for _ in range(repeats):
        images = play(path) if path.is_file() else (decode(jpeg) for jpeg, _ in shots[:frames])
        direct.append(timed(track_directly, images, shots))
        replayed.append(timed(job))
    return {"direct_s": min(direct), "replayed_s": min(replayed), "overhead": min(replayed) / min(direct) - 1}


def whole_command(path: Path, rows: Path | None, frames: int) -> dict[str, float]:
    arguments = [
        "track",
        str(path),
        f"--out={path.parent}/whole.txt",
        "--overwrite",
        f"--detect-every={DETECT_EVERY}",
    ]
    arguments += [f"--detections={rows}"] if rows else []
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *arguments], capture_output=True, text=True, check=True
    )
    wall = time.perf_counter() - started
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", done.stdout)
    (tracking,) = re.findall(r", in ([\d.]+) s", done.stderr)
    return {"frames": frames, "wall_s": wall, "tracking_s": float(tracking), "peak_mb": int(peak) / 1024}


def rounded(figures: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 3) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=150)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    frames, shots = arguments.frames, shoot(arguments.frames)
    helps = [timed(subprocess.check_output, [*COMMAND, "--help"]) for _ in range(5)]
    figures: dict[str, object] = {"help_s": round(min(helps), 3)}
    with TemporaryDirectory() as scratch:
        short = record(Path(scratch, "short"), shots, frames)
        long = record(Path(scratch, "long"), shots, 10 * frames)
        for kind in short:
            once, tenfold = whole_command(*short[kind], frames), whole_command(*long[kind], 10 * frames)
            growth = {name: tenfold[name] / once[name] for name in ("tracking_s", "peak_mb")}
            figures[kind] = {
                **rounded(overhead(*short[kind], shots, frames, arguments.repeats)),
                "once": rounded(once),
                "tenfold": rounded(tenfold),
                "growth": rounded(growth),
            }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
