"""The discriminative low-rank model: a subspace of recent targets and background, with a classifier in it."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array
from .kernels import squared_lengths
from .lowrank import solve

RECONSTRUCTION_WEIGHT = 2.0  # ρ
LEAST_SINGULAR_VALUE = 0.02  # of the largest; weaker directions of A are what the solver left unfinished


@dataclass(frozen=True)
class Subspace:
    basis: Array
    weights: Array
    """The classifier, in the coordinates of `basis`."""
    bias: float

    def distances(self, candidates: Array) -> Array:
        """|1 − (wᵀPc + b)| + ρ‖c − Pc‖. The paper's own rule is not available; this is a reconstruction."""
        inside = candidates @ self.basis
        outside = squared_lengths(candidates) - squared_lengths(inside)
        misjudged = np.abs(1 - inside @ self.weights - self.bias)
        return misjudged + RECONSTRUCTION_WEIGHT * np.sqrt(np.maximum(outside, 0))


def learn_subspace(targets: Array, background: Array, _: np.random.Generator) -> Subspace:
    labels = np.repeat(np.array([1, -1], np.float32), [len(targets), len(background)])
    solution = solve(np.concatenate([targets, background]).T, labels, tolerance=1e-3)
    squares, right = np.linalg.eigh((solution.clean.T @ solution.clean).astype(float))
    kept = squares > max(LEAST_SINGULAR_VALUE**2 * squares[-1], 1e-12)
    basis = solution.clean @ (right[:, kept] / np.sqrt(squares[kept])).astype(np.float32)
    return Subspace(basis, solution.weights @ basis, solution.bias)
