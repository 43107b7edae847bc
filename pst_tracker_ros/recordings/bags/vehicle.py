"""The camera and the odometry in a bag."""

from collections import Counter
from pathlib import Path

from ...config import Config
from ...errors import InputError
from ...geometry.camera import Camera
from ...messages.calibration import Calibration, beside
from ...messages.common import stamp_nanoseconds
from ...messages.vehicle import VehicleMessages
from ..events import Motion, Problems
from .clock import BagClock
from .definitions import CAMERA_INFO, ODOMETRY, TRANSFORMS, Topic, deserialize
from .storage import inflated
from .topics import choose_topic


def vehicle_topics(
    bag: Path, counts: Counter[tuple[str, str]], image: str | None, odometry: str | None, problems: Problems
) -> list[str]:
    """`image` is None where its `camera_info` is not wanted."""
    names = [
        name
        for name, kind in +counts
        if (kind == CAMERA_INFO and image and name == beside(image))
        or (kind in TRANSFORMS and name.rpartition("/")[2] in ("tf", "tf_static"))
    ]
    try:
        return [*names, *filter(None, [choose_topic(bag, counts, (ODOMETRY,), odometry, "--odometry-topic")])]
    except InputError as error:
        if odometry:
            raise
        problems.once("bad_odometry", f"odometry is not used: {error}")
        return names


class BagVehicle:
    """Takes the messages of one pass in turn."""

    def __init__(
        self, config: Config, image_topic: str, calibration: Calibration | None, problems: Problems
    ) -> None:
        self._messages, self._problems = VehicleMessages(config, image_topic, calibration), problems
        self._motions: list[tuple[int, float, float]] = []

    def take(self, topic: Topic, data: bytes) -> None:
        messages, static = self._messages, topic.name.endswith("tf_static")
        if (
            topic.type in TRANSFORMS
            and not static
            and messages.frame
            and not messages.needs_moving_transforms
        ):
            return
        message = deserialize(topic, inflated(topic, data))
        if topic.type == CAMERA_INFO:
            messages.add_info(message)
        elif topic.type == ODOMETRY:
            self._motions.append((stamp_nanoseconds(message.header.stamp), *messages.motion(message)))
        else:
            messages.tree.add(message, static=static)

    def camera(self, image_frame: str) -> Camera | None:
        camera = self._messages.camera(image_frame)
        if self._messages.fault:
            self._problems.once("bad_calibration", self._messages.fault)
        return camera

    def odometry(self, clock: BagClock, frame_stamp: int) -> tuple[Motion, ...]:
        """What has come since the last frame."""
        motions, self._motions = self._motions, []
        return tuple(Motion(clock.seconds(stamp or frame_stamp), *rest) for stamp, *rest in motions)
