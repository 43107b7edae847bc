"""Runs one job for each target: on the worker threads, and so that a failure costs only its target."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from ..appearance.backbone import Backbone
from ..appearance.model import Model
from ..appearance.window import View, Window
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from ..objects import Report
from ..threads import Workers
from .target import Target

Given = TypeVar("Given")
Result = TypeVar("Result")


class Crew:
    def __init__(self, backbone: Backbone, threads: int, report: Report) -> None:
        self._backbone, self._workers, self._report = backbone, Workers(threads), report
        self.failed: set[Target] = set()
        self.score_together: Callable[[list[Model], list[Array]], list[Array]] | None = None
        if backbone.device:
            from ..appearance.batched import BatchScorer  # imports PyTorch

            self.score_together = BatchScorer(backbone.device)

    def each(
        self, jobs: Mapping[Target, Given], work: Callable[[Target, Given], Result]
    ) -> dict[Target, Result]:
        def guarded(target: Target) -> Result | Exception:
            try:
                return work(target, jobs[target])
            except Exception as error:
                return error

        targets = [target for target in jobs if target not in self.failed]
        results = {}
        for target, result in zip(targets, self._workers.map(guarded, targets), strict=True):
            if isinstance(result, Exception):
                self.failed.add(target)
                self._report("track_failure", f"track {target.id} failed and is dropped: {result!r}")
            else:
                results[target] = result
        return results

    def look(
        self, picture: Picture, windows: Mapping[Target, Window], work: Callable[[Target, View], Result]
    ) -> dict[Target, Result]:
        """Give `work` the view through each target's window. The windows must be of one size."""
        if self._backbone.device is None:
            return self.each(windows, lambda target, window: work(target, self.view(picture, window)))
        cuts = self.each(windows, lambda _, window: window.cut(picture))
        maps = dict(zip(cuts, self._backbone.features(list(cuts.values())), strict=True)) if cuts else {}
        return self.each(maps, lambda t, features: work(t, windows[t].view(cuts[t], features)))

    def view(self, picture: Picture, window: Window) -> View:
        cut = window.cut(picture)
        return window.view(cut, self._backbone.features([cut])[0])
