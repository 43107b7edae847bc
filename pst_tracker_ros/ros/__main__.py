"""`python -m pst_tracker_ros.ros` is `tracker_node`, wherever that is installed."""

from .main import tracker_node

tracker_node()
