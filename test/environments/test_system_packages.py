"""For a venv that sees Debian's NumPy 1, OpenCV 4 and cv_bridge, after a plain pip install."""

import os
import re
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from cv_bridge import CvBridge
from installed import assert_it_tracks_a_video
from sensor_msgs.msg import Image

from pst_tracker_ros.messages.encodings import decode_compressed, decode_image

ROOT = Path(__file__).parents[2]
BRIDGE = CvBridge()
CHANNELS = {"mono": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
CHANNELS |= {f"bayer_{pattern}": 1 for pattern in ("rggb", "bggr", "gbrg", "grbg")}


def noise(encoding, channels, size=1, big=False):
    step = 32 * channels * size
    data = np.random.default_rng(0).bytes(24 * step)
    return Image(height=24, width=32, encoding=encoding, is_bigendian=int(big), step=step, data=data)


def assert_agree(ours, theirs):
    assert ours.shape == theirs.shape
    assert cv2.absdiff(ours, theirs).max() <= 1


def test_pip_left_the_systems_numpy_and_opencv_in_place():
    assert (np.__version__[0], cv2.__version__[0]) == ("1", "4")
    assert np.__file__.startswith("/usr/lib/")
    assert cv2.__file__.startswith("/usr/lib/")


def test_the_documented_line_works_on_the_systems_own_python_and_removes_nothing(tmp_path):
    """It upgrades apt's typing_extensions, which pip as root would try to uninstall."""
    (line,) = re.findall(r"^PIP_.* pip install .*", (ROOT / "docs/install.md").read_text(), re.MULTILINE)
    (tmp_path / "src").mkdir()
    (tmp_path / "src/pst_tracker_ros").symlink_to(ROOT)
    environment = os.environ | {"PATH": "/usr/bin:/bin", "PYTHONPATH": str(ROOT)}
    environment |= {
        "PYTHONUSERBASE": str(tmp_path / "user"),
        "PST_TRACKER_WEIGHTS": str(tmp_path / "weights"),
    }

    def run(program, *arguments):
        command = ["python3", "-m", "pst_tracker_ros.cli"] if program == "pst-tracker" else [program]
        return subprocess.check_output([*command, *arguments], cwd=tmp_path, env=environment, text=True)

    run("sh", "-c", line)
    assert not run("dpkg", "--verify", "python3-typing-extensions", "python3-numpy").count(".py")
    assert run("python3", "-c", "import numpy; print(numpy.__file__)").startswith("/usr/lib/")
    assert_it_tracks_a_video(run, tmp_path)


@pytest.mark.parametrize(("size", "big"), [(1, False), (2, False), (2, True)])
@pytest.mark.parametrize("name", CHANNELS)
def test_the_decoder_agrees_with_cv_bridge(name, size, big):
    message = noise(f"{name}{8 * size}", CHANNELS[name], size, big)
    wanted = f"{'mono' if name == 'mono' else 'bgr'}{8 * size}"
    assert_agree(decode_image(message), BRIDGE.imgmsg_to_cv2(message, wanted))


def test_it_agrees_on_yuv():
    message = noise("yuv422", 2)
    assert_agree(decode_image(message), BRIDGE.imgmsg_to_cv2(message, "bgr8"))


@pytest.mark.parametrize(("encoding", "channels"), [("8UC1", 1), ("8UC3", 3)])
def test_it_agrees_on_generic_encodings(encoding, channels):
    message = noise(encoding, channels)
    assert_agree(decode_image(message), BRIDGE.imgmsg_to_cv2(message))


@pytest.mark.parametrize("codec", ["jpg", "png"])
def test_it_agrees_on_compressed_images(codec):
    message = BRIDGE.cv2_to_compressed_imgmsg(decode_image(noise("bgr8", 3)), codec)
    assert_agree(decode_compressed(message), BRIDGE.compressed_imgmsg_to_cv2(message, "bgr8"))
