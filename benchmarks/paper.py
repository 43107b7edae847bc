"""The PST paper's Tables I and III on 16 of its 31 clips, with its figures beside ours. Prints Markdown.

    python benchmarks/paper.py [--methods pst dlr] [--seeds 0 1 2] [--jobs 2]

The data folder needs otb/NAME for each clip. paper_published.csv quotes those two tables of

    Shengping Zhang, Yuankai Qi, Feng Jiang, Xiangyuan Lan, Pong C. Yuen and Huiyu Zhou,
    "Point-to-Set Distance Metric Learning on Deep Representations for Visual Tracking".
"""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean

from ppt import Ppt
from study import Study, Variant, add_choice, parser, spread, spread_note
from tables import print_table

from pst_tracker_ros import Config
from pst_tracker_ros.evaluation import Plan
from pst_tracker_ros.evaluation.metrics import METRICS

METHODS: Mapping[str, Variant] = {
    "pst": lambda seed: Config(seed=seed, threads=1),
    "pst-paper": lambda seed: Config(method="pst-paper", seed=seed, threads=1),
    "ppt": Ppt,
    "dlr": lambda seed: Config(method="dlr", seed=seed, threads=1),
}
PUBLISHED = ("PST", "PPT", "MEEM", "Struck")
TABLES = {"overlap": "Mean overlap (Table I)", "centre_error": "Mean centre error in pixels (Table III)"}

with Path(__file__).with_name("paper_published.csv").open(newline="") as quoted:
    FIGURES = {(row["figure"], row["clip"]): row for row in csv.DictReader(quoted)}


def rows(study: Study, figure: str, clips: Sequence[str], methods: Sequence[str]) -> Iterator[list[str]]:
    for clip in clips:
        ours = [spread(figure, study.values(method, figure, clip)) for method in methods]
        yield [clip, *(FIGURES[figure, clip][name] for name in PUBLISHED), *ours]
    theirs = [mean(float(FIGURES[figure, clip][name]) for clip in clips) for name in PUBLISHED]
    ours = [spread(figure, study.values(method, figure)) for method in methods]
    yield ["**Mean**", *map(METRICS[figure].text, theirs), *ours]


def main() -> None:
    arguments = parser(__doc__)
    add_choice(arguments, "--methods", METHODS)
    add_choice(arguments, "--clips", dict.fromkeys(clip for _, clip in FIGURES))
    options = arguments.parse_args()
    clips, methods = options.clips, {name: METHODS[name] for name in options.methods}
    study = Study([options.data / "otb" / clip for clip in clips], methods, Plan(protocol="single"), options)
    headings = ["Clip", *(f"{name}, published" for name in PUBLISHED), *(f"`{name}`" for name in methods)]
    for figure, title in TABLES.items():
        note = f"{title}: as published by Zhang et al., and ours {spread_note(options.seeds)}."
        print_table(note, headings, rows(study, figure, clips, options.methods))
    print_table(
        f"Speed on one thread, learning included, with --jobs {options.jobs}.",
        ["Method", "Frames a second"],
        ([f"`{name}`", f"{1000 / mean(study.values(name, 'ms')):.0f}"] for name in methods),
    )


if __name__ == "__main__":
    main()
