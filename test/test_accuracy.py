"""Fails when a figure on real footage is worse than in accuracy.csv by more than its tolerance.

After a change that is meant to move the figures, rewrite the table with

    PST_TRACKER_DATA=FOLDER python test/test_accuracy.py
"""

import csv
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from pst_tracker_ros import Config
from pst_tracker_ros.evaluation import Plan, evaluate
from pst_tracker_ros.evaluation.metrics import METRICS

TABLE = Path(__file__).with_name("accuracy.csv")
FEW_CLIPS = ["Crossing", "Deer", "Football1", "KiteSurf", "Man"]
SHORT_CLIPS = [
    *FEW_CLIPS,
    *("Biker", "BlurCar4", "Bolt", "CarScale", "Couple", "Dog", "DragonBaby", "Jogging-1", "Jumping"),
    *("MotorRolling", "MountainBike", "Singer1", "Surfer", "Tiger1"),
]


@dataclass(frozen=True)
class Case:
    recordings: list[str]
    tolerances: dict[str, float]
    """For each figure. Another processor's rounding moves a figure as far as another seed does."""
    plan: dict = field(default_factory=dict)
    """A Path in it is relative to the data."""
    method: str = "pst"


def otb(clips):
    return [f"otb/{clip}" for clip in clips]


def cars(every, **plan):
    return Case(
        ["kitti"], {"hota": 2.5}, {"detections": Path("kitti/det_rrc"), "detect_every": [every], **plan}
    )


def people(every):
    return Case(["mot"], {"hota": 2.5}, {"protocol": "many", "detect_every": [every]})


CASES = {
    "OTB clips under 400 frames": Case(otb(SHORT_CLIPS), {"overlap": 0.06}),
    "five OTB clips by pst-paper": Case(otb(FEW_CLIPS), {"overlap": 0.1}, method="pst-paper"),
    "five OTB clips by dlr": Case(otb(FEW_CLIPS), {"overlap": 0.1}, method="dlr"),
    "KITTI from first boxes": Case(
        ["kitti"], {"overlap": 0.04, "reported": 0.06, "ghosts": 2, "ttc_error": 0.03}, {"protocol": "single"}
    ),
    **{f"cars detected on 1 frame in {every}": cars(every) for every in (1, 3, 10)},
    "cars detected on 1 frame in 3 and 0.2 s late": cars(3, delay=0.2),
    **{f"people detected on 1 frame in {every}": people(every) for every in (1, 3, 10)},
    "braking against lidar": Case(
        ["braking/video.mp4"],
        {"ttc_error": 0.025, "ttc_error_p90": 0.04, "ttc_at_rest": 0.01},
        {"distances": Path("braking/distance.csv"), "boxes": Path("braking/first_box.txt")},
    ),
}


def measure(case, data):
    plan = {name: data / value if isinstance(value, Path) else value for name, value in case.plan.items()}
    if "boxes" in plan:
        plan["boxes"] = [tuple(map(float, plan["boxes"].read_text().split(",")))]
    recordings = [data / name for name in case.recordings]
    result = evaluate(recordings, {"ours": Config(method=case.method, threads=1)}, Plan(**plan))
    assert not result.failures
    return {figure: result.figures("ours")[figure] for figure in case.tolerances}


def committed():
    with TABLE.open(newline="") as table:
        return {(row["case"], row["figure"]): float(row["value"]) for row in csv.DictReader(table)}


def test_the_table_has_every_figure_and_no_other():
    assert list(committed()) == [(name, figure) for name, case in CASES.items() for figure in case.tolerances]


@pytest.mark.parametrize("name", CASES)
def test_no_figure_has_dropped(name, data):
    drops = []
    for figure, value in measure(CASES[name], data).items():
        before, tolerance = committed()[name, figure], CASES[name].tolerances[figure]
        loss = before - value if METRICS[figure].higher_is_better else value - before
        if not loss <= tolerance:
            drops.append(f"{figure} went from {before:g} to {value:.3f}, past its tolerance of {tolerance}")
    assert not drops


def rewrite_table(data):
    lines = ["case,figure,value"]
    for name, case in CASES.items():
        for figure, value in measure(case, data).items():
            lines.append(f"{name},{figure},{METRICS[figure].text(value)}")
            print(lines[-1], flush=True)
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    if not os.environ.get("PST_TRACKER_DATA"):
        sys.exit("Set PST_TRACKER_DATA to the folder of real footage.")
    rewrite_table(Path(os.environ["PST_TRACKER_DATA"]))
