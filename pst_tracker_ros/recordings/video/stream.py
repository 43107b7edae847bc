"""Video that comes as one packet to a message."""

from collections.abc import Callable
from functools import partial
from typing import Any

import av

from ...errors import InputError
from ...geometry.boxes import Array
from ...limits import MAX_PIXELS
from .decoding import MOST_REORDERED, Converter, Healing, complaints, prepare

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
        self._convert, self._healing, self._has_started = Converter(), Healing(), False
        self._waiting: dict[int, float] = {}
        """The stamps of the packets that have no outcome yet."""

    @property
    def reorders(self) -> bool:
        return bool(self._decoder.has_b_frames)

    def take(self, number: int, seconds: float, data: bytes) -> list[Outcome]:
        """The numbers must rise."""
        self._waiting[number] = seconds
        if not data:  # an empty packet would end the decoder
            return [self._lose(number)]
        packet = av.Packet(data)
        packet.pts = number
        return self._decode(packet) + self._give_up(number - MOST_REORDERED)

    def finish(self) -> list[Outcome]:
        return self._decode(None) + self._give_up(max(self._waiting, default=0) + 1)

    def _decode(self, packet: Any) -> list[Outcome]:
        try:
            with complaints() as logged:
                pictures = self._decoder.decode(packet)
        except av.FFmpegError:
            return [] if packet is None else [self._lose(packet.pts)]
        if logged.of_lost_frames and packet is not None:  # a message never reached the recorder
            self._healing.note_loss(self._waiting[packet.pts])
        outcomes: list[Outcome] = []
        for picture in pictures:
            if picture.pts in self._waiting:
                if picture.key_frame or not self.reorders:  # no earlier packet can still be shown
                    outcomes += self._give_up(picture.pts)
                is_sound = self._healing.is_sound(picture, self._waiting.pop(picture.pts))
                self._has_started |= is_sound
                outcomes.append((picture.pts, partial(self._convert, picture) if is_sound else self._cause()))
        return outcomes

    def _give_up(self, before: int) -> list[Outcome]:
        return [self._lose(number) for number in list(self._waiting) if number < before]

    def _lose(self, number: int) -> Outcome:
        self._healing.note_loss(self._waiting.pop(number))
        return number, self._cause()

    def _cause(self) -> str:
        if self._has_started:
            return "its video packet is damaged, or follows one that is"
        return (
            f"no {self._decoder.name} key frame has come yet, or the stream is damaged "
            f"or past the limit of {MAX_PIXELS // 10**6} megapixels"
        )
