"""For tests of a stack that has the tracker in it: a rendered drive, and a rig that plays it to the node.

`launching` adds what a launch_testing test needs.
"""

from ..ros.environment import keep_private
from .drives import SIZE, boxes, drive, header, nanoseconds, score, write_recording
from .rig import BEST_EFFORT, TIMEOUT, Report, Rig

__all__ = [
    "BEST_EFFORT",
    "SIZE",
    "TIMEOUT",
    "Report",
    "Rig",
    "boxes",
    "drive",
    "header",
    "keep_private",
    "nanoseconds",
    "score",
    "write_recording",
]
