"""Textured patches on a textured wall: quick to draw, with boxes that are exact to a fraction of a pixel."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import pytest

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.appearance.model import score_each
from pst_tracker_ros.appearance.recipe import recipe_for
from pst_tracker_ros.geometry.boxes import overlap

WALL = 1024
PATCH = 96


@cache
def texture(seed, side, blobs, contrast):
    rng = np.random.default_rng(seed)
    coarse, fine = (
        cv2.resize(rng.normal(size=(count, count, 3)), (side, side), interpolation=cv2.INTER_CUBIC)
        for count in (blobs, 3 * blobs)
    )
    return np.clip(128 + contrast * (coarse + 0.6 * fine[..., :1]), 0, 255).astype(np.uint8)


def covered(pixels, start, length):
    return np.clip(np.minimum(pixels + 1, start + length) - np.maximum(pixels, start), 0, 1)


def paste(image, patch, box):
    left, top, width, height = box
    across, down = width / patch.shape[1], height / patch.shape[0]
    place = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
    drawn = cv2.warpAffine(patch, place, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    # An edge covers part of a pixel, as in a camera. A hard one would move in jumps.
    columns, rows = (np.arange(side, dtype=np.float32) for side in image.shape[1::-1])
    cover = np.outer(covered(rows, top, height), covered(columns, left, width)).astype(np.float32)
    image[:] = cv2.blendLinear(drawn, image, cover, 1 - cover)


@dataclass(frozen=True)
class Shot:
    stamp: float
    truth: dict
    tracks: list

    @property
    def ids(self):
        return [track.id for track in self.tracks]

    @property
    def track(self):
        (only,) = self.tracks
        return only

    def on(self, name):
        """The track that lies best on this object."""
        return max(self.tracks, key=lambda track: overlap(np.array(track.box), np.array(self.truth[name])))

    def overlap(self, name):
        return float(overlap(np.array(self.on(name).box), np.array(self.truth[name]))) if self.tracks else 0.0


class Stage:
    """A Tracker and a camera. A scene maps names to boxes, or to functions from the time to a box or None.

    Objects whose names start with the same letter look alike, and later ones hide earlier ones.
    `on_model` is given each model that is learned, and may return another in its place.
    """

    def __init__(self, size=(320, 240), rate=20, on_model=None, **settings):
        self.size, self.rate, self.pan = size, rate, lambda stamp: (0, 0)
        self.stamp, self.problems, self.model_updates = -1 / rate, [], []
        config = Config(**{"threads": 1, **settings})
        recipe = recipe_for(config)

        def learner(*samples):
            self.model_updates.append(self.stamp)
            model = recipe.learner(*samples)
            return (on_model and on_model(model)) or model

        parts = replace(recipe, learner=learner, scorer=score_each if on_model else recipe.scorer)
        self.tracker = Tracker(config, self.problems.append, recipe=parts)
        self._rng = np.random.default_rng(0)
        self._grain = self._rng.integers(0, 5, 2 * 3 * WALL * WALL // 4, np.uint8)

    @property
    def kinds(self):
        return [problem.kind for problem in self.problems]

    def truth(self, scene, stamp):
        boxes = {name: path(stamp) if callable(path) else path for name, path in scene.items()}
        shift = (*self.pan(stamp), 0, 0)
        return {name: tuple(np.add(box, shift).tolist()) for name, box in boxes.items() if box}

    def detections(self, scene, stamp, score=1.0, label=""):
        return [Detection(box, score, label) for box in self.truth(scene, stamp).values()]

    def picture(self, scene, stamp):
        image = np.zeros((*self.size[::-1], 3), np.uint8)
        paste(image, texture(0, WALL, 48, 18), (*np.subtract(self.pan(stamp), WALL / 4), WALL, WALL))
        for name, box in self.truth(scene, stamp).items():
            paste(image, texture(ord(name[0]), PATCH, 5, 60), box)
        # A sensor's noise, without which a still scene would be a frozen camera.
        grain = self._grain[self._rng.integers(image.size) :][: image.size]
        return cv2.add(image, grain.reshape(image.shape))

    def show(self, scene, detections=None, *, stamp=None, image=None):
        """One frame. `detections` is a list, None, or True for those of a faultless detector."""
        self.stamp = round(self.stamp + 1 / self.rate, 9) if stamp is None else stamp
        if detections is True:
            detections = self.detections(scene, self.stamp)
        image = self.picture(scene, self.stamp) if image is None else image
        tracks = self.tracker.update(image, self.stamp, detections)
        return Shot(self.stamp, self.truth(scene, self.stamp), tracks)

    def play(self, scene, seconds, detections=None, *, image=None):
        return [self.show(scene, detections, image=image) for _ in range(round(seconds * self.rate))]

    def start(self, scene, seconds=0.3):
        """First boxes, and then pixels alone. Returns the last frame."""
        return [self.show(scene, True), *self.play(scene, seconds)][-1]


@pytest.fixture
def new_stage():
    return Stage


@pytest.fixture
def stage():
    return Stage()


@pytest.fixture(params=["pst", "pst-paper", "dlr"])
def method(request):
    return request.param
