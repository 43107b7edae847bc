"""A small correlation filter, which says where in a window the target is and learns as it changes.

The filter is a ridge regression from a patch of cells to a peak at the target's centre, fitted to a
bounded memory of past windows by conjugate gradients. The memory is kept in the Fourier domain, where
the regression is one small product for each frequency.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..geometry.boxes import Array
from .colours import FINENESS
from .window import CELLS, View

TAPS = 7  # cells across the filter
PEAK_WIDTH = 0.6  # cells
PENALTY = 0.02
EDGE_PENALTY = 3.0  # taps outside the target's box would learn its background
MEMORY = 12  # windows
FIRST_SHARE = 0.25  # the least weight of the last detected view
FIRST_ROUNDS = 12
ROUNDS = 3
DAMPING = 3.0  # stands for the data term in the preconditioner
PRIOR = 0.3  # the share of its height that a peak far from the middle loses
PRIOR_CELLS = 4.0


class CorrelationFilter:
    def __init__(self, view: View) -> None:
        channels, frequencies = view.features.shape[-1], len(_transform(TAPS, CELLS))
        self._filter = np.zeros((TAPS * TAPS, channels), np.float32)
        self._spectra = np.zeros((frequencies, MEMORY, channels), np.complex64)
        self._peaks = np.zeros((frequencies, MEMORY, 1), np.complex64)
        self._weights = np.zeros(MEMORY, np.float32)
        self._used = 1
        self.restart(view, 1.0)

    def restart(self, view: View, share: float) -> None:
        """Take a detected view as the one that is never forgotten."""
        taps = (np.arange(TAPS) - TAPS // 2) * 2
        reach = (taps[:, None] / view.span[1]) ** 2 + (taps / view.span[0]) ** 2
        self._penalty = (PENALTY * (1 + EDGE_PENALTY * reach**2)).astype(np.float32).reshape(-1, 1)
        self._weights[0] = 0
        self._remember(view, 0, share)
        self._fit(FIRST_ROUNDS if share == 1 else 2 * ROUNDS)
        self._detected = self._filter.copy()

    def learn(self, view: View, share: float) -> None:
        slot = self._used if self._used < MEMORY else 1 + int(self._weights[1:].argmin())
        self._used = max(self._used, slot + 1)
        self._remember(view, slot, share)
        self._fit(ROUNDS)

    def response(self, features: Array, detected: float) -> Array:
        """About 1 where the target's centre is and 0 elsewhere, `FINENESS` times finer than the cells.

        `detected` is the share of the filter to take from before it last began to teach itself.
        """
        cells, margin = len(features), TAPS // 2
        padded = np.zeros((TAPS * TAPS, cells + 2 * margin, cells + 2 * margin), np.float32)
        taps = self._filter + detected * (self._detected - self._filter) if detected else self._filter
        votes = taps @ features.reshape(cells * cells, -1).T
        padded[:, margin:-margin, margin:-margin] = votes.reshape(-1, cells, cells)
        plane, row, column = padded.strides
        shifted = as_strided(
            padded, (TAPS, TAPS, cells, cells), (TAPS * plane + row, plane + column, row, column)
        )
        return _upsampler(cells) @ shifted.sum((0, 1)) @ _upsampler(cells).T

    def _remember(self, view: View, slot: int, share: float) -> None:
        self._spectra[:, slot] = _spectrum(view.features)
        x, y = view.middle
        cells = np.arange(CELLS)
        peak = np.exp(((cells[:, None] - y) ** 2 + (cells - x) ** 2) * (-0.5 / PEAK_WIDTH**2))
        self._peaks[:, slot] = _spectrum(peak.astype(np.float32)[..., None])
        self._weights *= 1 - share
        self._weights[slot] = share
        self._weights[0] = max(float(self._weights[0]), FIRST_SHARE)
        self._weights /= self._weights.sum()

    def _fit(self, rounds: int) -> None:
        spectra, weights = self._spectra[:, : self._used], self._weights[: self._used, None]
        forward, backward = _transform(TAPS, CELLS), _adjoint(TAPS, CELLS)

        def responses(taps: Array) -> Array:
            return spectra @ (taps.T @ forward.T.view(np.float32)).view(np.complex64).T[..., None]

        def gradient(misses: Array) -> Array:
            per_frequency = ((weights * misses.conj()).transpose(0, 2, 1) @ spectra)[:, 0]
            return backward @ np.concatenate([per_frequency.real, per_frequency.imag])

        misses = self._peaks[:, : self._used] - responses(self._filter)
        direction, previous = np.zeros_like(self._filter), 1.0
        for _ in range(rounds):
            residual = gradient(misses) - self._penalty * self._filter
            scaled = residual / (self._penalty + DAMPING)
            progress = float(np.vdot(residual, scaled))
            direction = scaled + progress / (previous + 1e-20) * direction
            change = responses(direction)
            curvature = np.vdot(change, change * (weights * _multiplicity(CELLS))).real
            step = progress / float(curvature + np.vdot(direction, self._penalty * direction) + 1e-20)
            self._filter += step * direction
            misses -= step * change
            previous = progress


class Peak(NamedTuple):
    at: tuple[int, int]
    offset: tuple[float, float]
    """From the middle of the window, in cells across and down."""
    merit: float
    """Its height, less for being far from the middle."""


def peaks(response: Array, most: int, least_share: float) -> list[Peak]:
    """The best peak, and those with at least this share of its merit."""
    side, reach = len(response), 3 * FINENESS // 2
    merits, middle = response * _prior(side), (side - 1) / 2
    found: list[Peak] = []
    for _ in range(most):
        y, x = divmod(int(merits.argmax()), side)
        merit = float(merits[y, x])
        if found and merit <= least_share * abs(found[0].merit):
            break
        across, down = x + _vertex(response[y], x) - middle, y + _vertex(response[:, x], y) - middle
        found.append(Peak((y, x), (across / FINENESS, down / FINENESS), merit))
        merits[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] = -1
    return found


def _vertex(line: Array, index: int) -> float:
    if not 0 < index < len(line) - 1:
        return 0.0
    before, here, after = line[index - 1 : index + 2].tolist()
    return min(max((after - before) / max(4 * here - 2 * before - 2 * after, 1e-9), -1.0), 1.0)


@cache
def _prior(side: int) -> Array:
    near = np.exp(-0.5 * (np.linspace(-1, 1, side) * (CELLS - 1) / 2 / PRIOR_CELLS) ** 2)
    return (1 - PRIOR + PRIOR * np.outer(near, near)).astype(np.float32)


@cache
def _upsampler(cells: int) -> Array:
    distance = np.arange((cells - 1) * FINENESS + 1)[:, None] / FINENESS - np.arange(cells)
    return (np.sinc(distance) * np.sinc(distance / 3) * (np.abs(distance) < 3)).astype(np.float32)


@cache
def _waves(cells: int) -> Array:
    return np.exp(-2j * np.pi * np.outer(np.arange(cells), np.arange(cells)) / cells).astype(np.complex64)


def _spectrum(maps: Array) -> Array:
    """Half of the DFT over the first two axes. At this size two products beat an FFT."""
    cells = len(maps)
    waves = _waves(cells)
    rows = (waves[: cells // 2 + 1] @ maps.reshape(cells, -1)).reshape(-1, *maps.shape[1:])
    return (waves @ rows).reshape(-1, maps.shape[2])


@cache
def _transform(taps: int, cells: int) -> Array:
    """Frequencies × taps: takes the filter to what multiplies a spectrum."""
    waves = _waves(cells)[:, np.arange(taps) - taps // 2].conj()
    return np.asfortranarray(np.kron(waves[: cells // 2 + 1], waves))


@cache
def _multiplicity(cells: int) -> Array:
    """Parseval's weights for a half spectrum, in which most frequencies stand for two."""
    rows = np.arange(cells // 2 + 1)
    counts = np.where((rows == 0) | (2 * rows == cells), 1, 2) / cells**2
    return np.repeat(counts, cells).astype(np.float32)[:, None, None]


@cache
def _adjoint(taps: int, cells: int) -> Array:
    weighted = _transform(taps, cells) * _multiplicity(cells)[:, 0]
    return np.ascontiguousarray(np.concatenate([weighted.real, -weighted.imag]).T)
