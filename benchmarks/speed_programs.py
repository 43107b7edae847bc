"""`pst-tracker track` and the node, each as a process of its own. Every case changes one thing."""

import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from replay import MEASURED
from speed_loads import FOUR_K, FULL_HD, RATE, VGA, Bench, Load, clip, there_and_back
from tables import print_table

from pst_tracker_ros.recordings.video.writer import VideoWriter


@dataclass(frozen=True)
class Case:
    load: Load
    method: str = "pst"
    transport: str = "raw"
    everything: bool = False
    """With metres and the picture: for the node markers too, and for the command H.264 in and out."""

    def __str__(self) -> str:
        return f"{self.method}, {self.load}, {self.transport}" + ", everything" * self.everything


CASES = [
    Case(Load()),
    Case(Load(), transport="compressed"),
    Case(Load(), "dlr"),
    Case(Load(), "pst-paper"),
    Case(Load(targets=10)),
    Case(Load(targets=10), everything=True),
    Case(Load(targets=30)),
    Case(Load(targets=100)),
    Case(Load(VGA)),
    Case(Load(FOUR_K)),
    Case(Load(FOUR_K), everything=True),
    Case(Load(FOUR_K), transport="compressed"),
    Case(Load(FULL_HD, height=8)),
    Case(Load(FULL_HD, height=800)),
]
CASE_HEADING = "Method, image, targets × height"


def _run(*arguments: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"error: the program under test failed:\n{done.stderr}")
    return done


def _record(case: Case, frames: int, scratch: Path) -> list[str]:
    """A folder of BMP or JPEG files. Frames that come again are links, to spare the disk."""
    suffix, folder = ".bmp" if case.transport == "raw" else ".jpg", scratch / "pictures"
    folder.mkdir()
    files = [scratch / f"{index}{suffix}" for index in range(len(clip(case.load)))]
    for file, frame in zip(files, clip(case.load), strict=True):
        cv2.imwrite(str(file), frame.image)
    for index, file in enumerate(there_and_back(files, frames)):
        (folder / f"{index:06}{suffix}").hardlink_to(file)
    return [str(folder)]


def _with_everything(case: Case, frames: int, scratch: Path) -> list[str]:
    """The arguments for an H.264 file and its calibration."""
    camera, video, calibration = clip(case.load)[0].camera, scratch / "in.mp4", scratch / "camera.yaml"
    with VideoWriter(video, RATE) as writer:
        for frame in there_and_back(clip(case.load), frames):
            writer.write(frame.image)
    sizes = dict(zip(("image_width", "image_height"), camera.size, strict=True))
    lens = {"camera_matrix": np.ravel(camera.matrix).tolist(), "distortion_coefficients": [0] * 5}
    calibration.write_text(json.dumps(sizes | {name: {"data": data} for name, data in lens.items()}))
    height = camera.position[2]
    return [str(video), f"--camera={calibration}", f"--set=camera_z={height}", f"--video={scratch}/out.mp4"]


def _track(case: Case, frames: int) -> list[object]:
    boxes = [f"--box={','.join(map(str, item.box))}" for item in clip(case.load)[0].objects]
    with TemporaryDirectory() as scratch:
        given = (_with_everything if case.everything else _record)(case, frames, Path(scratch))
        options = [f"--fps={RATE}", f"--set=method={case.method}", f"--out={scratch}/tracks.txt", *boxes]
        started = time.perf_counter()
        done = _run("-c", MEASURED, "track", *given, *options)
        whole = time.perf_counter() - started
    (peak,), (tracking,) = (
        re.findall(r"VmHWM:\s*(\d+)", done.stdout),
        re.findall(r", in ([\d.]+) s", done.stderr),
    )
    return [case, f"{1000 * float(tracking) / frames:.1f}", f"{whole:.1f}", int(peak) // 1024]


def command(bench: Bench) -> None:
    print_table(
        f"`pst-tracker track` on {3 * bench.frames} BMP (raw) or JPEG (compressed) files. "
        "The time of a frame includes reading it, and its share of loading the backbone and of learning.",
        [CASE_HEADING, "ms for a frame", "Whole command, s", "Peak memory, MB"],
        (_track(case, 3 * bench.frames) for case in bench.some(CASES)),
    )


def _node(case: Case, seconds: float) -> list[object]:
    options = {
        "size": "{}x{}".format(*case.load.size),
        "targets": case.load.targets,
        "height": case.load.height,
        "method": case.method,
        "transport": case.transport,
        "duration": seconds,
    }
    script = str(Path(__file__).with_name("node.py"))
    words = [f"--{name}={value}" for name, value in options.items()] + ["--everything"] * case.everything
    figures = json.loads(_run(script, *words).stdout)
    latency, beyond = (figures.get(name, {}) for name in ("latency_ms", "beyond_tracker_ms"))
    times = [latency.get("p50"), latency.get("p95"), beyond.get("p95")]
    cells = ["-" if value is None else f"{value:.1f}" for value in times]
    return [case, f"{100 * figures['answered']:.0f}", *cells, round(figures["memory_mb"])]


def node(bench: Bench) -> None:
    seconds = 5 * bench.frames / RATE
    print_table(
        f"The node over DDS with default settings, for its first {seconds:g} s at {RATE} Hz, learning "
        "included. Latency runs from publishing an image to receiving its `tracks`.",
        [CASE_HEADING, "Answered, %", "Median ms", "95th percentile", "Beyond `Tracker`, 95th", "Memory, MB"],
        (_node(case, seconds) for case in bench.some(CASES)),
    )
