"""Video whose pictures say which frame they are."""

from fractions import Fraction

import av
import numpy as np

KEY_EVERY = 10


def numbered(index):
    """Noise that drifts, under a stripe whose grey counts the frames."""
    image = np.roll(np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8), index, axis=1)
    image[32:] ^= np.random.default_rng(index).integers(0, 64, (64, 128, 3), np.uint8)
    image[:32] = 20 + 4 * index
    return image


def number_of(frame):
    return round((frame.image[4:24].mean() - 18) / 4)  # the conversion to BGR rounds down


def _prepared(encoder, parameters):
    encoder.width, encoder.height, encoder.thread_count = 128, 96, 1
    encoder.pix_fmt = "yuvj420p" if encoder.name == "mjpeg" else "yuv420p"
    settings = f"keyint={KEY_EVERY}:scenecut=0:qp=12:{parameters}".strip(":")
    encoder.options = {
        "libx264": {"x264-params": settings},
        "libx265": {"x265-params": f"{settings}:open-gop=0:log-level=none:pools=none"},
    }.get(encoder.name, {})


def _pictures(times):
    for index, time in enumerate(times):
        picture = av.VideoFrame.from_ndarray(numbered(index), "bgr24")
        picture.pts = time
        yield picture
    yield None


def encode(path, times=range(40), codec="libx264", parameters=""):
    """`times` are in tenths of a second."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 10)
        _prepared(stream.codec_context, parameters)
        for picture in _pictures(times):
            container.mux(stream.encode(picture))
    return path


def packets(count, codec="libx264", parameters="bframes=0"):
    """Each one's frame and bytes, in the order of sending."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.framerate, encoder.time_base = 10, Fraction(1, 10)
    _prepared(encoder, parameters)
    return [
        (packet.pts, bytes(packet))
        for picture in _pictures(range(count))
        for packet in encoder.encode(picture)
    ]
