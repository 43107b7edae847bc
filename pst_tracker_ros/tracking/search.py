"""Looks for targets in windows of one frame, and has the scene's metric choose among the places."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..appearance.gallery import Gallery
from ..appearance.presence import Cues, presence
from ..appearance.target import AppearanceModel, Proposal
from ..appearance.window import View, Window
from ..geometry.boxes import Array, overlap
from ..geometry.picture import Picture
from .executor import Executor
from .frame import Frame
from .tracks import boxes_of

MERIT = 3.0  # log-odds for each unit of a proposer's merit
NEIGHBOUR_OVERLAP = 0.1  # under which two boxes are on different things
RIVAL_MARGIN = 0.2  # similarity by which a rival may trail the target and still raise a doubt


@dataclass(frozen=True)
class Match:
    """The best place in a window."""

    window: Window
    view: View
    """Its pose is the chosen box."""
    patch: Array
    """That box, in the picture."""
    cues: Cues
    presence: float
    """The log-odds that it is on the target."""
    false_peaks: Array
    """The descriptions of the other places that lie apart from it."""


class Searcher:
    def __init__(self, executor: Executor, models: Mapping[int, AppearanceModel], gallery: Gallery) -> None:
        self._executor, self._models, self._gallery = executor, models, gallery

    def __call__(
        self, windows: Mapping[int, Window], frame: Frame, reported: Array, flowed: Collection[int] = ()
    ) -> dict[int, Match]:
        """`reported` are the reported tracks. A box might slide onto one, and any other target is lost.

        Flow has followed the targets `flowed` into their windows, so they have not jumped to a look-alike.
        """
        proposed = self._proposals(windows, frame.picture)
        if not proposed:
            return {}
        owners, proposals = zip(*((key, one) for key in proposed for one in proposed[key]), strict=True)
        descriptions = np.array([one.description for one in proposals])
        patches = np.array([windows[key].box_at(one.view.pose) for key in proposed for one in proposed[key]])
        identity = self._identity(np.array(owners), descriptions, patches, reported, flowed, frame.stamp)
        cues = np.column_stack([[(one.strength, one.fit) for one in proposals], identity])
        log_odds = presence(cues)
        merits = log_odds + MERIT * np.array([one.merit for one in proposals])
        matches, ends = {}, np.cumsum([0, *map(len, proposed.values())]).tolist()
        for key, (first, end) in zip(proposed, pairwise(ends), strict=True):
            best = first + int(merits[first:end].argmax())
            matches[key] = Match(
                windows[key],
                proposals[best].view,
                patches[best],
                Cues(*cues[best].tolist()),
                float(log_odds[best]),
                descriptions[first:end][overlap(patches[first:end], patches[best]) < NEIGHBOUR_OVERLAP],
            )
        return matches

    def _identity(
        self,
        owners: Array,
        descriptions: Array,
        patches: Array,
        reported: Array,
        flowed: Collection[int],
        stamp: float,
    ) -> Array:
        """The scene metric's three cues."""
        near = overlap(boxes_of(reported)[:, None], patches) > NEIGHBOUR_OVERLAP
        known = np.array([key in self._gallery for key in reported["id"].tolist()], bool) & near.any(1)
        keys = np.union1d(owners, reported["id"][known])
        lost = set(owners.tolist()) - set(reported["id"].tolist())
        to_views, to_rivals, to_look_alikes = self._gallery.similarities(
            keys.tolist(), descriptions, lost, stamp
        )
        to_look_alikes[[key in flowed for key in keys.tolist()]] = -np.inf
        to_rivals = np.maximum(to_rivals, to_look_alikes)
        own = keys.searchsorted(owners), np.arange(len(owners))
        leads = (to_views[keys.searchsorted(reported["id"][known])] - to_views[own]) * near[known]
        # Where a box is like nothing, its rivals are no evidence either.
        rival_lead = to_rivals[own] - np.maximum(to_views[own] - RIVAL_MARGIN, 0)
        return np.column_stack(
            [to_views[own], to_rivals[own], np.maximum(leads.max(0, initial=0), rival_lead)]
        )

    def _proposals(self, windows: Mapping[int, Window], picture: Picture) -> dict[int, list[Proposal]]:
        executor, models = self._executor, self._models

        def alone(key: int, view: View) -> list[Proposal]:
            candidates = models[key].propose(view)
            return models[key].refine(candidates, models[key].box_model.distances(candidates.features))

        if executor.score_together is None:
            return executor.look(picture, windows, alone)
        proposed = executor.look(picture, windows, lambda key, view: models[key].propose(view))
        if not proposed:
            return {}
        features = [candidates.features for candidates in proposed.values()]
        scored = executor.score_together([models[key].box_model for key in proposed], features)
        distances = dict(zip(proposed, scored, strict=True))
        return executor.each(proposed, lambda key, candidates: models[key].refine(candidates, distances[key]))
