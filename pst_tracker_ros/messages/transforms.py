"""The newest transform of each frame in TF. It is what tf2_ros would give, but serves bags as well."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..errors import InputError
from ..geometry.boxes import Array
from ..geometry.camera import OPTICAL, Camera
from .common import Make, pose_parts

MOST_FRAMES = 10_000


class _Link(NamedTuple):
    parent: str
    numbers: tuple[float, ...]
    """A translation, and a quaternion with w last."""
    static: bool


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, msg: Any, *, static: bool) -> None:
        """A `tf2_msgs/TFMessage`."""
        for stamped in msg.transforms:
            child, move, turn = (
                _name(stamped.child_frame_id),
                stamped.transform.translation,
                stamped.transform.rotation,
            )
            if child in self._links or len(self._links) < MOST_FRAMES:
                numbers = move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w
                self._links[child] = _Link(_name(stamped.header.frame_id), numbers, static)

    def path(self, base: str, frame: str) -> tuple[tuple[_Link, ...], tuple[_Link, ...]] | None:
        """The links up from each of the two to where they meet. None if they do not."""
        ours, theirs = self._ancestors(base), self._ancestors(frame)
        meeting = next((name for name in theirs if name in ours), None)
        if meeting is None:
            return None
        up, down = ([self._links[name] for name in names[: names.index(meeting)]] for names in (ours, theirs))
        return tuple(up), tuple(down)

    def _ancestors(self, frame: str) -> list[str]:
        names = dict.fromkeys([frame := _name(frame)])
        while frame in self._links and (frame := self._links[frame].parent) not in names:
            names[frame] = None
        return list(names)


def pose_along(path: tuple[tuple[_Link, ...], tuple[_Link, ...]]) -> Array:
    """4 × 4: the pose of a path's frame in its base."""
    poses = [np.eye(4), np.eye(4)]
    for end, links in enumerate(path):
        for parent, numbers, _ in links:
            if not (np.isfinite(numbers).all() and abs(np.linalg.norm(numbers[3:]) - 1) < 0.1):
                raise InputError(
                    f"a transform from {parent} must be finite, with a unit quaternion: {numbers}"
                )
            step = np.eye(4)
            step[:3, :3], step[:3, 3] = Rotation.from_quat(numbers[3:]).as_matrix(), numbers[:3]
            poses[end] = step @ poses[end]
    return np.linalg.solve(*poses)


def mount_message(make: Make, header: Any, optical_frame: str, camera: Camera) -> Any:
    """The `TFMessage` that places a camera in the header's frame."""
    move, turn = pose_parts(
        make, "Vector3", camera.position, Rotation.from_matrix(camera.rotation @ OPTICAL).as_quat()
    )
    transform = make("geometry_msgs/msg/Transform", translation=move, rotation=turn)
    stamped = make(
        "geometry_msgs/msg/TransformStamped", header=header, child_frame_id=optical_frame, transform=transform
    )
    return make("tf2_msgs/msg/TFMessage", transforms=[stamped])


def _name(frame: str) -> str:
    return frame.lstrip("/")  # as ROS 1 wrote them
