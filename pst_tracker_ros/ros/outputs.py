"""What the node publishes for each frame."""

from typing import Any

from sensor_msgs.msg import Image, PointCloud2
from vision_msgs.msg import Detection2DArray

from ..drawing import draw_tracks
from ..geometry.boxes import Array
from ..messages.detections import tracks_message
from ..messages.kinematics import kinematics_message
from ..objects import Track
from .messages import image_message, make
from .parameters import Parameters


class Outputs:
    def __init__(self, node: Any, parameters: Parameters) -> None:
        def advertise(kind: Any, topic: str, depth: int) -> Any:
            options = parameters.qos_options(node.resolve_topic_name(topic), "publisher")
            return node.create_publisher(kind, topic, depth, qos_overriding_options=options)

        self._node = node
        self._tracks = advertise(Detection2DArray, "tracks", 10)
        self._kinematics = advertise(PointCloud2, "kinematics", 10)
        self._debug_image = advertise(Image, "debug_image", 1)

    def publish(self, header: Any, tracks: list[Track]) -> None:
        self._tracks.publish(tracks_message(make, header, tracks))
        self._kinematics.publish(kinematics_message(make, header, tracks))

    def show(self, header: Any, image: Array, tracks: list[Track]) -> bool:
        """Returns whether anyone was listening."""
        if not self._debug_image.get_subscription_count():
            return False
        self._debug_image.publish(image_message(header, draw_tracks(image, tracks)))
        return True

    def close(self) -> None:
        for publisher in (self._tracks, self._kinematics, self._debug_image):
            self._node.destroy_publisher(publisher)
