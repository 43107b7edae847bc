"""A plain pip install into an empty venv, used from outside the checkout with no ROS."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import pytest
from installed import assert_it_tracks_a_video

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("elsewhere")
    subprocess.run([sys.executable, "-m", "venv", home / "venv"], check=True)
    return home


def run(home, program, *arguments, check=True):
    ros = ("PYTHONPATH", "AMENT_PREFIX_PATH", "LD_LIBRARY_PATH")
    environment = {name: value for name, value in os.environ.items() if name not in ros}
    environment["PST_TRACKER_WEIGHTS"] = str(home / "weights")
    command = [home / "venv/bin" / program, *arguments]
    result = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stderr
    return result


def test_from_a_git_url(home):
    run(home, "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}")
    assert_it_tracks_a_video(partial(run, home), home)
    assert "torch" not in run(home, "pip", "freeze").stdout
    for command in (["pst-tracker", "demo"], ["tracker_node"]):
        assert run(home, *command, check=False).stderr.startswith("error: this needs ROS 2")


def test_from_a_wheel(home):
    run(home, "pip", "uninstall", "--yes", "pst_tracker_ros")
    run(home, "pip", "wheel", "--no-deps", f"git+{ROOT.as_uri()}")
    (wheel,) = home.glob("*.whl")
    run(home, "pip", "install", "--no-compile", wheel)
    assert_it_tracks_a_video(partial(run, home), home)

    tracked = subprocess.check_output(
        ["git", "ls-tree", "-r", "--name-only", "HEAD", "pst_tracker_ros"], cwd=ROOT, text=True
    )
    assert set(tracked.splitlines()) <= set(ZipFile(wheel).namelist())
