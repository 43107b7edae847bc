import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest

import pst_tracker_ros
from pst_tracker_ros.rendering import render_drive


def write_rows(path, rows, separator=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))


def write_pictures(folder, images):
    folder.mkdir(parents=True)
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number:06}.jpg"), image)


class Writer:
    """Lays out frames and labels as the benchmarks do. A label is (frame, id, box), all from 0."""

    def __init__(self, root):
        self.root = root

    def otb(self, boxes, images=None, name="clip"):
        write_pictures(self.root / name / "img", self._or_blank(images, len(boxes)))
        write_rows(self.root / name / "groundtruth_rect.txt", [(x + 1, y + 1, w, h) for x, y, w, h in boxes])
        return self.root / name

    def mot(self, labels, detections, images, name="street"):
        """A label may go on with its confidence and class."""
        folder = self.root / name
        write_pictures(folder / "img1", self._or_blank(images, images))
        (folder / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
        for file, rows in (("gt/gt.txt", labels), ("det/det.txt", detections)):
            lines = [
                (i + 1, n, x + 1, y + 1, w, h, *(rest or (1, 1)), 1) for i, n, (x, y, w, h), *rest in rows
            ]
            write_rows(folder / file, lines)
        return folder

    def kitti(self, labels, detections, images):
        """A label goes on with its type, truncation and the depth of its tail."""
        write_pictures(self.root / "kitti/image_02/0000", self._or_blank(images, images))
        for file, rows in (("label_02", labels), ("det", detections)):
            lines = [
                (i, n, kind, cut, 0, 0, x, y, x + w, y + h, 1.5, 1.8, 4, 0, 1.5, tail + 2, -np.pi / 2)
                for i, n, (x, y, w, h), kind, cut, tail in rows
            ]
            if lines:
                write_rows(self.root / "kitti" / file / "0000.txt", lines, " ")
        return self.root / "kitti"

    @staticmethod
    def _or_blank(images, count):
        return images if isinstance(images, list) else [np.zeros((200, 400, 3), np.uint8)] * count


@pytest.fixture
def write(tmp_path):
    return Writer(tmp_path)


@pytest.fixture(scope="session")
def closing():
    return list(render_drive("closing", size=(620, 188), rate=10))[14:34]


@pytest.fixture(scope="session")
def clips(tmp_path_factory, closing):
    """Six short one-target clips of a car that comes closer."""
    writer = Writer(tmp_path_factory.mktemp("clips"))
    for start in range(6):
        frames = closing[start : start + 12]
        writer.otb(
            [frame.objects[0].box for frame in frames], [frame.image for frame in frames], f"clip{start}"
        )
    return writer.root


@pytest.fixture(scope="session")
def drive(tmp_path_factory, closing):
    """The same car as a KITTI drive, with a faultless detector."""
    rows = [
        (i, 0, car.box, "Car", 0, car.distance) for i, frame in enumerate(closing) for car in frame.objects
    ]
    return Writer(tmp_path_factory.mktemp("drive")).kitti(rows, rows, [frame.image for frame in closing])


class Command:
    """`pst-tracker evaluate` as a user runs it, in an empty folder and with a cache of its own."""

    def __init__(self, folder, weights):
        self.folder, self.cache = folder, folder / "cache"
        source = str(Path(pst_tracker_ros.__file__).parents[1])
        self.environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([source, os.environ.get("PYTHONPATH", "")]),
            "PST_TRACKER_WEIGHTS": str(weights.parent),
            "XDG_CACHE_HOME": str(self.cache),
        }

    def start(self, *arguments):
        line = [sys.executable, "-m", "pst_tracker_ros.cli", "evaluate", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        # As in a terminal. A test run that a script started with `&` would hand on an ignored SIGINT.
        interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen(
            line, cwd=self.folder, env=self.environment, preexec_fn=interruptible, **pipes
        )

    def finish(self, process):
        try:
            out, err = process.communicate(timeout=180)
        finally:
            process.kill()
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def __call__(self, *arguments):
        return self.finish(self.start(*arguments))


@pytest.fixture
def command(tmp_path, weights):
    return Command(tmp_path, weights)
