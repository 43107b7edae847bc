"""What each part of the default method earns. Prints Markdown.

    python benchmarks/ablation.py [--variants default no-metric] [--figures otb person] [--jobs 2]

The data folder needs otb/, mot/, and kitti/ with det_rrc/. The variant resnet18 needs
`pst-tracker fetch-weights --backbone resnet18`.
"""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from study import Study, Variant, add_choice, parser, spread, spread_note
from tables import print_table

from pst_tracker_ros import Config
from pst_tracker_ros.config import BACKBONES, SETTINGS
from pst_tracker_ros.evaluation import Plan
from pst_tracker_ros.evaluation.metrics import METRICS

DETECT_EVERY = 10


def variant(**settings: Any) -> Variant:
    return lambda seed: Config(seed=seed, threads=1, **settings)


VARIANTS: Mapping[str, Variant] = {
    "default": variant(),
    **{f"no-{part}": variant(without=[part]) for part in SETTINGS["without"].choices},
    **{name: variant(backbone=name) for name in BACKBONES if name != Config.backbone},
}


class Column(NamedTuple):
    heading: str
    figure: str
    recordings: list[Path]
    plan: Plan


def columns(data: Path, clips: list[str] | None = None) -> dict[str, Column]:
    single, people = Plan(protocol="single"), Plan(protocol="many", detect_every=[DETECT_EVERY])
    cars = Plan(detections=data / "kitti/det_rrc", detect_every=[DETECT_EVERY], only_class="car")
    drives = [data / "kitti/image_02" / file.stem for file in sorted((data / "kitti/det_rrc").glob("*.txt"))]
    otb = [data / "otb" / clip for clip in clips] if clips else [data / "otb"]
    return {
        "otb": Column("OTB overlap", "overlap", otb, single),
        "kitti": Column("KITTI overlap", "overlap", [data / "kitti"], single),
        "car": Column("Car HOTA", "hota", drives, cars),
        "person": Column("Person HOTA", "hota", [data / "mot"], people),
    }


def cell(study: Study, name: str, figure: str, options: Namespace) -> str:
    values = study.values(name, figure)
    if name == "default" or "default" not in options.variants:
        return spread(figure, values)
    change = mean(values) - mean(study.values("default", figure))
    return f"{spread(figure, values)} ({change:+.{METRICS[figure].decimals}f})"


def main() -> None:
    arguments = parser(__doc__)
    add_choice(arguments, "--variants", VARIANTS)
    add_choice(arguments, "--figures", columns(Path()))
    arguments.add_argument("--clips", nargs="+", metavar="NAME", help="of OTB; by default all")
    options = arguments.parse_args()
    variants = {name: VARIANTS[name] for name in options.variants}
    chosen = [columns(options.data, options.clips)[name] for name in options.figures]
    studies = [(Study(column.recordings, variants, column.plan, options), column.figure) for column in chosen]
    print_table(
        f"Each variant {spread_note(options.seeds)}, with its change from the default in brackets. Overlap "
        f"is from first boxes alone, and HOTA with the detector on 1 frame in {DETECT_EVERY}. The time is "
        "that of a frame in the first column's runs.",
        ["Variant", *(column.heading for column in chosen), "CPU ms"],
        (
            [
                name,
                *(cell(study, name, figure, options) for study, figure in studies),
                f"{mean(studies[0][0].values(name, 'cpu_ms')):.1f}",
            ]
            for name in variants
        ),
    )


if __name__ == "__main__":
    main()
