"""What video files and the video in bags share: the decoder's settings, and its pictures as arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ...geometry.boxes import Array
from ...limits import MAX_PIXELS
from ...messages.encodings import check_size

MOST_REORDERED = 32  # packets by which a picture can lag: H.264's 16 frames, as two fields each
# FFmpeg counts the padding of its buffers too. `Converter` checks the exact limit.
SIZE_LIMIT = {"max_pixels": str(MAX_PIXELS * 11 // 10)}


def prepare(decoder: Any) -> None:
    """On one thread, a decoder reports damage with the packet that has it, and hides it the same way."""
    decoder.thread_count, decoder.options = 1, dict(SIZE_LIMIT)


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


@contextmanager
def complaints() -> Iterator[list[tuple[int, str, str]]]:
    """FFmpeg's errors in this thread. Of damage that it can skip, it leaves no other sign."""
    if av.logging.get_level() is None:
        av.logging.set_level(av.logging.ERROR)
        av.logging.set_skip_repeated(False)
    with av.logging.Capture() as logged:
        yield logged
