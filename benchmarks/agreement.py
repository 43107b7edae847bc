"""How far agreement, which needs no labels, predicts labelled HOTA.

    python benchmarks/agreement.py KITTI det_nano det_rrc [--jobs 2] [--class car]

Prints both over the detector's period and delay, and how they compare over single drives.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from pst_tracker_ros.evaluation import Evaluation, Plan, evaluate

SETTINGS = [(2, 0.0), (3, 0.0), (5, 0.0), (10, 0.0), (1, 0.1), (1, 0.2), (1, 0.5)]
"""The period, and the delay in seconds."""


def measure(root: Path, plan: Plan, jobs: int) -> dict[str | None, np.ndarray]:
    """For each drive, and for all as None: HOTA, agreement and held agreement under each setting."""
    unlabelled = evaluate(root, plan=replace(plan, protocol="agreement"), jobs=jobs)
    labelled: list[Evaluation] = [
        evaluate(root, plan=replace(plan, detect_every=[every], delay=late), jobs=jobs)
        for every, late in SETTINGS
    ]
    drives = [None, *(run.recording for run in labelled[0].runs if "hota" in run.figures)]
    curves = {}
    for drive in drives:
        agreed = [
            unlabelled.figures("pst", detect_every=n, late=late, recording=drive) for n, late in SETTINGS
        ]
        curves[drive] = np.array(
            [
                [result.figures("pst", recording=drive)["hota"] for result in labelled],
                *([figures[name] for figures in agreed] for name in ("agreement", "held_agreement")),
            ]
        )
    print(*unlabelled.allowances(unlabelled.benchmarks[0]))
    return curves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kitti", type=Path)
    parser.add_argument("detectors", nargs="+")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--class", dest="only_class")
    arguments = parser.parse_args()
    print("every, late:", *SETTINGS)
    for detector in arguments.detectors:
        plan = Plan(detections=arguments.kitti / detector, only_class=arguments.only_class)
        for drive, (hota, agreement, held) in measure(arguments.kitti, plan, arguments.jobs).items():
            print(f"{detector}, {drive or 'all drives'}")
            for name, curve in (("HOTA", hota), ("agreement", agreement), ("held", held)):
                print(
                    f"  {name:10}",
                    *(f"{value:5.1f}" for value in curve),
                    "  kept",
                    (curve / curve[0]).round(2),
                )
            print(f"  rank correlation {spearmanr(hota, agreement)[0]:.2f}")


if __name__ == "__main__":
    main()
