"""What the accuracy benchmarks share: their options, runs over several seeds, and the spread of a figure."""

import argparse
import os
import statistics
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from pst_tracker_ros import TrackerError
from pst_tracker_ros.evaluation import Plan, TrackerUnderTest, evaluate
from pst_tracker_ros.evaluation.metrics import METRICS

Variant = Callable[[int], TrackerUnderTest]
"""Gives the tracker for a seed."""


def data_parser(description: str) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    data = os.environ.get("PST_TRACKER_DATA") or None
    options.add_argument("--data", type=Path, default=data, required=not data, help="or $PST_TRACKER_DATA")
    options.add_argument("--jobs", type=int, default=1, help="processes; times mean little with several")
    return options


def parser(description: str) -> argparse.ArgumentParser:
    options = data_parser(description)
    options.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], metavar="SEED")
    return options


def add_choice(options: argparse.ArgumentParser, flag: str, names: Collection[str]) -> None:
    text = f"any of {', '.join(names)}; by default all"
    options.add_argument(flag, nargs="+", choices=list(names), default=list(names), metavar="NAME", help=text)


class Study:
    """Each variant on each recording, once for each seed."""

    def __init__(
        self,
        recordings: Sequence[Path],
        variants: Mapping[str, Variant],
        plan: Plan,
        options: argparse.Namespace,
    ) -> None:
        os.environ["OPENCV_FFMPEG_THREADS"] = "1"  # a decoder that works ahead would add to the times
        self._seeds = options.seeds
        trackers = {f"{name} {seed}": make(seed) for name, make in variants.items() for seed in self._seeds}
        try:
            self._result = evaluate(recordings, trackers, plan, jobs=options.jobs, on_progress=_show_progress)
        except TrackerError as error:
            sys.exit(f"error: {error}")
        if failures := self._result.failures:
            sys.exit("\n".join(f"error: {failure.recording}: {failure.reason}" for failure in failures))

    def values(self, variant: str, figure: str, recording: str | None = None) -> list[float]:
        """One for each seed."""
        return [
            self._result.figures(f"{variant} {seed}", recording=recording)[figure] for seed in self._seeds
        ]


def spread(figure: str, values: Sequence[float]) -> str:
    """The mean and the sample standard deviation."""
    text = METRICS[figure].text
    return text(statistics.mean(values)) + (f" ± {text(statistics.stdev(values))}" if len(values) > 1 else "")


def spread_note(seeds: Sequence[int]) -> str:
    if len(seeds) == 1:
        return f"with the seed {seeds[0]}"
    return f"as the mean ± the standard deviation over the seeds {', '.join(map(str, seeds))}"


def _show_progress(finished: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"{finished} of {total} runs", end="\n" if finished == total else "\r", file=sys.stderr)
