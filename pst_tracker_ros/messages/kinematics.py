"""The `kinematics` topic: one record for each track, carried as a `sensor_msgs/PointCloud2`."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..objects import State, Track
from .common import Make

STATES: tuple[State, ...] = ("tracking", "coasting")
"""The `state` field is an index into this."""

_PIXELS = ("age", "u", "v", "width", "height", "du", "dv", "inverse_ttc", "inverse_ttc_std")
METRIC_FIELDS = (
    *("time_to_impact", "impact_probability", "distance", "distance_std"),
    *(
        f"{name}_{axis}{doubt}"
        for name in ("position", "velocity")
        for doubt in ("", "_std")
        for axis in "xy"
    ),
    *("size_x", "size_y", "size_z", "heading", "standing", "over_ground"),
)
"""All but the first two are NaN for a track with no body."""
KINEMATICS = np.dtype(
    [("id", "<u4"), ("state", "u1"), *((name, "<f4") for name in (*_PIXELS, *METRIC_FIELDS))], align=True
)
"""`u`, `v` is the box's centre. Aligned, so that C++ can read it in place."""

POINT_FIELD_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}
"""The constants of `sensor_msgs/PointField`, as NumPy types."""


def metric_values(track: Track) -> tuple[float, ...]:
    """Of `METRIC_FIELDS`."""
    threat = track.time_to_impact, track.impact_probability
    if not (body := track.body):
        return *threat, *[math.nan] * (len(METRIC_FIELDS) - len(threat))
    std = np.sqrt(body.covariance.diagonal()).tolist()
    motion = *body.position[:2], *std[:2], *body.velocity[:2], *std[3:5]
    rest = *body.size, body.heading, body.standing, float(body.over_ground)
    return *threat, body.distance, body.distance_std, *motion, *rest


def pack_kinematics(tracks: Sequence[Track]) -> "np.recarray[Any, Any]":
    records = np.zeros(len(tracks), KINEMATICS)  # zeros, so that the padding holds no stale memory
    for row, track in enumerate(tracks):
        left, top, width, height = track.box
        place = (left + width / 2, top + height / 2, width, height)
        motion = (*track.velocity, track.inverse_ttc, track.inverse_ttc_std)
        records[row] = (
            track.id,
            STATES.index(track.state),
            track.age,
            *place,
            *motion,
            *metric_values(track),
        )
    return records.view(np.recarray)


def kinematics_message(make: Make, header: Any, tracks: Sequence[Track]) -> Any:
    """The `PointCloud2` that goes row for row with `tracks_message`."""
    return rows_message(make, header, pack_kinematics(tracks))


def rows_message(make: Make, header: Any, rows: "np.recarray[Any, Any]") -> Any:
    codes = {np.dtype(f"<{kind}"): code for code, kind in POINT_FIELD_TYPES.items()}
    fields = [
        make("sensor_msgs/msg/PointField", name=name, offset=offset, datatype=codes[kind], count=1)
        for name, (kind, offset, *_) in (rows.dtype.fields or {}).items()
    ]
    return make(
        "sensor_msgs/msg/PointCloud2",
        header=header,
        height=1,
        width=len(rows),
        fields=fields,
        is_bigendian=False,
        point_step=rows.itemsize,
        row_step=rows.itemsize * len(rows),
        data=array("B", rows.tobytes()),
        is_dense=not np.isnan(rows.distance).any(),
    )


def read_kinematics(msg: Any) -> "np.recarray[Any, Any]":
    """A `kinematics` message as a record array, row for row with the `tracks` of the same stamp."""
    names = [field.name for field in msg.fields]
    if missing := [name for name in ("id", "state", *_PIXELS) if name not in names]:  # 0.1.0 had no more
        raise InputError(f"this point cloud is not a kinematics message: it has no field '{missing[0]}'")
    order = ">" if msg.is_bigendian else "<"
    try:
        layout = {
            "names": names,
            "formats": [order + POINT_FIELD_TYPES[field.datatype] for field in msg.fields],
            "offsets": [field.offset for field in msg.fields],
            "itemsize": msg.point_step,
        }
        records = np.frombuffer(bytearray(msg.data), np.dtype(layout), msg.width * msg.height)  # type: ignore[call-overload]
    except (KeyError, ValueError) as error:
        raise InputError(f"the kinematics message does not match its own fields: {error}") from None
    return records.view(np.recarray)
