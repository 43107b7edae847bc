"""Publishes a frame's camera and odometry, as a vehicle's drivers would."""

from itertools import compress
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage

from ..geometry.camera import Camera
from ..messages.calibration import calibration_message
from ..messages.common import stamp_nanoseconds
from ..messages.transforms import mount_message
from ..recordings.events import Frame
from .messages import camera_info_topic, header_message, make
from .vehicle import STATIC_QOS


class VehiclePublisher:
    def __init__(self, node: Any, qos: Any, base_frame: str) -> None:
        self.info = node.create_publisher(CameraInfo, camera_info_topic(node), qos)
        self.odometry = node.create_publisher(Odometry, "odometry", qos)
        self._mount = node.create_publisher(TFMessage, "/tf_static", STATIC_QOS)
        self._base_frame = base_frame
        self._placed: Camera | None = None

    def publishers(self, frame: Frame) -> list[Any]:
        """Those that this frame has something for."""
        held = frame.odometry, frame.camera, frame.camera and frame.camera.position
        return list(compress((self.odometry, self.info, self._mount), held))

    def publish(self, frame: Frame, header: Any) -> None:
        """`header` is the image's."""
        stamp, camera = stamp_nanoseconds(header.stamp), frame.camera
        for seconds, speed, yaw_rate in frame.odometry:
            taken = header_message(stamp + round((seconds - frame.stamp) * 10**9), "odom")
            message = Odometry(header=taken, child_frame_id=self._base_frame)
            message.twist.twist.linear.x, message.twist.twist.angular.z = float(speed), float(yaw_rate)
            self.odometry.publish(message)
        if camera and camera.position and camera != self._placed:
            self._mount.publish(
                mount_message(make, header_message(stamp, self._base_frame), header.frame_id, camera)
            )
            self._placed = camera
        if camera:
            self.info.publish(calibration_message(make, header, camera))
