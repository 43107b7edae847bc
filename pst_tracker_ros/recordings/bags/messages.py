"""Makes rosbags' messages, which unlike rclpy's have no defaults."""

from array import array
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype

from .definitions import standard_types


def make_message(type_name: str, /, **fields: Any) -> Any:
    """The `Make` of `messages`. A field that is left out is zero or empty."""
    for name, value in fields.items():
        if isinstance(value, array):
            fields[name] = np.asarray(value)
        elif isinstance(value, bytes):  # rclpy's form of one `byte`
            fields[name] = ord(value)
    return standard_types().types[type_name](**_defaults(type_name) | fields)


def make_header(stamp_ns: int, frame_id: str) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    stamp = make_message("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return make_message("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)


@cache
def _defaults(type_name: str) -> dict[str, Any]:
    return {name: _zero(*field) for name, field in standard_types().fielddefs[type_name][1]}


def _zero(kind: Nodetype, detail: Any) -> Any:
    if kind == Nodetype.NAME:
        return make_message(detail)
    if kind == Nodetype.BASE:
        return "" if detail[0] == "string" else 0
    (inner, part), length = detail
    count = length if kind == Nodetype.ARRAY else 0
    is_number = inner == Nodetype.BASE and part[0] != "string"
    return np.zeros(count, part[0]) if is_number else [_zero(inner, part)] * count
