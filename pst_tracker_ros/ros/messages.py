"""rclpy's messages. What a bag needs too is in `pst_tracker_ros.messages`."""

from array import array
from functools import cache
from importlib import import_module
from typing import Any

import cv2
import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from ..geometry.boxes import Array
from ..messages.calibration import beside

_JPEG_QUALITY = 95


@cache
def message_type(name: str) -> Any:
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), kind)


def make(name: str, /, **fields: Any) -> Any:
    return message_type(name)(**fields)


def header_message(nanoseconds: int, frame_id: str) -> Header:
    sec, nanosec = divmod(nanoseconds, 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame_id)


def image_message(header: Header, image: Array, transport: str = "raw") -> Any:
    """A BGR or grey array as an `Image`, or as a JPEG `CompressedImage`."""
    encoding = "bgr8" if image.ndim == 3 else "mono8"
    # Humble checks anything but an array.array byte by byte, which takes half a second at 1080p.
    if transport == "compressed":
        _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
        described = f"{encoding}; jpeg compressed {encoding}"
        return CompressedImage(header=header, format=described, data=array("B", jpeg.tobytes()))
    height, width = image.shape[:2]
    message = Image(header=header, height=height, width=width, encoding=encoding, step=image.size // height)
    message.data.frombytes(np.ascontiguousarray(image).data.cast("B"))  # the setter would copy it again
    return message


def image_topic(node: Any, transport: str) -> tuple[str, str]:
    """The type, and the name for rclpy to remap. `image/compressed` follows `image`, as is usual."""
    if transport == "raw":
        return "sensor_msgs/msg/Image", "image"
    topic = node.resolve_topic_name("image")
    return "sensor_msgs/msg/CompressedImage", topic.removesuffix("/compressed") + "/compressed"


def camera_info_topic(node: Any) -> str:
    """Beside the image's, unless it is remapped."""
    is_remapped = node.resolve_topic_name("camera_info") != node.resolve_topic_name(
        "camera_info", only_expand=True
    )
    return "camera_info" if is_remapped else beside(node.resolve_topic_name("image"))
