"""Small correlation filters, which say where in a window each target is and learn as it changes.

A filter is a ridge regression from a patch of cells to a peak at the target's centre, fitted to a
bounded memory of past windows by conjugate gradients. The memory is kept in the Fourier domain, where
the regression is one small product for each frequency.
"""

from functools import cache

import numpy as np

from ..geometry.boxes import Array
from .colours import FINENESS
from .table import Fields, Table
from .window import CELLS, Views

TAPS = 7  # cells across the filter
PEAK_WIDTH = 0.6  # cells
PENALTY = 0.02
EDGE_PENALTY = 3.0  # taps outside the target's box would learn its background
MEMORY = 12  # windows
FIRST_SHARE = 0.25  # the least weight of the last detected view
FIRST_ROUNDS = 12
ROUNDS = 3
DAMPING = 3.0  # stands for the data term in the preconditioner

_FREQUENCIES = CELLS * (CELLS // 2 + 1)


def fields(channels: int) -> Fields:
    return [
        ("taps", np.float32, (channels, TAPS * TAPS)),
        ("detected_taps", np.float32, (channels, TAPS * TAPS)),  # before it last began to teach itself
        ("penalty", np.float32, (1, TAPS * TAPS)),
        # The memory, which starts with the last detected view.
        ("spectra", np.complex64, (_FREQUENCIES, MEMORY, channels)),
        ("peaks", np.complex64, (_FREQUENCIES, MEMORY)),
        ("weights", np.float32, MEMORY),
    ]


def restart(table: Table, slots: Array, views: Views, share: float) -> None:
    """Take detected views as those that are never forgotten, with this weight against all the others."""
    taps = (np.arange(TAPS) - TAPS // 2) * 2
    across, down = (taps / views.spans.T[..., None]) ** 2
    reach = (down[..., None] + across[:, None]).reshape(len(slots), 1, -1)
    table["penalty"][slots] = PENALTY * (1 + EDGE_PENALTY * reach**2)
    _remember(table, slots, np.zeros_like(slots), views, share)
    _fit(table, slots, *((1, FIRST_ROUNDS) if share == 1 else (MEMORY, FIRST_ROUNDS // 2)))
    table["detected_taps"][slots] = table["taps"][slots]


def learn(table: Table, slots: Array, views: Views, share: float) -> None:
    _remember(table, slots, 1 + table["weights"][slots, 1:].argmin(1), views, share)
    _fit(table, slots, MEMORY, ROUNDS)


def response(table: Table, slots: Array, features: Array, detected: float) -> Array:
    """About 1 where a target's centre is and 0 elsewhere, `FINENESS` times finer than the cells.

    `detected` is the share of each filter to take from before it last began to teach itself.
    """
    (count, cells, _, channels), margin, taps = features.shape, TAPS // 2, table["taps"][slots]
    if detected:
        taps += detected * (table["detected_taps"][slots] - taps)
    # Each tap votes at each cell. With blank cells after each row, the votes that one place gets are evenly
    # spaced in memory, and so are summed without being moved.
    width = cells + margin
    spaced = np.zeros((count, cells, width, channels), np.float32)
    spaced[:, :, :cells] = features
    length, lead = cells * width, margin * width + margin
    votes = np.zeros((count, TAPS * TAPS, length + 2 * lead), np.float32)
    np.matmul(taps.swapaxes(1, 2), spaced.reshape(count, length, -1).swapaxes(1, 2), votes[..., lead:-lead])
    target, tap, cell = votes.strides
    strides = target, TAPS * tap + width * cell, tap + cell, cell
    sums = np.ndarray((count, TAPS, TAPS, length), np.float32, votes.data, 0, strides).sum((1, 2))
    return _upsampler(cells) @ sums.reshape(count, cells, width)[..., :cells] @ _upsampler(cells).T


def _remember(table: Table, slots: Array, places: Array, views: Views, share: float) -> None:
    across, down = np.exp((np.arange(CELLS) - views.middles.T[..., None]) ** 2 * (-0.5 / PEAK_WIDTH**2))
    peaks = (down[..., None] * across[:, None]).astype(np.float32)
    table["spectra"][slots, :, places] = _spectra(views.features)
    table["peaks"][slots, :, places] = _spectra(peaks[..., None])[..., 0]
    weights = table["weights"][slots] * (1 - share)
    weights[np.arange(len(slots)), places] = share
    weights[:, 0] = np.maximum(weights[:, 0], FIRST_SHARE)
    table["weights"][slots] = weights / weights.sum(1, keepdims=True)


def _fit(table: Table, slots: Array, used: int, rounds: int) -> None:
    """To the first so many windows of each memory."""
    spectra, taps, penalty = table["spectra"][slots, :, :used], table["taps"][slots], table["penalty"][slots]
    weights = table["weights"][slots, None, :used] * _multiplicity()
    transform, count = _transform(), len(slots)

    def responses(taps: Array) -> Array:
        gains = (taps @ transform).view(np.complex64).swapaxes(1, 2)
        return (spectra @ gains[..., None])[..., 0]

    def gradient(misses: Array) -> Array:
        sums = ((weights * misses.conj())[:, :, None] @ spectra)[:, :, 0]
        return np.conjugate(sums.swapaxes(1, 2), order="C").view(np.float32) @ transform.T

    def dot(first: Array, second: Array) -> Array:
        return first.reshape(count, 1, -1) @ second.reshape(count, -1, 1) + 1e-20

    misses = table["peaks"][slots, :, :used] - responses(taps)
    direction, previous, scale = np.zeros_like(taps), np.ones(1, np.float32), 1 / (penalty + DAMPING)
    for _ in range(rounds):
        residual = gradient(misses) - penalty * taps
        scaled = residual * scale
        progress = dot(residual, scaled)
        direction = scaled + progress / previous * direction
        change = responses(direction)
        step = progress / (dot(change.conj(), change * weights).real + dot(direction, penalty * direction))
        taps += step * direction
        misses -= step * change
        previous = progress
    table["taps"][slots] = taps


def _spectra(maps: Array) -> Array:
    """Maps × frequencies × channels: half of the DFT. At this size two products beat an FFT."""
    count, waves = len(maps), _waves()
    rows = waves[: CELLS // 2 + 1] @ maps.reshape(count, CELLS, -1).astype(np.complex64)
    return (waves @ rows.reshape(count, -1, CELLS, maps.shape[3])).reshape(count, _FREQUENCIES, -1)


@cache
def _upsampler(cells: int) -> Array:
    distance = np.arange((cells - 1) * FINENESS + 1)[:, None] / FINENESS - np.arange(cells)
    return (np.sinc(distance) * np.sinc(distance / 3) * (np.abs(distance) < 3)).astype(np.float32)


@cache
def _waves() -> Array:
    return np.exp(-2j * np.pi * np.outer(np.arange(CELLS), np.arange(CELLS)) / CELLS).astype(np.complex64)


@cache
def _transform() -> Array:
    """Takes taps to what multiplies a spectrum, with the real and imaginary parts side by side."""
    waves = _waves()[:, np.arange(TAPS) - TAPS // 2].conj()
    return np.ascontiguousarray(np.kron(waves[: CELLS // 2 + 1], waves).T).view(np.float32)


@cache
def _multiplicity() -> Array:
    """Parseval's weights for a half spectrum, in which most frequencies stand for two."""
    rows = np.arange(CELLS // 2 + 1)
    counts = np.where((rows == 0) | (2 * rows == CELLS), 1, 2) / CELLS**2
    return np.repeat(counts, CELLS).astype(np.float32)[:, None]
