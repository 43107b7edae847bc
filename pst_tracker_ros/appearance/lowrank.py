"""Discriminative low-rank learning by inexact ALM (Appendix A of the subspace paper).

    minimise ‖A‖* + α‖E‖₁ + β‖w‖² + γ‖w‖₁   subject to   X = A + E,   zᵀ = wᵀA + b

In the paper's letters, `clean` is A, `twin` is its copy M, `errors` is E, `weights` is w, and
`sparse_weights` is its copy v. Multipliers are passed already divided by the penalty τ.
"""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Array

PENALTY_GROWTH = 1.6  # κ


@dataclass(frozen=True)
class LowRank:
    clean: Array
    errors: Array
    weights: Array
    bias: float
    rounds: int


def shrink(values: Array, amount: float) -> Array:
    """Eq. 22, which with the right argument is also Eq. 26 for E and Eq. 30 for v."""
    return values - np.clip(values, -amount, amount)


def shrink_singular_values(matrix: Array, amount: float) -> Array:
    """Eq. 21, through the small Gram matrix: there are far fewer samples than features."""
    squares, right = np.linalg.eigh((matrix.T @ matrix).astype(float))
    kept = squares > amount**2
    right = right[:, kept]
    return matrix @ (right * (1 - amount / np.sqrt(squares[kept])) @ right.T).astype(matrix.dtype)


def solve_twin(weights: Array, wanted_scores: Array, wanted_twin: Array) -> Array:
    """Eq. 24, with the inverse by Sherman-Morrison."""
    return wanted_twin + np.outer(weights, (wanted_scores - weights @ wanted_twin) / (1 + weights @ weights))


def solve_weights(twin: Array, wanted_scores: Array, wanted_weights: Array, decay: float) -> Array:
    """Eq. 28 for w, with the inverse by Woodbury. `decay` is 2β/τ."""
    start = wanted_weights / (1 + decay)
    gram = twin.T @ twin + (1 + decay) * np.eye(twin.shape[1], dtype=twin.dtype)
    return start + twin @ np.linalg.solve(gram, wanted_scores - start @ twin)


def solve_bias(twin: Array, weights: Array, wanted_scores: Array) -> float:
    """Eq. 28 for b."""
    return float((wanted_scores - weights @ twin).mean())


def solve(samples: Array, labels: Array, tolerance: float = 1e-4, most_rounds: int = 60) -> LowRank:
    """Algorithm 2, for unit columns `samples` with `labels` of +1 and −1."""
    alpha = gamma = max(samples.shape) ** -0.5
    beta = 1 - alpha
    penalty = 1.25 / max(float(np.linalg.eigvalsh(samples.T @ samples)[-1]), 1e-12) ** 0.5
    errors, twin, j1, j3 = (np.zeros_like(samples) for _ in range(4))
    weights, sparse_weights, j4 = (np.zeros_like(samples[:, 0]) for _ in range(3))
    j2, bias, rounds = np.zeros_like(labels), 0.0, 0
    while True:
        clean = shrink_singular_values((samples - errors + twin + j1 - j3) / 2, 0.5 / penalty)
        twin = solve_twin(weights, labels - bias + j2, clean + j3)
        errors = shrink(samples - clean + j1, alpha / penalty)
        weights = solve_weights(twin, labels - bias + j2, sparse_weights + j4, 2 * beta / penalty)
        bias = solve_bias(twin, weights, labels + j2)
        sparse_weights = shrink(weights - j4, gamma / penalty)

        gaps = (
            samples - clean - errors,
            labels - weights @ twin - bias,
            clean - twin,
            sparse_weights - weights,
        )
        for multiplier, gap in zip((j1, j2, j3, j4), gaps, strict=True):
            multiplier += gap
            multiplier /= PENALTY_GROWTH
        penalty *= PENALTY_GROWTH
        rounds += 1
        if rounds == most_rounds or max(np.linalg.norm(gap) for gap in gaps) < tolerance * len(labels) ** 0.5:
            return LowRank(clean, errors, weights, bias, rounds)
