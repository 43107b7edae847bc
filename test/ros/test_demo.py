import re
import subprocess
import sys

import cv2


def test_the_demo_runs_a_real_node_and_writes_what_it_measured(tmp_path):
    command = [sys.executable, "-m", "pst_tracker_ros.cli", "demo", "--scene", "closing", "--duration", "3"]
    printed = subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True, timeout=300
    ).stdout

    # The drive plays in real time, so how many frames get an answer depends on the machine's load.
    overlap = float(re.search(r"Overlap +([\d.]+)", printed)[1])
    answered = int(re.search(r"Frame rate +[\d.]+ Hz; (\d+) of 90 frames answered", printed)[1])
    assert 0.4 * answered / 90 < overlap <= answered / 90 + 0.01
    assert re.search(r"Warning +[\d.]+ s before contact", printed)
    assert cv2.VideoCapture(str(tmp_path / "out/demo.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 90
