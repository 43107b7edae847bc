"""What a vehicle loads. It must not depend on the tools, or on the libraries that only they need."""

import subprocess
import sys

import pytest

TOOLS = {"recordings", "evaluation", "rendering", "batch", "cli", "testing"}


@pytest.mark.parametrize("executable", ["node", "collision_warning", "autoware_bridge"])
def test_the_node_imports_none_of_the_tools(executable):
    code = f"import sys, pst_tracker_ros.ros.main, pst_tracker_ros.ros.{executable}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("pst_tracker_ros.")}
    assert {"ros", "messages"} <= ours
    assert not ours & TOOLS
    assert not {"av", "ijson", "pebble", "rosbags", "typer", "torch", "matplotlib"} & set(loaded)
