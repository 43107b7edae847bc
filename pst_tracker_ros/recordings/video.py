"""Video files, read and written through OpenCV's FFmpeg."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError, TrackerError
from ..geometry.boxes import Array
from ..messages.encodings import check_size
from .events import Frame, Problems, timed_frame

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
    *(".wmv", ".flv", ".ogv", ".3gp", ".h264", ".h265", ".hevc", ".mjpg", ".mjpeg", ".y4m"),
)
DEFAULT_RATE = 30.0
_CODECS = {".mp4": "mp4v", ".m4v": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
_CONTAINER_TICK = 0.0015  # seconds; Matroska rounds every stamp to a millisecond


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    # An absolute path, so that FFmpeg cannot take the name for a URL.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        if not capture.isOpened():
            raise InputError(f"{path} cannot be opened as a video: it is damaged, or its codec is unknown")
        yield capture
    finally:
        capture.release()


class VideoFile:
    """With no `rate`, frames keep the file's own times, which need not be even."""

    def __init__(self, path: Path, rate: float | None, problems: Problems) -> None:
        self.files, self._problems, self._own_times = [path], problems, rate is None
        with _opened(path) as capture:
            size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            self._own_rate, count = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        try:
            check_size(*map(int, size))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self._own_rate = self._own_rate if self._own_rate > 0 else DEFAULT_RATE
        self.rate = rate or self._own_rate
        self.length = int(count) if count > 0 else None

    def frames(self) -> Iterator[Frame]:
        index, stamp, played = 0, -1 / self.rate, 0.0
        with _opened(self.files[0]) as capture:
            while (image := capture.read()[1]) is not None:
                image.flags.writeable = False
                played = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                stamp = self._stamp(index, played, stamp)
                yield timed_frame(index, stamp, partial(np.asarray, image))
                index += 1
        # Some containers only estimate the count from their duration, so the time must fall short too.
        if self.length and max(index, played * self._own_rate + 1) < 0.98 * self.length - 1:
            message = (
                f"{self.files[0]} is cut short or damaged: it ends after {index} of {self.length} frames"
            )
            self._problems.once("cut_short", message)

    def _stamp(self, index: int, played: float, previous: float) -> float:
        even = index / self.rate
        if not self._own_times or abs(played - even) < _CONTAINER_TICK:
            return even
        return played if played > previous else previous + 1 / self.rate


class VideoWriter:
    """Writes BGR frames at the size of the first. Use it in a `with` block."""

    def __init__(self, path: Path, rate: float) -> None:
        if path.suffix.lower() not in _CODECS:
            raise InputError(f"the name of the video {path.name} must end in {', '.join(_CODECS)}")
        self._path, self._rate, self._count, self._size = path, rate, 0, (0, 0)
        self._writer = cv2.VideoWriter()

    def write(self, image: Array) -> None:
        if not self._count:
            self._open(image.shape[1], image.shape[0])
        if image.shape[1::-1] != self._size:
            image = cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)
        width, height = self._size
        self._writer.write(cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE))
        self._count += 1

    def _open(self, width: int, height: int) -> None:
        self._size = width, height
        even_size = width + width % 2, height + height % 2  # the codecs would crop an odd side
        codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
        rate = round(self._rate, 2) or 0.01  # MPEG-4's time base has 16 bits
        if not self._writer.open(str(self._path.absolute()), cv2.CAP_FFMPEG, codec, rate, even_size):
            raise TrackerError(f"OpenCV cannot write {self._path.name} at {width} x {height} and {rate} Hz")

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._writer.release()
        # OpenCV reports no write errors, so only reading the file back shows a full disk.
        if failure is None and self._count and _packets(self._path) < self._count:
            raise TrackerError(f"the video {self._path.name} came out incomplete; is the disk full?")


def _packets(path: Path) -> int:
    with suppress(InputError), _opened(path) as capture:
        capture.set(cv2.CAP_PROP_FORMAT, -1)  # no decoding
        return sum(iter(capture.grab, False))
    return 0
