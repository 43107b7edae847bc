"""Where release 0.1.0 documented `read_kinematics`."""

from ..messages.kinematics import read_kinematics

__all__ = ["read_kinematics"]
