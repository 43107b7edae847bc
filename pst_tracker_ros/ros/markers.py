"""The tracks' bodies for RViz."""

from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ..drawing.style import caption, threat_colour
from ..messages.bodies import centre_pose
from ..objects import Track
from .messages import make

_LIFETIME = Duration(nanosec=500_000_000)  # so that a blind node leaves no old picture standing
_TEXT_HEIGHT = 0.5  # metres


def markers_message(header: Any, tracks: Sequence[Track]) -> MarkerArray:
    """For each: a box, its caption, and an arrow to where its velocity takes it in a second."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for track in tracks:
        assert track.body
        body, (blue, green, red) = track.body, (part / 255 for part in threat_colour(track))
        box, text, arrow = (
            Marker(
                header=header,
                ns=name,
                id=track.id,
                type=kind,
                color=ColorRGBA(r=red, g=green, b=blue, a=opacity),
                lifetime=_LIFETIME,
            )
            for name, kind, opacity in (
                ("bodies", Marker.CUBE, 0.6 if track.state == "tracking" else 0.25),
                ("captions", Marker.TEXT_VIEW_FACING, 1.0),
                ("velocities", Marker.ARROW, 1.0),
            )
        )
        (x, y, z), (length, width, height), (forward, left, _) = body.position, body.size, body.velocity
        box.pose, box.scale = centre_pose(make, body), Vector3(x=length, y=width, z=height)
        text.pose.position = Point(x=x, y=y, z=z + height + _TEXT_HEIGHT)
        text.text, text.scale.z = caption(track), _TEXT_HEIGHT
        arrow.points = [Point(x=x, y=y, z=z), Point(x=x + forward, y=y + left, z=z)]
        arrow.scale = Vector3(x=0.1, y=0.3, z=0.0)
        markers += [box, text, arrow] if body.standing < 0.5 else [box, text]
    return MarkerArray(markers=markers)
