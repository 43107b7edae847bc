"""A video file as frames, which keep their numbers and times across damage."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import av

from ...errors import InputError
from ...limits import MAX_PIXELS
from ...messages.encodings import check_size
from ..events import Frame, Problems, timed_frame
from .decoding import MOST_REORDERED, SIZE_LIMIT, Converter, Healing, complaints, prepare

_CONTAINER_TICK = 0.0015  # seconds; Matroska rounds every stamp to a millisecond
_OPTIONS = {
    **SIZE_LIMIT,
    "protocol_whitelist": "file",  # a playlist under a video's name must not reach the network
    "fflags": "+sortdts",  # AVI is then read by its index, and does not lose count at damage
}


class VideoFile:
    """With no `rate`, frames keep the file's own times, which need not be even."""

    def __init__(self, path: Path, rate: float | None, problems: Problems) -> None:
        self.files, self._path, self._problems = [path], path, problems
        with _opened(path) as (container, stream, _):
            self._is_bare = _is_bare(container.format)
            stated = stream.codec_context.framerate if self._is_bare else _rate(stream)
            self._duration = None if self._is_bare else _duration(container, stream)
            shown = round((self._duration or 0) * float(stated or 0))
            # A phone trims a video by an edit list, and keeps every frame in the file.
            is_trimmed = "mp4" in container.format.name and 0 < shown < stream.frames - 1
            self.length = shown if is_trimmed else stream.frames or shown or _count_packets(container, stream)
        if not (stated or rate):
            raise InputError(f"{path} does not say when its frames were taken; give their rate with --fps")
        self._own_rate, self._own_times = float(stated or rate or 0), rate is None
        self.rate = rate or self._own_rate

    def frames(self) -> Iterator[Frame]:
        convert, healing, period = Converter(), Healing(), 1 / self._own_rate
        index, played, kept = -1, -period, -1
        for picture, seconds, damage in self._pictures():
            is_timed = seconds is not None and played < seconds <= (self._duration or seconds) + 1
            step = seconds - played if seconds is not None and is_timed else period
            # Without damage, a long step is a camera that paused, and other programs count no frames there.
            if lost := max(round(step / period) - 1, 0) if damage else 0:
                healing.note_loss(played + lost * period)
            index, played = index + lost + 1, played + step
            if not healing.is_sound(picture, played):
                continue
            if index > kept + 1:
                self._warn_of_loss(kept + 1, index - 1)
            kept, even = index, index / self.rate
            is_even = not self._own_times or abs(played - even) < _CONTAINER_TICK
            yield timed_frame(index, even if is_even else played, partial(convert, picture))
        if kept < index:
            self._warn_of_loss(kept + 1, index)
        # Some containers only estimate the count from their duration, so the time must fall short too.
        if self.length and max(index + 1, played / period + 1) < 0.98 * self.length - 1:
            message = (
                f"{self._path} is cut short or damaged: it ends after {index + 1} of {self.length} frames"
            )
            self._problems.once("cut_short", message)

    def _pictures(self) -> Iterator[tuple[av.VideoFrame, float | None, bool]]:
        """In the order of showing, with their seconds, and whether FFmpeg has lately met damage."""
        with _opened(self._path) as (container, stream, is_doubtful):
            packets, origin, doubt = container.demux(stream), None, MOST_REORDERED * is_doubtful
            # AVI stamps its packets in the order of decoding.
            clock = "dts" if container.format.name == "avi" and stream.codec_context.has_b_frames else "pts"
            # Matroska starts at 0, and `start_time` is only its first packet that is whole.
            start = 0 if "matroska" in container.format.name else stream.start_time
            is_over = False
            while not is_over:
                pictures, fault, is_over = _next_pictures(packets, stream.codec_context)
                doubt = MOST_REORDERED if fault else max(doubt - 1, 0)
                if fault and self._is_bare:
                    cost = "A bare stream has no times, so if frames were lost, later ones are counted early"
                    self._problems.once("damaged_video", f"{self._path} is damaged. {cost}")
                for picture in pictures:
                    tick = None if self._is_bare else getattr(picture, clock)
                    if origin is None:
                        origin = start if doubt and clock == "pts" else tick
                    seconds = (
                        None if tick is None or origin is None else float((tick - origin) * stream.time_base)
                    )
                    yield picture, seconds, bool(doubt)

    def _warn_of_loss(self, first: int, last: int) -> None:
        lost = f"frame {first} is" if first == last else f"frames {first} to {last} are"
        self._problems.once("damaged_video", f"{self._path} is damaged: {lost} left out")


def _next_pictures(packets: Iterator[Any], decoder: Any) -> tuple[list[av.VideoFrame], bool, bool]:
    """What one more packet gives, whether anything was wrong with it, and whether it was the last."""
    with complaints() as logged:
        try:
            packet: Any = next(packets, None)
        except av.FFmpegError:  # the container cannot go on, so the decoder gives what it still holds
            packet = None
        is_last = packet is None or not (packet.size or packet.dts is not None)
        try:
            # An empty packet would end the decoder. In the middle of a file, it is a frame shown twice.
            pictures = decoder.decode(None if is_last else packet) if is_last or packet.size else []
        except av.FFmpegError:
            return [], True, is_last
    return pictures, logged.of_damage or bool(packet is not None and packet.is_corrupt), is_last


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any, bool]]:
    """The container, its video stream, and whether FFmpeg met damage while it read ahead to open them."""
    refusal = (
        f"{path} cannot be opened as a video: it is damaged, its codec is unknown, "
        f"or it is past the limit of {MAX_PIXELS // 10**6} megapixels"
    )
    try:
        with complaints() as logged:
            container = av.open(f"file:{path.absolute()}", options=_OPTIONS)
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: {error.strerror}" if isinstance(error, PermissionError) else refusal
        ) from None
    with container:
        stream: Any = container.streams.best("video")
        if stream is None or not stream.codec_context or not stream.codec_context.width:
            raise InputError(refusal)
        try:
            check_size(stream.codec_context.width, stream.codec_context.height)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        prepare(stream.codec_context)
        yield container, stream, logged.of_damage


def _is_bare(kind: Any) -> bool:
    """Such a stream has no times, and FFmpeg would make up 25 Hz. Its own headers may state a rate."""
    return bool(kind.flags & av.format.Flags.no_timestamps.value) or kind.name.endswith(("_pipe", "2pipe"))


def _count_packets(container: Any, stream: Any) -> int:
    count = 0
    with suppress(av.FFmpegError), complaints():
        for packet in container.demux(stream):
            count += bool(packet.size)
    return count


def _rate(stream: Any) -> Any:
    return stream.average_rate or stream.guessed_rate


def _duration(container: Any, stream: Any) -> float | None:
    if stream.duration:
        return float(stream.duration * stream.time_base)
    # The container's own is that of its longest stream, which may be the sound. FLV's has a lead-in.
    if not container.duration or len(container.streams) > 1 or container.format.name == "flv":
        return None
    return container.duration / av.time_base
