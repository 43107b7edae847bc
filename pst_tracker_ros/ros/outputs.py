"""What the node publishes for each frame."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from ..drawing import draw_tracks, shrunk, title
from ..geometry.boxes import Array
from ..messages.bodies import objects_message
from ..messages.common import stamp_seconds
from ..messages.detections import tracks_message
from ..messages.kinematics import kinematics_message
from ..messages.markers import markers_message
from ..messages.status import status_message
from ..objects import Problem, Track
from ..tracking.tracker import Tracker
from .messages import image_message, make
from .parameters import Parameters

PICTURE_SIDE = 1920  # pixels at most: to draw and publish a 4K picture would cost the node two frames


class Outputs:
    def __init__(self, node: Any, parameters: Parameters) -> None:
        def advertise(kind: Any, topic: str, depth: int) -> Any:
            options = parameters.qos_options(node.resolve_topic_name(topic), "publisher")
            self._publishers.append(node.create_publisher(kind, topic, depth, qos_overriding_options=options))
            return self._publishers[-1]

        self._node = node
        self._publishers: list[Any] = []
        self._tracks = advertise(Detection2DArray, "tracks", 10)
        self._kinematics = advertise(PointCloud2, "kinematics", 10)
        self._objects = advertise(Detection3DArray, "objects", 10)
        self._status = advertise(DiagnosticArray, "status", 10)
        self._markers = advertise(MarkerArray, "markers", 1)
        self._debug_image = advertise(Image, "debug_image", 1)

    def publish(self, header: Any, tracks: list[Track], tracker: Tracker) -> None:
        self._tracks.publish(tracks_message(make, header, tracks))
        self._kinematics.publish(kinematics_message(make, header, tracks))
        if not tracker.vehicle:  # an empty array would say that the road is clear
            return
        header = Header(stamp=header.stamp, frame_id=tracker.config.base_frame)
        self._objects.publish(objects_message(make, header, tracks))
        if self._markers.get_subscription_count():
            self._markers.publish(markers_message(make, header, tracks))

    def judge(self, header: Any, verdict: str, causes: list[Problem]) -> None:
        self._status.publish(status_message(make, header, verdict, causes))

    def show(self, header: Any, image: Array, tracks: list[Track], tracker: Tracker, number: int) -> bool:
        """Returns whether anyone was listening."""
        if not self._debug_image.get_subscription_count():
            return False
        text = title(number, stamp_seconds(header.stamp))
        drawn = draw_tracks(*shrunk(image, tracks, PICTURE_SIDE), text, tracker.vehicle, tracker.blindness)
        self._debug_image.publish(image_message(header, drawn))
        return True

    def close(self) -> None:
        for publisher in self._publishers:
            self._node.destroy_publisher(publisher)
