"""Scores trackers against labelled recordings. `evaluate` is the way in."""

from .gates import Gate
from .peers import OpenCvPeer
from .plan import Plan
from .results import Evaluation
from .run import evaluate
from .trackers import Follower, TrackerUnderTest

__all__ = ["Evaluation", "Follower", "Gate", "OpenCvPeer", "Plan", "TrackerUnderTest", "evaluate"]
