"""Tracks as an MCAP bag, with the messages that the node would have published."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
from rosbags.rosbag2 import StoragePlugin, Writer

from ...drawing import as_shown
from ...geometry.camera import Camera
from ...messages.annotations import annotations_message
from ...messages.bodies import objects_message
from ...messages.calibration import calibration_message
from ...messages.detections import tracks_message
from ...messages.detectors import DETECTIONS
from ...messages.kinematics import kinematics_message
from ...messages.markers import markers_message
from ...messages.status import status_causes, status_message
from ...messages.transforms import mount_message
from ...objects import Track
from ...tracking.tracker import Tracker
from ..events import Frame
from .definitions import COMPRESSED_IMAGE, POINT_CLOUD, standard_types
from .messages import make_header, make_message

_JPEG_QUALITY = 85

Published = Iterator[tuple[str, Any]]
"""Messages, each with its topic."""


@contextmanager
def bag_writer(
    path: Path, tracker: Tracker, *, pictures: bool = False
) -> Iterator[Callable[[Frame, Sequence[Track]], None]]:
    """Writes one .mcap file. It embeds its definitions and metadata, so it needs no folder round it.

    `tracker` is where the tracks come from. `pictures` adds all that a viewer needs.
    """
    types, view = standard_types(), _View(tracker)

    def write(frame: Frame, tracks: Sequence[Track]) -> None:
        logged = frame.stamp_ns if frame.logged_ns is None else frame.logged_ns
        for topic, message in (*_results(frame, tracks, tracker), *(view(frame, tracks) if pictures else ())):
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=types)
            bag.write(connections[topic], logged, types.serialize_cdr(message, message.__msgtype__))

    with TemporaryDirectory(dir=path.parent) as scratch:
        folder = Path(scratch, path.stem)
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            connections = {
                topic: bag.add_connection(topic, kind, typestore=types)
                for topic, kind in (("/tracks", DETECTIONS), ("/kinematics", POINT_CLOUD))
            }
            yield write
        (folder / f"{folder.name}.mcap").replace(path)


def _results(frame: Frame, tracks: Sequence[Track], tracker: Tracker) -> Published:
    if tracker.blindness:  # as on the node's topics, an empty array must mean a clear road
        return
    header = make_header(frame.stamp_ns, frame.frame_id)
    yield "/tracks", tracks_message(make_message, header, tracks)
    yield "/kinematics", kinematics_message(make_message, header, tracks)
    if tracker.vehicle:
        yield (
            "/objects",
            objects_message(make_message, make_header(frame.stamp_ns, tracker.config.base_frame), tracks),
        )


class _View:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._placed: Camera | None = None

    def __call__(self, frame: Frame, tracks: Sequence[Track]) -> Published:
        tracker, header = self._tracker, make_header(frame.stamp_ns, frame.frame_id)
        base, blindness = make_header(frame.stamp_ns, tracker.config.base_frame), tracker.blindness
        tracks, notice = as_shown(tracks, frame.assumed_rate)
        if camera := tracker.camera:
            yield "/camera_info", calibration_message(make_message, header, camera)
            if camera.position and camera != self._placed:
                self._placed = camera
                yield "/tf_static", mount_message(make_message, base, frame.frame_id, camera)
        jpeg = cv2.imencode(".jpg", frame.image, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].ravel()
        yield "/image/compressed", make_message(COMPRESSED_IMAGE, header=header, format="jpeg", data=jpeg)
        notice = f"BLIND: {blindness}" if blindness else notice
        yield "/annotations", annotations_message(make_message, header.stamp, tracks, notice)
        verdict = "blind" if blindness else "complete"
        yield "/status", status_message(make_message, header, verdict, status_causes(tracker))
        if tracker.vehicle and not blindness:
            yield "/markers", markers_message(make_message, base, tracks)
