"""For a venv with one Ubuntu's packages, after the documented pip line. It lists those in stock.txt."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata, util
from pathlib import Path

import pytest
from installed import assert_it_tracks_a_video

ROOT = Path(__file__).parents[2]
STOCK = dict(re.findall(r"^([\w-]+)==(\S+)", Path(sys.prefix, "stock.txt").read_text(), re.MULTILINE))
INSTALLED = {
    one.metadata["Name"]: one for one in metadata.distributions(path=[sysconfig.get_path("purelib")])
}


def test_pip_left_what_builds_and_tests_other_packages_as_it_was():
    assert {"setuptools", "packaging", "pytest"} <= STOCK.keys()
    for name in STOCK.keys() - {"numpy", "rich", "Pygments", "typing_extensions"}:
        assert INSTALLED[name].version == STOCK[name]
    assert metadata.version("numpy").split(".")[:2] == STOCK["numpy"].split(".")[:2]


def test_it_brought_no_pytorch_and_no_plugin_that_pytest_would_load():
    assert util.find_spec("torch") is None
    for name in INSTALLED.keys() - STOCK.keys():
        assert not [entry for entry in INSTALLED[name].entry_points if entry.group == "pytest11"], name


@pytest.mark.parametrize("linked", [False, True])
def test_colcon_builds_a_workspace_that_works(tmp_path, linked):
    source = tmp_path / "src/pst_tracker_ros"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "out", "build", "install", "log", "*.egg-info")
    )
    colcon = [Path(sys.executable).with_name("colcon"), "build", *["--symlink-install"] * linked]
    subprocess.run(colcon, cwd=tmp_path, check=True)

    def run(*command):
        script = '. install/setup.bash && PATH=$PWD/install/pst_tracker_ros/lib/pst_tracker_ros:$PATH "$@"'
        environment = os.environ | {"PST_TRACKER_WEIGHTS": str(tmp_path / "weights")}
        return subprocess.check_output(
            ["bash", "-c", script, "-", *command], cwd=tmp_path, env=environment, text=True
        )

    used = Path(run(sys.executable, "-c", "import pst_tracker_ros; print(pst_tracker_ros.__file__)").strip())
    assert used.resolve().is_relative_to(source if linked else tmp_path / "install")
    assert_it_tracks_a_video(run, tmp_path)
