"""Writes the node's parameter file and the table of settings from Config. Run it with `make settings`."""

import json
import sys
from pathlib import Path
from textwrap import wrap

from pst_tracker_ros.config import REMOVED, SETTINGS
from pst_tracker_ros.settings import Setting

NOTICE = "Written from Config by `make settings`."

INTRODUCTION = """\
The same names serve everywhere:

| Where | Example |
|---|---|
| Python | `Config(max_models=16)` |
| The command line | `--set max_models=16`, or `--config tracker.yaml` |
| The node | `-p max_models:=16`, or a copy of [config/tracker.yaml](../config/tracker.yaml) |

Units are seconds, metres and radians. A live setting can be changed while the tracker runs,
with `ros2 param set` or
`Tracker.reconfigure`. The rest are read-only parameters.

In a parameter file, and among the node's parameters, a name that is not a setting is ignored with a warning,
so old and shared files load. A plainly misspelt setting, such as `thread`, is an error. So is any unknown
name in `--set` or in Python.
"""


def spelt(setting: Setting) -> str:
    """The default as YAML, of which JSON is a part."""
    return json.dumps(setting.default)


def parameter_file() -> str:
    lines = [f"# The node's defaults. {NOTICE}", "/**:", "  ros__parameters:"]
    for setting in SETTINGS.values():
        comment = f"{setting.description} ({setting.allowed})"
        lines += wrap(comment, 110, initial_indent="    # ", subsequent_indent="    # ")
        # ROS cannot tell the type of an empty list, and some of its tools reject one.
        unset = "# " if setting.default == () else ""
        lines += [f"    {unset}{setting.name}: {spelt(setting)}", ""]
    return "\n".join(lines)


def page() -> str:
    lines = ["# Settings", "", f"<!-- {NOTICE} -->", "", INTRODUCTION]
    lines += ["| Setting | Default | Values | Live | Meaning |", "|---|---|---|---|---|"]
    lines += [
        f"| `{s.name}` | `{spelt(s)}` | {s.allowed} | {'yes' if s.live else ''} | {s.description} |"
        for s in SETTINGS.values()
    ]
    lines += ["", "## Removed settings", "", "| Setting | Not needed, because |", "|---|---|"]
    lines += [f"| `{name}` | {reason} |" for name, reason in REMOVED.items() if name not in SETTINGS]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]
    for name, text in {"config/tracker.yaml": parameter_file(), "docs/settings.md": page()}.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
