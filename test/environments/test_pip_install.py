"""A plain pip install into an empty venv, used from outside the checkout with no ROS. Downloads a lot."""

import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.recordings.video import VideoWriter
from pst_tracker_ros.rendering import render_drive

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


def assert_it_tracks_a_video(home):
    frames = list(render_drive("closing", size=(620, 188), duration=1.0))
    with VideoWriter(home / "drive.mp4", 30) as video:
        for frame in frames:
            video.write(frame.image)
    box = ",".join(map(str, frames[0].objects[0].box))
    run(home, "pst-tracker", "fetch-weights")
    run(home, "pst-tracker", "track", "drive.mp4", "--box", box, "--out", "tracks.txt", "--overwrite")
    rows = np.loadtxt(home / "tracks.txt", delimiter=",")
    assert len(rows) == len(frames)
    assert overlap(rows[-1, 2:6] - [1, 1, 0, 0], np.array(frames[-1].objects[0].box)) > 0.6


def test_from_a_git_url(home):
    run(home, "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}")
    assert_it_tracks_a_video(home)
    for command in (["pst-tracker", "demo"], ["tracker_node"]):
        assert run(home, *command, check=False).stderr.startswith("error: this needs ROS 2")


def test_from_a_wheel(home):
    run(home, "pip", "uninstall", "--yes", "pst_tracker_ros")
    run(home, "pip", "wheel", "--no-deps", f"git+{ROOT.as_uri()}")
    (wheel,) = home.glob("*.whl")
    run(home, "pip", "install", "--no-compile", wheel)
    assert_it_tracks_a_video(home)

    tracked = subprocess.check_output(
        ["git", "ls-tree", "-r", "--name-only", "HEAD", "pst_tracker_ros"], cwd=ROOT, text=True
    )
    assert set(tracked.splitlines()) <= set(ZipFile(wheel).namelist())
