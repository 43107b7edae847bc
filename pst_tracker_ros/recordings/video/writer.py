"""Video that a browser plays."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2

from ...errors import InputError, TrackerError
from ...geometry.boxes import Array
from .decoding import complaints

_H264 = "libx264", {"preset": "superfast", "crf": "21"}
_VP9 = "libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "crf": "30", "b": "0"}
_QUICKTIME = ".mp4", ".m4v", ".mov"
_CODECS = {**dict.fromkeys([*_QUICKTIME, ".mkv", ".avi"], _H264), ".webm": _VP9}
# OpenCV converts by BT.601, and a browser takes a large picture for BT.709 unless it is told.
_COLOURS = {"colorspace": "smpte170m", "color_range": "tv"}


class VideoWriter:
    """Writes BGR frames at the size of the first. Use it in a `with` block."""

    def __init__(self, path: Path, rate: float) -> None:
        if path.suffix.lower() not in _CODECS:
            raise InputError(f"the name of the video {path.name} must end in {', '.join(_CODECS)}")
        self._path, self._rate, self._size = path, Fraction(rate).limit_denominator(1001), (0, 0)
        self._container: Any = None
        self._stream: Any = None

    def write(self, image: Array) -> None:
        with self._reporting():
            if self._stream is None:
                self._open(image.shape[1], image.shape[0])
            if image.shape[1::-1] != self._size:
                image = cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)
            width, height = self._size
            even = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            planes: Any = cv2.cvtColor(even, cv2.COLOR_BGR2YUV_I420)
            self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))

    def _open(self, width: int, height: int) -> None:
        codec, options = _CODECS[self._path.suffix.lower()]
        if codec not in av.codecs_available:
            raise TrackerError(f"this build of PyAV has no {codec}, which {self._path.name} needs")
        self._size = width, height
        # With its index in front, an MP4 starts to play before it has all come.
        layout = {"movflags": "+faststart"} if self._path.suffix.lower() in _QUICKTIME else {}
        self._container = av.open(f"file:{self._path.absolute()}", "w", options=layout)
        self._stream = self._container.add_stream(codec, self._rate, options | _COLOURS)
        encoder = self._stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = width + width % 2, height + height % 2, "yuv420p"

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._container is None:
            return
        with suppress(*[TrackerError] if failure else []), self._reporting(), self._container:
            if not failure:
                self._container.mux(self._stream.encode())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            with complaints():
                yield
        except av.FFmpegError as error:
            raise TrackerError(f"the video {self._path.name} came out incomplete: {error.strerror}") from None
