"""Fails when a figure on real footage is worse than in accuracy.csv by more than its tolerance.

The table has each figure's mean over six seeds, and as its tolerance twice their standard deviation. Another
processor's rounding moves a figure as far as another seed does, so where the first seed falls short, the mean
of three decides. After a change that is meant to move the figures, rewrite the table with

    PST_TRACKER_DATA=FOLDER python test/test_accuracy.py
"""

import csv
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from pst_tracker_ros import Config
from pst_tracker_ros.evaluation import Plan, evaluate
from pst_tracker_ros.evaluation.metrics import METRICS

TABLE = Path(__file__).with_name("accuracy.csv")
SEEDS = (0, 1, 2)
TABLE_SEEDS = range(6)  # three can agree by chance, and then give a tolerance that is narrower than the noise
FEW_CLIPS = ["Crossing", "Deer", "Football1", "KiteSurf", "Man"]
SHORT_CLIPS = [
    *FEW_CLIPS,
    *("Biker", "BlurCar4", "Bolt", "CarScale", "Couple", "Dog", "DragonBaby", "Jogging-1", "Jumping"),
    *("MotorRolling", "MountainBike", "Singer1", "Surfer", "Tiger1"),
]
IN_METRES = [
    "distance_error",
    "distance_error_p90",
    "across_error",
    "parked_speed_error",
    "moving_speed_error",
    "false_warnings",
]
RRC_DRIVES = [f"kitti/image_02/{name}" for name in ("0000", "0001", "0017")]


@dataclass(frozen=True)
class Case:
    recordings: list[str]
    figures: list[str]
    plan: dict = field(default_factory=dict)
    """A Path in it is relative to the data."""
    method: str = "pst"


def otb(clips):
    return [f"otb/{clip}" for clip in clips]


def cars(every, **plan):
    plan |= {"detections": Path("kitti/det_rrc"), "detect_every": [every], "only_class": "car"}
    return Case(RRC_DRIVES, ["hota"], plan)


CASES = {
    "OTB clips under 400 frames": Case(otb(SHORT_CLIPS), ["overlap"]),
    "five OTB clips by pst-paper": Case(otb(FEW_CLIPS), ["overlap"], method="pst-paper"),
    "five OTB clips by dlr": Case(otb(FEW_CLIPS), ["overlap"], method="dlr"),
    "KITTI from first boxes": Case(
        ["kitti"], ["overlap", "reported", "ghosts", "ttc_error"], {"protocol": "single"}
    ),
    **{f"cars detected on 1 frame in {every}": cars(every) for every in (1, 3, 10)},
    "cars detected on 1 frame in 3 and 0.2 s late": cars(3, delay=0.2),
    "road users by a small detector on 1 frame in 3": Case(
        ["kitti"],
        ["hota", "unreported", "phantoms", "score_gap", "ttc_error", *IN_METRES],
        {"detections": Path("kitti/det_nano"), "detect_every": [3], "min_score": 0.25},
    ),
    "people detected on 1 frame in 3": Case(["mot"], ["hota"], {"protocol": "many", "detect_every": [3]}),
    "braking against lidar": Case(
        ["braking/video.mp4"],
        ["ttc_error", "ttc_error_p90", "ttc_at_rest"],
        {"distances": Path("braking/distance.csv"), "boxes": Path("braking/first_box.txt")},
    ),
}


def measure(case, data, seeds, jobs=1):
    """Each figure's value for each seed."""
    plan = {name: data / value if isinstance(value, Path) else value for name, value in case.plan.items()}
    if "boxes" in plan:
        plan["boxes"] = [tuple(map(float, plan["boxes"].read_text().split(",")))]
    trackers = {str(seed): Config(method=case.method, seed=seed, threads=1) for seed in seeds}
    result = evaluate([data / name for name in case.recordings], trackers, Plan(**plan), jobs=jobs)
    assert not result.failures
    return {figure: [result.figures(name)[figure] for name in trackers] for figure in case.figures}


def committed():
    with TABLE.open(newline="") as table:
        rows = list(csv.DictReader(table))
    return {(row["case"], row["figure"]): (float(row["value"]), float(row["tolerance"])) for row in rows}


def test_the_table_has_every_figure_and_no_other():
    assert list(committed()) == [(name, figure) for name, case in CASES.items() for figure in case.figures]


def drops(name, measured):
    for figure, values in measured.items():
        value, (before, tolerance) = np.mean(values), committed()[name, figure]
        loss = before - value if METRICS[figure].higher_is_better else value - before
        if not loss <= tolerance:
            yield f"{figure} went from {before:g} to {value:.3f}, past its tolerance of {tolerance}"


@pytest.mark.parametrize("name", CASES)
def test_no_figure_has_dropped(name, data):
    if any(drops(name, measure(CASES[name], data, SEEDS[:1]))):
        assert not list(drops(name, measure(CASES[name], data, SEEDS)))


def rewrite_table(data):
    lines = ["case,figure,value,tolerance"]
    for name, case in CASES.items():
        for figure, values in measure(case, data, TABLE_SEEDS, os.cpu_count()).items():
            metric = METRICS[figure]
            spread = max(
                np.std(values, ddof=1), 10.0**-metric.decimals
            )  # no finer than the table's last digit
            lines.append(f"{name},{figure},{metric.text(np.mean(values))},{metric.text(2 * spread)}")
            print(lines[-1], flush=True)
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    if not os.environ.get("PST_TRACKER_DATA"):
        sys.exit("Set PST_TRACKER_DATA to the folder of real footage.")
    rewrite_table(Path(os.environ["PST_TRACKER_DATA"]))
