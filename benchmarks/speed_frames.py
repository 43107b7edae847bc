"""The time of a frame through `Tracker`, and through OpenCV's trackers on the same frames."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import mean, median

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from speed_loads import FOUR_K, FULL_HD, KITTI, RATE, VGA, Bench, Load, clip, milliseconds, there_and_back
from tables import print_table

from pst_tracker_ros import Config, InputError, Track, Tracker
from pst_tracker_ros.drawing import draw_tracks
from pst_tracker_ros.evaluation import OpenCvPeer
from pst_tracker_ros.geometry.boxes import Array, overlap
from pst_tracker_ros.rendering import RenderedFrame

SIZES = [Load(size) for size in (VGA, KITTI, FULL_HD, FOUR_K)]
HEIGHTS = [Load(FULL_HD, height=height) for height in (8, 200, 800)]
COUNTS = [Load(targets=targets) for targets in (1, 3, 10, 30, 100)]
MOST_TARGETS = {"pst-paper": 10, "CSRT": 10}  # more would take minutes
CELL_MS = 1000
PASSES = 3  # over a row, of which the best counts: other work on the machine only ever adds time
FEWEST_FRAMES = 3
PEERS = {"NanoTrack": "nano", "CSRT": "csrt"}
OURS = {
    "pst": ("pst", 1, False),
    "pst, 2 threads": ("pst", 2, False),
    "pst, with metres": ("pst", 1, True),
    "dlr": ("dlr", 1, False),
    "pst-paper": ("pst-paper", 1, False),
}

Update = Callable[[Array, float], list[Track]]


@dataclass(frozen=True, order=True)
class Timing:
    ms: float
    missed: int
    """Targets with no box on them at the end. A tracker that has let go is quick for the wrong reason."""

    def __str__(self) -> str:
        return f"{self.ms:.1f}" + (f" ({self.missed} lost)" if self.missed else "")


def modelling_all(load: Load, method: str = "pst", threads: int = 1, metres: bool = False) -> Tracker:
    """A tracker that has learned every target on the clip's first frame."""
    config = Config(method=method, threads=threads, max_models=load.targets)
    tracker, first = Tracker(config.updated({"lessons_per_frame": load.targets})), clip(load)[0]
    tracker.set_camera(first.camera if metres else None)
    tracker.update(first.image, 0, first.detections(min_side=1))
    tracker.reconfigure(config)
    return tracker


def _peers(name: str, load: Load, bench: Bench) -> Update:
    first, peers = clip(load)[0], []
    for detection in first.detections(min_side=1):
        peers.append(OpenCvPeer(PEERS[name], bench.nanotrack)())
        peers[-1].update(first.image, 0, [detection])
    return lambda image, stamp: [track for peer in peers for track in peer.update(image, stamp)]


def missed(tracks: list[Track], frame: RenderedFrame) -> int:
    boxes = np.array([track.box for track in tracks], float).reshape(-1, 4)
    return sum(not (overlap(boxes, np.array(item.box)) > 0.3).any() for item in frame.objects)


def _time(update: Update, load: Load, bench: Bench) -> Timing:
    times: list[float] = []
    results: list[list[Track]] = []
    for index, frame in enumerate(list(there_and_back(clip(load), bench.frames + 1))[1:], 1):
        times.append(milliseconds(lambda *given: results.append(update(*given)), frame.image, index / RATE))
        if index >= FEWEST_FRAMES and sum(times) > CELL_MS:
            break
    return Timing(mean(times), missed(results[-1], frame))


def time_frame(name: str, load: Load, bench: Bench) -> Timing | None:
    """None for a load that is too slow to time, and for a peer that is not installed."""
    if load.targets > MOST_TARGETS.get(name, load.targets):
        return None
    if name in OURS:
        return _time(modelling_all(load, *OURS[name]).update, load, bench)
    try:
        return _time(_peers(name, load, bench), load, bench)
    except InputError:
        return None


def _drawing_ms(load: Load) -> float:
    first, tracker = clip(load)[0], Tracker(Config(max_models=0))
    tracker.set_camera(first.camera)
    tracks = tracker.update(first.image, 0, first.detections(min_side=1))
    return median(milliseconds(draw_tracks, first.image, tracks, "", tracker.vehicle) for _ in range(15))


def frames(bench: Bench) -> None:
    names, timings = [*OURS, *PEERS], {}

    def rows() -> Iterator[list[object]]:
        for load in dict.fromkeys([*bench.some(COUNTS), *bench.some(SIZES), *bench.some(HEIGHTS)]):
            passes = [
                [*(time_frame(name, load, bench) for name in names), _time(Tracker().update, load, bench)]
                for _ in range(1 if bench.quick else PASSES)
            ]
            *best, empty = (min(filter(None, column), default=None) for column in zip(*passes, strict=True))
            timings[load] = dict(zip(names, best, strict=True))
            yield [load, *(timing or "-" for timing in best), f"{empty.ms:.1f}", f"{_drawing_ms(load):.1f}"]

    print_table(
        "Mean milliseconds for a frame with no detections, once every target has its model: the best of "
        f"{PASSES} passes. One thread unless the heading says otherwise. Ours include the tracker's own copy "
        "of the image.",
        ["Image, targets × height", *names, "No target", "Drawing"],
        rows(),
    )
    _plot({load.targets: timings[load] for load in bench.some(COUNTS)}, bench)


def _plot(timings: Mapping[int, Mapping[str, Timing | None]], bench: Bench) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name in [*OURS, *PEERS]:
        points = {count: timing.ms for count, row in timings.items() if (timing := row[name])}
        if points:
            axes.loglog(list(points), list(points.values()), "o--" if name in PEERS else "o-", label=name)
    axes.axhline(1000 / RATE, color="grey", linestyle=":", label=f"{RATE} Hz")
    axes.set_xticks(list(timings), list(map(str, timings)))
    axes.minorticks_off()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel=f"Targets in a frame of {KITTI[0]} × {KITTI[1]}", ylabel="Milliseconds for a frame")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(bench.plot, dpi=110)
