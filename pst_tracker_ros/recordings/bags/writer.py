"""Tracks as an MCAP bag, with the messages that the node would have published."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from ...messages.bodies import objects_message
from ...messages.detections import tracks_message
from ...messages.detectors import DETECTIONS
from ...messages.kinematics import kinematics_message
from ...objects import Track
from ..events import Frame
from .definitions import OBJECTS, POINT_CLOUD, standard_types


def make_message(type_name: str, /, **fields: Any) -> Any:
    """The `Make` of `messages`, for rosbags."""
    for name, value in fields.items():
        if isinstance(value, array):
            fields[name] = np.asarray(value)
    return standard_types().types[type_name](**fields)


def make_header(stamp_ns: int, frame_id: str) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    stamp = make_message("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return make_message("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)


@contextmanager
def bag_writer(
    path: Path, base_frame: Callable[[], str | None] = lambda: None
) -> Iterator[Callable[[Frame, Sequence[Track]], None]]:
    """Writes one .mcap file. It embeds its definitions and metadata, so it needs no folder round it.

    `base_frame` gives the frame of the bodies, while there are any.
    """
    types = standard_types()

    def publish(topic: str, kind: str, frame: Frame, message: Any) -> None:
        if topic not in connections:
            connections[topic] = bag.add_connection(topic, kind, typestore=types)
        logged = frame.stamp_ns if frame.logged_ns is None else frame.logged_ns
        bag.write(connections[topic], logged, types.serialize_cdr(message, kind))

    def write(frame: Frame, tracks: Sequence[Track]) -> None:
        header = make_header(frame.stamp_ns, frame.frame_id)
        publish("/tracks", DETECTIONS, frame, tracks_message(make_message, header, tracks))
        publish("/kinematics", POINT_CLOUD, frame, kinematics_message(make_message, header, tracks))
        if (base := base_frame()) is not None:
            header = make_header(frame.stamp_ns, base)
            publish("/objects", OBJECTS, frame, objects_message(make_message, header, tracks))

    with TemporaryDirectory(dir=path.parent) as scratch:
        folder = Path(scratch, path.stem)
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            connections = {
                topic: bag.add_connection(topic, kind, typestore=types)
                for topic, kind in (("/tracks", DETECTIONS), ("/kinematics", POINT_CLOUD))
            }
            yield write
        (folder / f"{folder.name}.mcap").replace(path)
