"""What video files and the video in bags share: the decoder's settings, and its pictures as arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ...geometry.boxes import Array
from ...limits import MAX_PIXELS
from ...messages.encodings import check_size

MOST_REORDERED = 32  # packets by which a picture can lag: H.264's 16 frames, as two fields each
_HEALING = 1.0  # seconds
# FFmpeg counts the padding of its buffers too. `Converter` checks the exact limit.
SIZE_LIMIT = {"max_pixels": str(MAX_PIXELS * 11 // 10)}


def prepare(decoder: Any) -> None:
    """On one thread, a decoder reports damage with the packet that has it, and hides it the same way."""
    decoder.thread_count, decoder.options = 1, dict(SIZE_LIMIT)


class Healing:
    """Pictures that are built on a lost one lack its motion, which gives a wrong time to collision.

    They are left out up to the next key frame or, since that may be far off, until the lack is small
    beside the gap.
    """

    def __init__(self) -> None:
        self._lost_at: float | None = None

    def note_loss(self, seconds: float) -> None:
        self._lost_at = seconds

    def is_sound(self, picture: av.VideoFrame, seconds: float) -> bool:
        if picture.is_corrupt:
            self.note_loss(seconds)
        elif self._lost_at is not None and picture.key_frame and seconds >= self._lost_at:
            self._lost_at = None
        return self._lost_at is None or not 0 <= seconds - self._lost_at < _HEALING


class Converter:
    """For the pictures of one stream, which share the tables of their colour conversion."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, picture: av.VideoFrame) -> Array:
        """Upright, read-only BGR."""
        check_size(picture.width, picture.height)
        image: Array = self._reformatter.reformat(picture, format="bgr24", threads=1).to_ndarray()
        image = np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90)))
        image.flags.writeable = False
        return image


@dataclass
class Complaints:
    """Of damage that FFmpeg can skip, its log is the only sign."""

    of_damage: bool = False
    of_lost_frames: bool = False
    """H.264 numbers its frames, and some are missing."""


@contextmanager
def complaints() -> Iterator[Complaints]:
    """Keeps FFmpeg's log in this thread from the terminal. The result is filled when the block ends."""
    found = Complaints()
    av.logging.set_skip_repeated(False)
    av.logging.set_level(av.logging.DEBUG)
    try:
        with av.logging.Capture() as logged:
            yield found
    finally:
        av.logging.set_level(av.logging.ERROR)
    found.of_lost_frames = any(text.startswith("Frame num gap") for _, _, text in logged)
    found.of_damage = found.of_lost_frames or any(level <= av.logging.ERROR for level, _, _ in logged)
