"""Message layouts: a bag's own where it embeds them, else the standard ones, else those installed.

The field lists are those of the packages vision_msgs and ffmpeg_image_transport_msgs (Apache-2.0), and
foxglove_msgs (MIT).
"""

import os
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ...errors import InputError

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
VIDEO = ("foxglove_msgs/msg/CompressedVideo", FFMPEG_PACKET, "foxglove_msgs/msg/CompressedImage")
POINT_CLOUD = "sensor_msgs/msg/PointCloud2"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")

_RESULTS = "std_msgs/Header header; ObjectHypothesisWithPose[] results"
# Galactic names some fields otherwise, but puts the same bytes on the wire.
_VISION_MSGS = {
    "Point2D": "float64 x; float64 y",
    "Pose2D": "vision_msgs/Point2D position; float64 theta",
    "BoundingBox2D": "vision_msgs/Pose2D center; float64 size_x; float64 size_y",
    "ObjectHypothesis": "string class_id; float64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose",
    "Detection2D": f"{_RESULTS}; BoundingBox2D bbox; string id",
    "Detection2DArray": "std_msgs/Header header; Detection2D[] detections",
    "BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
    "Detection3D": f"{_RESULTS}; BoundingBox3D bbox; string id",
    "Detection3DArray": "std_msgs/Header header; Detection3D[] detections",
}
_TIME, _METADATA = "builtin_interfaces/Time timestamp", "KeyValuePair[] metadata"
_FOXGLOVE_MSGS = {
    **dict.fromkeys(
        ["CompressedVideo", "CompressedImage"], f"{_TIME}; string frame_id; uint8[] data; string format"
    ),
    "KeyValuePair": "string key; string value",
    "Point2": "float64 x; float64 y",
    "Color": "float64 r; float64 g; float64 b; float64 a",
    "CircleAnnotation": f"{_TIME}; Point2 position; float64 diameter; float64 thickness; "
    f"Color fill_color; Color outline_color; {_METADATA}",
    "PointsAnnotation": f"{_TIME}; uint8 type; Point2[] points; Color outline_color; Color[] outline_colors; "
    f"Color fill_color; float64 thickness; {_METADATA}",
    "TextAnnotation": f"{_TIME}; Point2 position; string text; float64 font_size; "
    f"Color text_color; Color background_color; {_METADATA}",
    "ImageAnnotations": f"{_TIME}; CircleAnnotation[] circles; PointsAnnotation[] points; "
    f"TextAnnotation[] texts; {_METADATA}",
}
_FFMPEG_MSGS = {
    "FFMPEGPacket": "std_msgs/Header header; int32 width; int32 height; string encoding; uint64 pts; "
    "uint8 flags; bool is_bigendian; uint8[] data"
}
_FOXY_TAIL = "sensor_msgs/Image source_img; bool is_tracking; string tracking_id"
_FOXY = {"Detection2D": f"{_RESULTS}; BoundingBox2D bbox; {_FOXY_TAIL}"}
_INCLUDE = re.compile(r'#include "(.+)\.idl"')


class Topic(NamedTuple):
    name: str
    type: str
    definition: str = ""
    """The embedded .msg text, if there is one."""
    ros1: bool = False


@cache
def standard_types(*, foxy: bool = False) -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for package, messages in {
        "vision_msgs": _VISION_MSGS | _FOXY if foxy else _VISION_MSGS,
        "foxglove_msgs": _FOXGLOVE_MSGS,
        "ffmpeg_image_transport_msgs": _FFMPEG_MSGS,
    }.items():
        for name, fields in messages.items():
            store.register(get_types_from_msg(fields.replace("; ", "\n"), f"{package}/msg/{name}"))
    return store


def deserialize(topic: Topic, data: bytes) -> Any:
    """The message, or an InputError. With no definition, the layout is the one that fits the bytes."""
    failures = []
    for store in _layouts(topic):
        try:
            return (store.deserialize_ros1 if topic.ros1 else store.deserialize_cdr)(data, topic.type)
        except (SerdeError, TypesysError, KeyError, IndexError, AssertionError) as error:
            failures.append(error)
    raise InputError(f"a message on {topic.name} is not a valid {topic.type}: {failures[0]}")


@lru_cache(maxsize=16)
def _layouts(topic: Topic) -> tuple[Typestore, ...]:
    if not topic.definition:
        is_standard = topic.type in standard_types().types
        return (standard_types(), standard_types(foxy=True)) if is_standard else (_installed_types(topic),)
    store = get_typestore(Stores.EMPTY)
    try:
        store.register(get_types_from_msg(topic.definition, topic.type))
    except TypesysError:
        raise InputError(f"the bag's definition of {topic.type} on {topic.name} cannot be parsed") from None
    return (store,)


def check_readable(topic: Topic) -> None:
    """Raises if no message of this topic could be."""
    _layouts(topic)


def _installed_types(topic: Topic) -> Typestore:
    """From the sourced workspaces, since Humble's bags embed no definitions."""
    store, wanted = get_typestore(Stores.EMPTY), [topic.type]
    prefixes, fields = (
        os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep),
        dict(standard_types().fielddefs),
    )
    while wanted:
        if (name := wanted.pop()) not in fields:
            files = (Path(prefix, "share", f"{name}.idl") for prefix in prefixes)
            if not (file := next(filter(Path.is_file, files), None)):
                raise InputError(
                    f"the bag does not define {name}, which {topic.name} needs; source its workspace"
                )
            text = file.read_text(encoding="utf-8")
            try:
                fields |= get_types_from_idl(_INCLUDE.sub("", text))
            except TypesysError:
                raise InputError(f"{file}, which {topic.name} needs, cannot be parsed") from None
            wanted += _INCLUDE.findall(text)
    store.register(fields)
    return store
