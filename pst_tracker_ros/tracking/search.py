"""Looks for targets in windows of one frame."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..appearance.target import AppearanceModel, Candidates, Match
from ..appearance.window import View, Window
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from .executor import Executor


@dataclass(frozen=True)
class Search:
    """A window, and the best match in it."""

    window: Window
    match: Match

    @property
    def patch(self) -> Array:
        return self.window.box_at(self.match.view.pose)


def search(
    executor: Executor, models: Mapping[int, AppearanceModel], windows: Mapping[int, Window], picture: Picture
) -> dict[int, Search]:
    def propose(identity: int, view: View) -> Candidates:
        return models[identity].propose(view)

    def choose(identity: int, candidates: Candidates, distances: Array) -> Search:
        return Search(windows[identity], models[identity].choose(candidates, distances))

    def find(identity: int, view: View) -> Search:
        candidates = propose(identity, view)
        return choose(identity, candidates, models[identity].metric.distances(candidates.features))

    if executor.score_together is None:
        return executor.look(picture, windows, find)
    proposed = executor.look(picture, windows, propose)
    if not proposed:
        return {}
    metrics, features = [models[key].metric for key in proposed], [one.features for one in proposed.values()]
    distances = dict(zip(proposed, executor.score_together(metrics, features), strict=True))
    return executor.each(proposed, lambda key, candidates: choose(key, candidates, distances[key]))
