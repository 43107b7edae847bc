"""The table of tracks: one row for each, in the order of their ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..estimation import existence
from ..estimation.kalman import Gaussian
from ..estimation.state import BOX, INVERSE_TTC, PATCH, RATE_COUNT, RATES, SIZE, as_boxes
from ..geometry.boxes import Array, clip, visible_share
from ..objects import Track

CUT = 0.85  # a box with less of itself in the image is cut by the edge
LEAST_VISIBLE = 0.05  # share of a box in the image; with less, its target has left

TRACKS = np.dtype(
    [
        ("id", np.int64),
        ("mean", float, SIZE),
        ("covariance", float, (SIZE, SIZE)),
        ("log_odds", float),  # that the target is real
        ("missed_messages", np.int64),  # since the last detection
        ("miss_surprise", float),  # how unlikely those are for a real target, in nats
        ("presence", float),  # log-odds that the pixels in the box are the target's
        ("existence", float),  # that the box is on a real target
        ("velocity", float, 2),  # as reported
        ("last_seen", float, 4),  # the box
        # At the last detection.
        ("last_detected", float, 4),  # the box
        ("last_score", float),
        ("course", float, 2),  # the lasting velocity
        ("detected_log_odds", float),
        # When the target was last in plain view, before anything began to cover it.
        ("clear_rates", float, RATE_COUNT),
        ("clear_presence", float),
        ("last_plain", float, 4),  # the box; a later one may have slid onto the cover
        # Stamps.
        ("born_at", float),
        ("seen_at", float),
        ("detected_at", float),
        ("clear_at", float),
        ("judged_at", float),  # detected or missed
        ("followed_at", float),  # the last at which it was reported or detected
        ("label", object),
        ("votes", object),
        ("seen", bool),  # the pixels or a detection confirm the box on this frame
        ("pinned", bool),
    ],
    align=True,
)


def no_tracks() -> Array:
    return np.zeros(0, TRACKS)


def joined(tracks: Array, others: Array) -> Array:
    tracks = np.concatenate([tracks, others])
    return tracks[tracks["id"].argsort()]


def rows_of(table: Array, ids: Array) -> tuple[Array, Array]:
    """The rows that have these ids, and which of the ids have a row."""
    rows = table["id"].searchsorted(ids)
    found = rows < len(table)
    found[found] = table["id"][rows[found]] == ids[found]
    return rows[found], found


def state_of(tracks: Array) -> Gaussian:
    return Gaussian(np.ascontiguousarray(tracks["mean"]), np.ascontiguousarray(tracks["covariance"]))


def set_state(tracks: Array, state: Gaussian, rows: Array | slice = slice(None)) -> None:
    tracks["mean"][rows], tracks["covariance"][rows] = state


def mark_clear(tracks: Array, stamp: float, rows: Array | slice = slice(None)) -> None:
    tracks["clear_rates"][rows], tracks["clear_at"][rows] = tracks["mean"][rows, RATES], stamp


def boxes_of(tracks: Array) -> Array:
    """They may reach past the image's edge."""
    return as_boxes(tracks["mean"][:, BOX])


def patches_of(tracks: Array) -> Array:
    return as_boxes(tracks["mean"][:, PATCH])


def is_reported(tracks: Array) -> Array:
    return tracks["existence"] >= existence.REPORTED


def settle(tracks: Array, stamp: float, size: tuple[int, int], coast_timeout: float) -> None:
    """Brings what follows from the state and the evidence up to date, in place."""
    boxes, seen = boxes_of(tracks), tracks["seen"]
    visible = visible_share(boxes, size)
    seen &= visible >= np.where(tracks["detected_at"] < stamp, LEAST_VISIBLE, 1e-9)
    tracks["seen_at"][seen], tracks["last_seen"][seen] = stamp, boxes[seen]
    chance = existence.probability(
        tracks["log_odds"], seen, stamp - tracks["seen_at"], visible, coast_timeout
    )
    tracks["existence"] = chance
    tracks["followed_at"][is_reported(tracks) | (tracks["detected_at"] == stamp)] = stamp


def threats(tracks: Array, size: tuple[int, int]) -> Array:
    """Larger for what is near, ahead and closing, and 0 for what is not reported."""
    mean = tracks["mean"]
    ahead = np.maximum(1 - np.abs(mean[:, 0] / size[0] - 0.5), 0.25)
    return mean[:, 3] * ahead * (1 + 2 * np.maximum(mean[:, INVERSE_TTC], 0)) * is_reported(tracks)


def report(tracks: Array, stamp: float, size: tuple[int, int], *more: Sequence[Any]) -> list[Track]:
    """`more` has a column for each of Track's fields after `pinned`."""
    mean = tracks["mean"]
    columns = (
        tracks["id"],
        clip(boxes_of(tracks), size),
        tracks["label"],
        tracks["existence"],
        tracks["seen"],
        tracks["velocity"],
        mean[:, INVERSE_TTC],
        np.sqrt(tracks["covariance"][:, INVERSE_TTC, INVERSE_TTC]),
        stamp - tracks["born_at"],
        tracks["pinned"],
    )
    return [
        Track(identity, tuple(box), label, score, "tracking" if seen else "coasting", tuple(velocity), *rest)
        for identity, box, label, score, seen, velocity, *rest in zip(
            *(column.tolist() for column in columns), *more, strict=True
        )
    ]
