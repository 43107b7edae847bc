"""Video that comes as one packet to a message."""

from collections.abc import Callable
from functools import partial
from typing import Any

import av

from ...errors import InputError
from ...geometry.boxes import Array
from ...limits import MAX_PIXELS
from .decoding import MOST_REORDERED, Converter, complaints, prepare

Outcome = tuple[int, Callable[[], Array] | str]
"""A packet's number, with the way to its picture or the reason that there is none."""


class StreamDecoder:
    """Gives one outcome for each packet: the pictures in the order of showing."""

    def __init__(self, codec: str) -> None:
        try:
            self._decoder: Any = av.CodecContext.create(codec, "r")
        except ValueError:
            raise InputError(f"this build of PyAV cannot decode {codec}") from None
        prepare(self._decoder)
        self._convert, self._has_started = Converter(), False
        self._waiting: list[int] = []

    @property
    def reorders(self) -> bool:
        return bool(self._decoder.has_b_frames)

    def take(self, number: int, data: bytes) -> list[Outcome]:
        """The numbers must rise."""
        self._waiting.append(number)
        outcomes: list[Outcome] = []
        if data:  # an empty packet would end the decoder
            packet = av.Packet(data)
            packet.pts = number
            outcomes = self._decode(packet)
        return outcomes + self._give_up(number - MOST_REORDERED)

    def finish(self) -> list[Outcome]:
        return self._decode(None) + self._give_up(max(self._waiting, default=0) + 1)

    def _decode(self, packet: Any) -> list[Outcome]:
        try:
            with complaints():
                pictures = self._decoder.decode(packet)
        except av.FFmpegError:
            return [] if packet is None else [(self._waiting.pop(), self._cause())]
        outcomes: list[Outcome] = []
        for picture in pictures:
            if picture.pts in self._waiting:
                if picture.key_frame or not self.reorders:  # no earlier packet can still be shown
                    outcomes += self._give_up(picture.pts)
                self._waiting.remove(picture.pts)
                self._has_started |= not picture.is_corrupt
                outcomes.append(
                    (picture.pts, self._cause() if picture.is_corrupt else partial(self._convert, picture))
                )
        return outcomes

    def _give_up(self, before: int) -> list[Outcome]:
        lost = [number for number in self._waiting if number < before]
        self._waiting = self._waiting[len(lost) :]
        return [(number, self._cause()) for number in lost]

    def _cause(self) -> str:
        if self._has_started:
            return "its video packet is damaged, or follows one that is"
        return (
            f"no {self._decoder.name} key frame has come yet, or the stream is damaged "
            f"or past the limit of {MAX_PIXELS // 10**6} megapixels"
        )
