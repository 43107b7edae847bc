"""Builds the package for colcon and for pip alike."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "pst_tracker_ros"
MANIFEST = ElementTree.parse("package.xml")

# Prints NumPy's version if OpenCV is there and came from the operating system, not from a wheel.
FIND_SYSTEM_OPENCV = """
from importlib import metadata, util
if util.find_spec("cv2") and not any((d.name or "").startswith("opencv") for d in metadata.distributions()):
    print(metadata.version("numpy"))
"""


def numpy_and_opencv() -> list[str]:
    """A ROS installation keeps its own OpenCV, and the NumPy that it was compiled against."""
    # -E looks past the empty environment that pip builds in, at the one that it installs into.
    found = subprocess.run([sys.executable, "-E", "-c", FIND_SYSTEM_OPENCV], capture_output=True, text=True)
    if not found.stdout:
        return ["numpy>=1.21.6", "opencv-python-headless>=4.5"]
    major, minor = found.stdout.split(".")[:2]
    # Below 1.21.6, pip falls back to an ONNX Runtime that cannot read the export.
    return [f"numpy>=1.21.6,<{major}.{int(minor) + 1}"]


def files(*patterns: str) -> list[str]:
    return sorted(str(path) for pattern in patterns for path in Path().glob(pattern))


REPORTS = ["jinja2", "matplotlib"]
CLUSTER = ["dask[distributed]"]
TESTS = ["hypothesis", "psutil", "pytest"]

setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "*.xml", "*.html", "*.jinja", "*.css", "*.msg", "*/*.msg"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", files("launch/*.launch.py")),
        (f"share/{NAME}/config", files("config/*", f"{NAME}/ros/*.xml")),
    ],
    install_requires=[
        # Tracking
        *numpy_and_opencv(),
        "onnxruntime>=1.16",
        "scipy>=1.8",
        "threadpoolctl>=3.1",
        # The command line and recordings
        "av>=17",
        "ijson>=3.1",
        "lz4",
        "mcap",
        "pebble>=5.1",
        "pillow",
        "pyyaml",
        "rich",
        "rosbags>=0.11",
        "typer>=0.16",  # older ones break on the click that pip gives them
        "zstandard",
        # fetch-weights
        "onnx",
        "safetensors",
    ],
    extras_require={
        "evaluate": [*REPORTS, "trackeval"],  # brings NumPy 2 and a second OpenCV: not for a ROS installation
        "cluster": CLUSTER,
        "cuda": ["torch>=2.5"],
        "test": TESTS,  # colcon runs pytest only where this extra names it
        "dev": [*REPORTS, *CLUSTER, *TESTS, "mypy", "pytest-xdist", "ruff", "types-pyyaml"],
    },
    entry_points={
        "console_scripts": [
            f"pst-tracker = {NAME}.cli.main:main",
            f"tracker_node = {NAME}.ros.main:tracker_node",
            f"collision_warning = {NAME}.ros.main:collision_warning",
            f"autoware_bridge = {NAME}.ros.main:autoware_bridge",
        ]
    },
)
