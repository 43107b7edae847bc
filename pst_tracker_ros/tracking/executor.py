"""Runs a step for many tracks: in batches, and so that a failure costs only its track."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ..appearance.backbone import Backbone, BackboneError, window_side
from ..appearance.window import CELLS, Views, Windows
from ..geometry.boxes import Array
from ..geometry.picture import Picture
from ..objects import Report
from ..threads import Workers

BATCH = 48  # tracks, whose mosaic is well within the 32767 rows that OpenCV can sample

Result = TypeVar("Result")


class Executor:
    def __init__(self, backbone: Backbone, threads: int, report: Report) -> None:
        self._backbone, self.workers, self._report = backbone, Workers(threads), report
        self.channels = backbone.channels
        self.failed: set[int] = set()
        self.backbone_fault: str | None = None
        """Why the backbone failed on this frame, if it did."""

    def next_frame(self) -> None:
        """A backbone that has failed is tried again, since there may be no track to try it."""
        if self.backbone_fault:
            self.backbone_fault, side = None, window_side(CELLS)
            try:
                self._backbone.features(np.zeros((1, side, side, 3), np.uint8))
            except BackboneError as error:
                self._note(error)

    def run(self, ids: Array, rows: Array, work: Callable[[Array], Result]) -> list[Result]:
        """Gives `work` these rows in batches. If one fails, each of its tracks is tried alone."""
        results = []
        if self.failed:
            rows = rows[~np.isin(ids[rows], list(self.failed))]
        # They do not depend on the threads, since a result may depend on its batch in the last digit.
        for batch in (rows[first : first + BATCH] for first in range(0, len(rows), BATCH)):
            try:
                results.append(work(batch))
            except Exception as error:
                if len(batch) > 1:
                    alone = [result for row in batch[:, None] for result in self.run(ids, row, work)]
                    results += alone
                    if len(alone) == len(batch):
                        self._report("internal_error", f"tracks failed together but not alone: {error!r}")
                else:
                    self.failed.add(identity := int(ids[batch[0]]))
                    self._report("track_failure", f"track {identity} failed and is dropped: {error!r}")
        return results

    def look(
        self, picture: Picture, windows: Windows, contexts: Array | None = None
    ) -> Callable[[], Views | None]:
        """Starts the backbone on these windows. The result gives their views, or None if it fails."""
        cuts = windows.cut(picture)
        features = self._backbone.begin(cuts, self.workers)

        def views() -> Views | None:
            try:
                return Views.of(cuts, features(), windows.spans, contexts)
            except BackboneError as error:
                self._note(error)
                return None

        return views

    def _note(self, error: BackboneError) -> None:
        if not self.backbone_fault:
            self.backbone_fault = str(error)
            self._report("backbone_failure", f"the backbone failed: {error}")
