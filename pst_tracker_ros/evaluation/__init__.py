"""Scores trackers against labelled recordings. `evaluate` is the way in."""

from .contenders import Contender, Follower
from .gates import Gate
from .peers import OpenCvPeer
from .plan import Plan
from .results import Evaluation
from .run import evaluate

__all__ = ["Contender", "Evaluation", "Follower", "Gate", "OpenCvPeer", "Plan", "evaluate"]
