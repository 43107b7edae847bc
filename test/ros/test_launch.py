"""Runs the launch_testing tests in launch_tests/, each with launch_testing's own runner."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

HERE = Path(__file__).parent
# The repository's launch/ folder imports as `launch`, so that name proves nothing.
pytestmark = pytest.mark.skipif(
    find_spec("launch_testing") is None, reason="needs launch_testing, which `make test LAUNCH_TOOLS=1` adds"
)


@pytest.mark.parametrize(
    "case",
    [
        "tracking.py method:=pst",
        "tracking.py method:=pst-paper",
        "tracking.py method:=dlr",
        "tracking.py method:=pst transport:=compressed",
        "objects.py",
        "two_cameras.py",
        "lifecycle.py",
        "replay.py",
        "parent.py",
    ],
)
def test_launch(case, tmp_path):
    file, *arguments = case.split()
    launch_test(HERE / "launch_tests" / file, *arguments, folder=tmp_path)


def test_the_documented_example_runs_outside_the_checkout(tmp_path):
    page = (HERE.parents[1] / "docs/testing.md").read_text(encoding="utf-8")
    (tmp_path / "test_stack.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    launch_test("test_stack.py", folder=tmp_path)


def launch_test(*arguments, folder):
    command = [sys.executable, "-m", "launch_testing.launch_test", *arguments]
    assert (
        subprocess.run(command, env=os.environ | {"ROS_LOG_DIR": "."}, cwd=folder, timeout=600).returncode
        == 0
    )
