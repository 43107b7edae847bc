"""Runs the launch_testing tests in launch_tests/, each with launch_testing's own runner."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from pst_tracker_ros.ros.environment import PROFILE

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
    ],
)
def test_launch(case, namespace, tmp_path):
    file, *arguments = case.split()
    environment = {name: value for name, value in os.environ.items() if value != str(PROFILE)}
    environment["PYTHONPATH"] = os.pathsep.join([str(HERE), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [sys.executable, "-m", "launch_testing.launch_test", HERE / "launch_tests" / file]
    command += [f"namespace:={namespace}", *arguments]
    result = subprocess.run(command, env=environment | {"ROS_LOG_DIR": "."}, cwd=tmp_path, timeout=600)
    assert result.returncode == 0
