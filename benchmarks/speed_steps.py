"""The work that does not come on every frame, and the tracker under a detector's full load."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean, median
from typing import Any

import numpy as np
from speed_frames import missed, modelling_all, time_frame
from speed_loads import RATE, Bench, Load, clip, milliseconds, there_and_back
from tables import print_table

from pst_tracker_ros import Config, Track, Tracker
from pst_tracker_ros.appearance.model import Model
from pst_tracker_ros.appearance.recipe import recipe_for
from pst_tracker_ros.config import SETTINGS
from pst_tracker_ros.geometry.boxes import Array
from pst_tracker_ros.rendering import RenderedFrame

LOAD = Load()
LATE = 6  # frames
DETECT_EVERY = 10
START_UP = """
import json, pathlib, re, sys, time
times = [time.perf_counter()]
import numpy as np
from pst_tracker_ros import Config, Detection, Tracker
times.append(time.perf_counter())
tracker = Tracker(Config(method=sys.argv[1], threads=1))
times.append(time.perf_counter())
image = np.random.default_rng(0).integers(0, 256, (375, 1242, 3), np.uint8)
tracker.update(image, 0, [Detection((600, 160, 60, 48))])
times.append(time.perf_counter())
peak = int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
print(json.dumps([*(1000 * np.diff(times)), peak / 1024]))
"""
START_UP_ROWS = (
    "Start-up: imports",
    "Start-up: `Tracker()`",
    "Start-up: first frame",
    "Peak memory by then, MB",
)


class Probe:
    """A tracker of one method that tells on which frames it learned."""

    def __init__(self, method: str) -> None:
        config = Config(method=method, threads=1)
        recipe, self.updates = recipe_for(config), 0

        def learner(*samples: Any) -> Model:
            self.updates += 1
            return recipe.learner(*samples)

        self.tracker = Tracker(config, recipe=replace(recipe, learner=learner))

    def restart(self) -> float:
        """The extra time of a first frame with a box over one without."""
        first, times = clip(LOAD)[0], []
        for detections in (None, first.detections()):
            self.tracker.reset()
            times.append(milliseconds(self.tracker.update, first.image, 0, detections))
        return times[1] - times[0]

    def relearning(self, frames: int) -> float | None:
        """The extra time of a frame with a model update. None if the method makes none."""
        self.restart()
        times: dict[bool, list[float]] = {True: [], False: []}
        for index, frame in _after_the_first(frames):
            before, detections = self.updates, None if index % DETECT_EVERY else frame.detections()
            spent = milliseconds(self.tracker.update, frame.image, index / RATE, detections)
            times[self.updates > before].append(spent)
        return median(times[True]) - median(times[False]) if times[True] else None

    def catching_up(self, *, known: bool) -> float:
        if known:
            self.restart()
        else:
            self.tracker.reset()
        for index, frame in _after_the_first(LATE + 1):
            self.tracker.update(frame.image, index / RATE)
        return milliseconds(self.tracker.add_detections, clip(LOAD)[1].detections(), 1 / RATE)

    def searching(self) -> float:
        self.restart()
        hidden = [(_without_target(frame), index / RATE) for index, frame in _after_the_first(12)]
        return mean(milliseconds(self.tracker.update, *frame) for frame in hidden)


def _after_the_first(frames: int, load: Load = LOAD) -> list[tuple[int, RenderedFrame]]:
    return list(enumerate(there_and_back(clip(load), frames + 1)))[1:]


def _without_target(frame: RenderedFrame) -> Array:
    """With the scenery from the picture's left edge in its place."""
    left, top, width, height = (round(value) for value in frame.objects[0].box)
    image, rows = frame.image.copy(), slice(top - 4, top + height + 4)
    image[rows, left - 4 : left + width + 4] = frame.image[rows, : width + 8]
    return image


def _steps_of(method: str, bench: Bench) -> dict[str, float | None]:
    probe = Probe(method)
    repeats = range(1 if bench.quick or method == "pst-paper" else 9)
    start_up = json.loads(subprocess.check_output([sys.executable, "-c", START_UP, method]))
    late = f"A box {LATE / RATE:g} s late"
    return {
        **dict(zip(START_UP_ROWS, start_up, strict=True)),
        "Learning a target": median(probe.restart() for _ in repeats),
        "Re-learning it": probe.relearning(3 * bench.frames),
        f"{late}, for a known target": median(probe.catching_up(known=True) for _ in repeats),
        f"{late}, for a new one, learning included": median(probe.catching_up(known=False) for _ in repeats),
        "A frame while the target is missing, wide search included": median(
            probe.searching() for _ in repeats
        ),
    }


def steps(bench: Bench) -> None:
    columns = {method: _steps_of(method, bench) for method in SETTINGS["method"].choices}
    print_table(
        f"Milliseconds for each step, on one thread: {LOAD}.",
        ["Step", *columns],
        ([step, *(_text(column[step]) for column in columns.values())] for step in columns["pst"]),
    )


def _text(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _keeping_up(load: Load, frames: int, *, detector: bool) -> Sequence[object]:
    tracker, shots = modelling_all(load, threads=2), list(there_and_back(clip(load), frames + 1))
    results: list[list[Track]] = []

    def step(index: int) -> None:
        if detector and index > LATE and index % DETECT_EVERY == 0:
            tracker.add_detections(shots[index - LATE].detections(), (index - LATE) / RATE)
        results.append(tracker.update(shots[index].image, index / RATE))

    times = [milliseconds(step, index) for index in range(1, len(shots))]
    name = f"1 frame in {DETECT_EVERY}, {LATE / RATE:g} s late" if detector else "first frame only"
    return (
        name,
        *map(_text, (mean(times), np.percentile(times, 95), max(times))),
        missed(results[-1], shots[-1]),
    )


def headline(bench: Bench) -> None:
    load = Load(targets=30)
    print_table(
        f"`Tracker` on two threads with every target modelled: {load}. At {RATE} Hz a frame lasts "
        f"{1000 / RATE:.1f} ms.",
        ["Detections", "Mean ms", "95th percentile", "Worst", "Targets lost"],
        (_keeping_up(load, 3 * bench.frames, detector=detector) for detector in (False, True)),
    )

    def rows() -> Iterator[list[str]]:
        probe = Probe("pst")
        learning, nano = (
            median(probe.restart() for _ in range(bench.frames // 2)),
            time_frame("NanoTrack", LOAD, bench),
        )
        yield ["pst", _text(learning), _text(nano and nano.ms), _text(nano and learning / nano.ms)]

    headings = ["Method", "Learning, ms", "A NanoTrack frame, ms", "Ratio"]
    print_table(f"Learning one target, on one thread: {LOAD}.", headings, rows())
