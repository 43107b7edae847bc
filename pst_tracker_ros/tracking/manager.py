"""The track manager: a frame's steps in order, and the same steps again after a late detection."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..appearance.description import description_length
from ..appearance.gallery import Gallery
from ..appearance.models import Models
from ..appearance.recipe import Recipe
from ..config import Config
from ..estimation.dynamics import Interval
from ..estimation.measurements import no_measurements
from ..estimation.state import BOX, with_patch, with_unknown_motion
from ..geometry.boxes import Array, overlap, placed, relative
from ..limits import MAX_TRACKS
from ..objects import Detection, Report
from .adaptation import Adapter
from .duplicates import doubt_duplicates
from .ego import Ego
from .executor import Executor
from .follower import Followed, Follower, Step, coasted
from .frame import Frame
from .history import Epoch, History, Skipped, Update
from .matching import Matcher
from .occlusion import occluders
from .recovery import WideSearch
from .scanner import Scanner
from .scheduler import UpdateScheduler
from .search import Searcher
from .tracks import boxes_of, is_reported, no_tracks, patches_of, rows_of, set_state, settle, state_of

STRAYED_OVERLAP = 0.5  # of a patch with its detection, under which the model was on something else
MOST_UPDATES = 100  # kept for one frame; a detector may go on repeating itself after the camera has stopped


class TrackManager:
    def __init__(self, config: Config, recipe: Recipe, executor: Executor, ego: Ego, report: Report) -> None:
        self.config, self._executor, self.ego = config, executor, ego
        self._models = Models(recipe, executor.channels)
        self._gallery = Gallery(recipe.metric, description_length(executor.channels))
        search = Searcher(executor, self._models, self._gallery)
        self._wide_search = WideSearch(search, self._models, recipe.wide_searches)
        matcher = Matcher(recipe, search, self._models, self._wide_search)
        self._follower = Follower(recipe, executor, self._models, matcher)
        self._adapt, self._surveys = Adapter(executor, self._models, self._gallery, search), recipe.surveys
        self._scheduler = UpdateScheduler(recipe, executor, self._models, self._gallery)
        self._scanner = Scanner(executor, self._gallery, report)
        self.reset()

    def reset(self) -> None:
        """Ids go on counting, and what was learned of the detector stays."""
        self.history = History()
        self.present: Epoch | None = None
        self.previous: Epoch | None = None
        self._models.keep(())
        self._gallery.keep(())

    def advance(self, frame: Frame, jitter: float) -> None:
        last = self.previous = self.present
        interval = still(0.0, frame)
        followed = Followed(no_tracks(), no_measurements(np.zeros(0, int)), [])
        if last:
            interval = self.ego.between(last.frame, frame, jitter, occluders(last.tracks))
            followed = self._follow(last.tracks, Step(last.frame, frame, interval))
            surveying = self._surveys and self._wide_search.searched_at != frame.stamp
            self._adapt(followed.tracks, followed.lessons, frame, surveying=surveying)
        self.present = Epoch(frame, interval, followed.measurements, followed.tracks, frame.stamp)
        self.history.add(self.present)

    def undo(self) -> None:
        """Takes the last frame back."""
        assert self.present
        self.history.discard(self.present)
        if self.previous:
            self.previous.tracks = self._alive(self.previous.tracks)
        self.present, self.previous = self.previous, None
        if self.present:
            self.history.discard(self.present)
            self.history.add(self.present)

    def apply(self, detections: Sequence[Detection], epoch: Epoch, *, pinned: bool) -> None:
        """Applies boxes to their own frame, and carries the result to the present."""
        tracks = self._alive(epoch.tracks)
        scan = self._scanner(tracks, detections, epoch.frame, self.config.start_score, pinned=pinned)
        strayed = self._strayed(tracks, scan.detected, scan.objects.boxes, epoch.stamp)
        epoch.tracks = tracks
        self._update(epoch, scan)
        self._run_again(epoch, strayed, scan.born["id"])

    def apply_between(
        self, detections: Sequence[Detection], skipped: Skipped, frame: Frame, *, pinned: bool
    ) -> None:
        """For a frame that was not tracked. Its boxes go with their tracks to the next that was."""
        before, (after, *_) = self.history.around(skipped)
        later = self._alive(after.tracks)
        then = later.copy()
        if before:
            rows, found = rows_of(then, before.tracks["id"])
            share = (after.stamp - frame.stamp) / max(after.stamp - before.stamp, 1e-9)
            then["mean"][rows, BOX] += share * (before.tracks["mean"][found, BOX] - then["mean"][rows, BOX])
        scan = self._scanner(then, detections, frame, self.config.start_score, pinned=pinned)
        rows, born = rows_of(later, scan.detected)[0], scan.born
        boxes = placed(relative(scan.objects.boxes, boxes_of(then)[rows]), boxes_of(later)[rows])
        strayed = self._strayed(later, scan.detected, boxes, after.stamp)
        settle(born, frame.stamp, frame.picture.size, self.config.coast_timeout)
        self._scheduler.learn(born, frame, self.config)
        step = Step(frame, after.frame, self.ego.between(frame, after.frame, 0.0, occluders(then)))
        born = self._follow(born, step, after.measurements).tracks
        after.tracks = later
        self._update(
            after, replace(scan, stamp=after.stamp, objects=replace(scan.objects, boxes=boxes), born=born)
        )
        self._run_again(after, strayed, born["id"])

    def finish(self) -> None:
        """Ends a frame: learns from it, and forgets what is past hope."""
        epoch, config = self.present, self.config
        assert epoch
        tracks = epoch.tracks
        kept = is_reported(tracks) | (epoch.stamp - tracks["followed_at"] <= config.lost_timeout)
        if (surplus := np.count_nonzero(kept) - MAX_TRACKS) > 0:
            kept[np.flatnonzero(kept & ~is_reported(tracks))[:surplus]] = False
        self.keep(kept)
        self._learn(epoch)
        self.keep(np.ones(len(epoch.tracks), bool))
        self._scheduler.next_frame()

    def keep(self, kept: Array) -> None:
        """Ends the other tracks for good, and those that have failed."""
        assert self.present
        tracks, failed = self.present.tracks, self._executor.failed
        if failed or not kept.all():
            tracks = self.present.tracks = tracks[kept & ~np.isin(tracks["id"], list(failed))]
            failed.clear()
        ids = set(tracks["id"].tolist())
        self._gallery.keep(ids)
        self._models.keep(ids)

    def tracks_at(self, stamp: float) -> Array:
        """The present tracks, predicted for a later stamp that brought no new picture."""
        assert self.present
        if stamp == self.present.stamp or not len(self.present.tracks):
            return self.present.tracks
        seconds = stamp - self.present.stamp
        tracks = coasted(self.present.tracks, still(seconds, self.present.frame))
        settle(tracks, stamp, self.present.frame.picture.size, self.config.coast_timeout)
        return tracks

    def _follow(self, tracks: Array, step: Step, known: Array | None = None) -> Followed:
        seconds, size = step.after.stamp - step.before.stamp, step.after.picture.size
        if seconds > self.config.gap_timeout:
            tracks = tracks[step.after.stamp - tracks["followed_at"] <= self.config.lost_timeout]
            followed = Followed(_withdrawn(tracks), no_measurements(tracks["id"]), [])
        else:
            followed = self._follower.follow(tracks, step, known)
        doubt_duplicates(followed.tracks, size, seconds)
        settle(followed.tracks, step.after.stamp, size, self.config.coast_timeout)
        return followed

    def _update(self, epoch: Epoch, update: Update) -> None:
        epoch.updates = [*epoch.updates[1 - MOST_UPDATES :], update]
        epoch.tracks = update(epoch.tracks)
        settle(epoch.tracks, epoch.stamp, epoch.frame.picture.size, self.config.coast_timeout)

    def _learn(self, epoch: Epoch, among: Array | bool = True) -> None:
        if len(rows := self._scheduler.learn(epoch.tracks, epoch.frame, self.config, among)):
            self._update(
                epoch, partial(_with_patches, epoch.tracks["id"][rows], boxes_of(epoch.tracks)[rows])
            )

    def _strayed(self, tracks: Array, ids: Array, boxes: Array, stamp: float) -> Array:
        """The detected tracks that the pixels had lost, whose later measurements are void."""
        tracks = tracks[rows_of(tracks, ids)[0]]
        held = np.where(self._models.has(ids)[:, None], patches_of(tracks), boxes_of(tracks))
        strayed = ids[~tracks["seen"] | (overlap(held, boxes) < STRAYED_OVERLAP)]
        self._scheduler.discredit(strayed, stamp)
        return strayed

    def _run_again(self, epoch: Epoch, strayed: Array, born: Array) -> None:
        """From an epoch that has changed, with the measurements and the updates that followed it."""
        assert self.present
        if epoch is self.present:
            return
        alive = np.concatenate([self.present.tracks["id"], born])
        self._learn(epoch, np.isin(epoch.tracks["id"], np.concatenate([strayed, born])))
        for later in self.history.around(epoch)[1]:
            known = later.measurements[~np.isin(later.measurements["id"], strayed)]
            step = Step(epoch.frame, later.frame, later.interval)
            tracks, later.measurements, _ = self._follow(epoch.tracks, step, known)
            later.tracks, updates, later.updates = tracks, later.updates, []
            for update in updates:
                self._update(later, update)
            later.tracks = later.tracks[np.isin(later.tracks["id"], alive)]
            epoch = later

    def _alive(self, tracks: Array) -> Array:
        """Without those that have ended since."""
        assert self.present
        return tracks[rows_of(tracks, self.present.tracks["id"])[0]]


def still(seconds: float, frame: Frame) -> Interval:
    return Interval(seconds, 0.0, np.zeros(2), np.array(frame.picture.size))


def _withdrawn(tracks: Array) -> Array:
    """After a gap too long to predict through."""
    tracks = tracks.copy()
    set_state(tracks, with_unknown_motion(state_of(tracks)))
    tracks["velocity"] = tracks["course"] = 0
    tracks["seen"], tracks["seen_at"] = False, -math.inf
    return tracks


def _with_patches(ids: Array, boxes: Array, tracks: Array) -> Array:
    rows, found = rows_of(tracks, ids)
    set_state(tracks, with_patch(state_of(tracks[rows]), boxes[found]), rows)
    return tracks
