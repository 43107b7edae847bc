"""A scatter matrix as a ridge and its few leading components, so that no square of the features is formed."""

import numpy as np

from ..geometry.boxes import Array


def leading_components(rows: Array, count: int) -> tuple[Array, Array]:
    """Orthogonal rows with nearly the scatter of `rows`, and their squared lengths: the eigenvalues.

    They are exact if there are no more rows than `count`. Otherwise they come from one round of subspace
    iteration, which starts from evenly spaced rows.
    """
    if len(rows) > count:
        sketch = rows @ rows[np.arange(count) * len(rows) // count].T
        rows = np.linalg.qr(sketch)[0].T @ rows
    values, vectors = np.linalg.eigh((rows @ rows.T).astype(float))
    return vectors.T.astype(rows.dtype) @ rows, np.maximum(values, 0).astype(rows.dtype)
