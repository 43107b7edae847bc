"""Runs one job for each track: on the worker threads, and so that a failure costs only its track."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from ..appearance.backbone import Backbone, BackboneError, window_side
from ..appearance.model import Model
from ..appearance.window import CELLS, View, Window
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from ..objects import Report
from ..threads import Workers

Given = TypeVar("Given")
Result = TypeVar("Result")


class Executor:
    """Jobs and results are by track id."""

    def __init__(self, backbone: Backbone, threads: int, report: Report) -> None:
        self._backbone, self._workers, self._report = backbone, Workers(threads), report
        self.failed: set[int] = set()
        self.backbone_fault: str | None = None
        """Why the backbone failed on this frame, if it did."""
        self.score_together: Callable[[list[Model], list[Array]], list[Array]] | None = None
        if backbone.device:
            from ..appearance.batched import BatchScorer  # imports PyTorch

            self.score_together = BatchScorer(backbone.device)

    def next_frame(self) -> None:
        """A backbone that has failed is tried again, since there may be no track to try it."""
        if self.backbone_fault:
            self.backbone_fault = None
            self._features([np.zeros((window_side(CELLS),) * 2, np.uint8)])

    def each(self, jobs: Mapping[int, Given], work: Callable[[int, Given], Result]) -> dict[int, Result]:
        def guarded(identity: int) -> Result | Exception:
            try:
                return work(identity, jobs[identity])
            except Exception as error:
                return error

        ids = [identity for identity in jobs if identity not in self.failed]
        results = {}
        for identity, result in zip(ids, self._workers.map(guarded, ids), strict=True):
            if isinstance(result, BackboneError):
                self._note(result)
            elif isinstance(result, Exception):
                self.failed.add(identity)
                self._report("track_failure", f"track {identity} failed and is dropped: {result!r}")
            else:
                results[identity] = result
        return results

    def look(
        self, picture: Picture, windows: Mapping[int, Window], work: Callable[[int, View], Result]
    ) -> dict[int, Result]:
        """Give `work` the view through each track's window. The windows must be of one size."""

        def alone(identity: int, window: Window) -> Result:
            cut = window.cut(picture)
            return work(identity, window.view(cut, self._backbone.features([cut])[0]))

        if self._backbone.device is None:
            return self.each(windows, alone)
        cuts = self.each(windows, lambda _, window: window.cut(picture))
        maps = dict(zip(cuts, self._features(list(cuts.values())), strict=False))
        return self.each(maps, lambda key, features: work(key, windows[key].view(cuts[key], features)))

    def views(self, picture: Picture, windows: Mapping[int, Window]) -> dict[int, View]:
        """Through windows that belong to no track, under any keys. Empty if the backbone fails."""
        cuts = {key: window.cut(picture) for key, window in windows.items()}
        maps = zip(cuts, self._features(list(cuts.values())), strict=False)
        return {key: windows[key].view(cuts[key], features) for key, features in maps}

    def _features(self, cuts: list[Array]) -> list[Array]:
        batches = [[cut] for cut in cuts] if self._backbone.device is None or not cuts else [cuts]
        try:
            return [maps for batch in self._workers.map(self._backbone.features, batches) for maps in batch]
        except BackboneError as error:
            self._note(error)
            return []

    def _note(self, error: BackboneError) -> None:
        if not self.backbone_fault:
            self.backbone_fault = str(error)
            self._report("backbone_failure", f"the backbone failed: {error}")
