import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pst_tracker_ros

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["config/tracker.yaml", "docs/settings.md"])
def test_the_files_written_from_config_are_current(name, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(
        [sys.executable, ROOT / "scripts/write_settings.py", tmp_path], env=environment, check=True
    )
    assert (ROOT / name).read_bytes() == (tmp_path / name).read_bytes(), "run `make settings`"


def test_the_manifest_has_the_packages_version():
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == pst_tracker_ros.__version__


@pytest.mark.parametrize(
    ("variables", "newest", "words"),
    [
        ({"CXX": "no-such-compiler"}, "3.99", "needs a C++ compiler"),
        ({"PYTHON": "no-such-python"}, "3.99", "needs Python 3.10"),
        ({}, "3.9", "needs python3.9 on PATH"),
    ],
)
def test_setup_names_a_missing_prerequisite(tmp_path, variables, newest, words):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "setup.py", tmp_path)
    (tmp_path / ".python-version").write_text(newest)
    environment = os.environ | {"ROS_DISTRO": "", "PYTHON": sys.executable} | variables
    result = subprocess.run(
        ["bash", tmp_path / "scripts/setup.sh"], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert words in result.stderr
    assert not (tmp_path / ".venv").exists()
