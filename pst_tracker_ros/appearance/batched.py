"""Scores the candidates of all targets at once, on a PyTorch device.

The models are stacked into one whose arrays have a leading axis for the target, and that runs the very
code that a single model runs on NumPy.
"""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from ..geometry.boxes import Array
from .model import Model
from .pst import PointToSet


class BatchScorer:
    def __init__(self, device: str) -> None:
        self._device = device
        self._uploads: WeakKeyDictionary[Model, Any] = WeakKeyDictionary()

    def __call__(self, models: Sequence[Model], candidates: Sequence[Array]) -> list[Array]:
        if not all(isinstance(model, PointToSet) for model in models):  # only these are all of one shape
            return [model.distances(rows) for model, rows in zip(models, candidates, strict=True)]
        padded = np.zeros((len(models), max(map(len, candidates)), candidates[0].shape[1]), np.float32)
        for block, rows in zip(padded, candidates, strict=True):
            block[: len(rows)] = rows
        stacked = _map_arrays(lambda *parts: torch.stack(parts), *map(self._uploaded, models))
        distances = stacked.distances(torch.from_numpy(padded).to(self._device)).cpu().numpy()
        return [block[: len(rows)] for block, rows in zip(distances, candidates, strict=True)]

    def _uploaded(self, model: Model) -> Any:
        """A model goes to the device once, and leaves it when its target no longer has it."""
        if model not in self._uploads:
            self._uploads[model] = _map_arrays(
                lambda part: torch.tensor(np.atleast_2d(part), dtype=torch.float32, device=self._device),
                model,
            )
        return self._uploads[model]


def _map_arrays(work: Any, *alike: Any) -> Any:
    """Apply `work` to the arrays and numbers that stand in the same field of these dataclasses."""
    first = alike[0]
    if not is_dataclass(first) or isinstance(first, type):
        return None if first is None else work(*alike)
    names = [field.name for field in fields(first)]
    return replace(
        first, **{name: _map_arrays(work, *(getattr(one, name) for one in alike)) for name in names}
    )
