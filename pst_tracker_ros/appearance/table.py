"""Large records by track id, which stay where they are while tracks come and go."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..geometry.boxes import Array

ROOM = 64  # records at first. Zeros take no memory until they are written to.

Fields = list[tuple[Any, ...]]
"""As `numpy.dtype` takes them."""


class Table:
    """A field is indexed by *slots*: `table["taps"][table.slots(ids)]`."""

    def __init__(self, fields: Fields) -> None:
        self._columns = {name: np.zeros(ROOM, tuple(kind) if kind[1:] else kind[0]) for name, *kind in fields}
        self._slots: dict[int, int] = {}
        self._free = list(range(ROOM))[::-1]

    def __len__(self) -> int:
        return len(self._slots)

    def __contains__(self, key: int) -> bool:
        return key in self._slots

    def __getitem__(self, field: str) -> Array:
        return self._columns[field]

    @property
    def ids(self) -> Array:
        return np.array(list(self._slots), int)

    def has(self, ids: Array) -> Array:
        return np.array([key in self._slots for key in ids.tolist()], bool)

    def slots(self, ids: Array) -> Array:
        return np.array([self._slots[key] for key in ids.tolist()], int)

    def add(self, ids: Array) -> Array:
        """The slots of new records, which are all zeros."""
        for key in ids.tolist():
            if not self._free:
                self._double()
            self._slots[key] = self._free.pop()
        return self.slots(ids)

    def drop(self, ids: Collection[int]) -> None:
        if slots := [self._slots.pop(key) for key in ids if key in self._slots]:
            self._free += slots
            for column in self._columns.values():
                column[slots] = 0

    def keep(self, ids: Collection[int]) -> None:
        self.drop(self._slots.keys() - ids)

    def _double(self) -> None:
        count = len(self._slots)
        for name, column in self._columns.items():
            self._columns[name] = np.zeros((2 * count, *column.shape[1:]), column.dtype)
            self._columns[name][:count] = column
        self._free = list(range(count, 2 * count))[::-1]
