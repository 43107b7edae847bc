"""The tracks' bodies for RViz and Foxglove."""

from collections.abc import Sequence
from typing import Any

from ..drawing.style import caption, threat_colour
from ..objects import Track
from .bodies import centre_pose
from .common import Make, pose_message

_LIFETIME = 500_000_000  # nanoseconds, so that a blind node leaves no old picture standing
_TEXT_HEIGHT = 0.5  # metres
_MARKER = "visualization_msgs/msg/Marker"
_ARROW, _CUBE, _TEXT_VIEW_FACING = 0, 1, 9
_DELETE_ALL = 3


def markers_message(make: Make, header: Any, tracks: Sequence[Track]) -> Any:
    """For each: a box, its caption, and an arrow to where its velocity takes it in a second."""
    markers = [make(_MARKER, header=header, action=_DELETE_ALL)]
    for track in tracks:
        markers += _markers(make, header, track)
    return make("visualization_msgs/msg/MarkerArray", markers=markers)


def _markers(make: Make, header: Any, track: Track) -> list[Any]:
    assert track.body
    body, (blue, green, red) = track.body, (part / 255 for part in threat_colour(track))

    def marker(
        name: str, kind: int, pose: Any, size: Sequence[float], opacity: float = 1.0, **rest: Any
    ) -> Any:
        return make(
            _MARKER,
            header=header,
            ns=name,
            id=track.id,
            type=kind,
            pose=pose,
            scale=make("geometry_msgs/msg/Vector3", x=size[0], y=size[1], z=size[2]),
            color=make("std_msgs/msg/ColorRGBA", r=red, g=green, b=blue, a=opacity),
            lifetime=make("builtin_interfaces/msg/Duration", sec=0, nanosec=_LIFETIME),
            **rest,
        )

    (x, y, z), (forward, left, _), upright = body.position, body.velocity, (0, 0, 0, 1)
    above = pose_message(make, (x, y, z + body.size[2] + _TEXT_HEIGHT), upright)
    markers = [
        marker(
            "bodies", _CUBE, centre_pose(make, body), body.size, 0.6 if track.state == "tracking" else 0.25
        ),
        marker("captions", _TEXT_VIEW_FACING, above, (0.0, 0.0, _TEXT_HEIGHT), text=caption(track)),
    ]
    if body.standing < 0.5:
        ends = [
            make("geometry_msgs/msg/Point", x=x + step * forward, y=y + step * left, z=z) for step in (0, 1)
        ]
        markers.append(
            marker("velocities", _ARROW, pose_message(make, (0, 0, 0), upright), (0.1, 0.3, 0.0), points=ends)
        )
    return markers
