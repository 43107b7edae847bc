"""The entry point, and the commands that need no recording."""

import subprocess
import sys


def test_help_loads_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pst_tracker_ros.cli", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "fetch-weights" in result.stdout
    loaded = {line.rsplit("|", 1)[-1].strip() for line in result.stderr.splitlines()}
    assert not loaded & {"numpy", "cv2", "scipy", "torch", "onnxruntime", "rosbags", "rclpy", "matplotlib"}


def test_fetch_weights_names_the_export(run):
    assert ".onnx" in run("fetch-weights").out
