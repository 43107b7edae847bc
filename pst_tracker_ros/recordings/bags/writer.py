"""Tracks as an MCAP bag, with the messages that the node would have published."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from ...messages.detections import tracks_message
from ...messages.kinematics import kinematics_message
from ...objects import Track
from ..events import Frame
from .definitions import DETECTIONS, POINT_CLOUD, standard_types


def make_message(type_name: str, /, **fields: Any) -> Any:
    """The `Make` of `messages`, for rosbags."""
    if isinstance(fields.get("data"), array):
        fields["data"] = np.frombuffer(fields["data"], np.uint8)
    return standard_types().types[type_name](**fields)


def make_header(stamp_ns: int, frame_id: str) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    stamp = make_message("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return make_message("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)


@contextmanager
def bag_writer(path: Path) -> Iterator[Callable[[Frame, Sequence[Track]], None]]:
    """Writes one .mcap file. It embeds its definitions and metadata, so it needs no folder round it."""
    types = standard_types()

    def write(frame: Frame, tracks: Sequence[Track]) -> None:
        header = make_header(frame.stamp_ns, frame.frame_id)
        logged = frame.stamp_ns if frame.logged_ns is None else frame.logged_ns
        for connection, convert in outputs:
            message = convert(make_message, header, tracks)
            bag.write(connection, logged, types.serialize_cdr(message, connection.msgtype))

    with TemporaryDirectory(dir=path.parent) as scratch:
        folder = Path(scratch, path.stem)
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            outputs = [
                (bag.add_connection("/tracks", DETECTIONS, typestore=types), tracks_message),
                (bag.add_connection("/kinematics", POINT_CLOUD, typestore=types), kinematics_message),
            ]
            yield write
        (folder / f"{folder.name}.mcap").replace(path)
