"""The messages of a bag's camera as pictures, whether each holds one or a packet of video."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import InputError
from ...geometry.boxes import Array
from ...messages.common import stamp_nanoseconds
from ...messages.encodings import decode_compressed, decode_image
from .definitions import FFMPEG_PACKET, IMAGE, Topic, deserialize
from .salvage import Message
from .storage import inflated

if TYPE_CHECKING:
    from ..video.stream import Outcome, StreamDecoder

# By a codec's name or an encoder's, such as libx264 or hevc_nvenc.
_DECODERS = {"264|avc": "h264", "265|hevc": "hevc", "vp9": "vp9", "av1": "libdav1d"}


class Shot(NamedTuple):
    stamp: int
    """0 if it has none."""
    frame_id: str
    load: Callable[[], Array]


def with_shots(messages: Iterable[Message], image_topic: str) -> Iterator[tuple[Topic, int, bytes | Shot]]:
    """The same messages in the same order, with a Shot in place of the bytes of each of the camera's.

    A decoder may hold a picture back, and the other topics then wait with it.
    """
    camera, held, shots = _Camera(), deque[Message](), deque[Shot]()

    def ready() -> Iterator[tuple[Topic, int, bytes | Shot]]:
        while held and (shots or held[0][0].name != image_topic):
            topic, logged, data = held.popleft()
            yield topic, logged, shots.popleft() if topic.name == image_topic else data

    for topic, logged, data in messages:
        held.append((topic, logged, data))
        if topic.name == image_topic:
            shots += camera.take(topic, data)
        yield from ready()
    shots += camera.finish()
    yield from ready()


class _Camera:
    """Gives one Shot for each message, sooner or later."""

    def __init__(self) -> None:
        self._decoder: StreamDecoder | None = None
        self._codec: str | None = None
        self._packets = 0
        self._headers: dict[int, tuple[int, str]] = {}

    def take(self, topic: Topic, data: bytes) -> list[Shot]:
        try:
            message = deserialize(topic, inflated(topic, data))
        except InputError as error:
            return [Shot(0, "", partial(_fail, str(error)))]
        header = _header(message)
        if topic.type == IMAGE:
            return [Shot(*header, partial(decode_image, message))]
        described = (message.encoding if topic.type == FFMPEG_PACKET else message.format).lower()
        codec = next((name for words, name in _DECODERS.items() if re.search(words, described)), None)
        shots = self._change_to(codec) if codec != self._codec else []
        if self._decoder:
            self._packets += 1
            self._headers[self._packets] = header
            return shots + self._shots(
                self._decoder.take(self._packets, header[0] / 10**9, bytes(message.data))
            )
        if topic.type == FFMPEG_PACKET:
            cause = f"the encoding {described[:60]!r} is none of H.264, H.265, VP9 and AV1"
            return [*shots, Shot(*header, partial(_fail, cause))]
        return [*shots, Shot(*header, partial(decode_compressed, message))]

    def finish(self) -> list[Shot]:
        return self._shots(self._decoder.finish()) if self._decoder else []

    def _change_to(self, codec: str | None) -> list[Shot]:
        shots, self._codec, self._decoder = self.finish(), codec, None
        if codec:
            from ..video.stream import StreamDecoder

            self._decoder = StreamDecoder(codec)
        return shots

    def _shots(self, outcomes: "list[Outcome]") -> list[Shot]:
        shots = []
        for number, load in outcomes:
            if self._decoder and self._decoder.reorders and not isinstance(load, str):
                # Some recorders stamp packets in the order of sending. The next picture is the earliest.
                earliest = min(self._headers, key=self._headers.__getitem__)
                self._headers[number], self._headers[earliest] = (
                    self._headers[earliest],
                    self._headers[number],
                )
            shots.append(
                Shot(*self._headers.pop(number), partial(_fail, load) if isinstance(load, str) else load)
            )
        return shots


def _header(message: Any) -> tuple[int, str]:
    if hasattr(message, "header"):
        return stamp_nanoseconds(message.header.stamp), message.header.frame_id
    return stamp_nanoseconds(message.timestamp), message.frame_id


def _fail(cause: str) -> Array:
    raise InputError(cause)
