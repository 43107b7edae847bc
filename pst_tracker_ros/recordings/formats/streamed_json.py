"""A JSON file, read an entry at a time, since a data set's does not fit in memory."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ...errors import InputError, needing
from ...limits import MAX_JSON_DEPTH

with needing("a JSON file"):
    import ijson


class JsonFile:
    """Its syntax is checked at once. A list is known by its key, and one at the top by no name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._keys: dict[str, set[str]] = {}
        """Of each list's first entry."""
        trail: list[Any] = []
        try:
            with self._opened() as file:
                self._survey(ijson.basic_parse(file, use_float=True), trail)
        except UnicodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
        except ijson.JSONError as error:
            where = "".join(
                f"[{step}]" if isinstance(step, int) else f".{step[:40]}" for step in trail[:8] if step != -1
            )
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            raise InputError(
                f"{path}, at {where.strip('.') or 'its start'}: it is not valid JSON: {cause.splitlines()[0]}"
            ) from None

    @property
    def is_empty_list(self) -> bool:
        return self._keys == {"": set()}

    def has(self, name: str, key: str | None = None) -> bool:
        """Whether there is such a list, and its first entry has this key."""
        return name in self._keys and (key is None or key in self._keys[name])

    def entries(self, name: str) -> Iterator[tuple[str, Any]]:
        """Each with its place."""
        if self.has(name):
            with self._opened() as file:
                for number, entry in enumerate(ijson.items(file, f"{name}.item".lstrip("."), use_float=True)):
                    yield f"{name}[{number}]", entry

    @contextmanager
    def reading(self, place: str) -> Iterator[None]:
        """Names the entry that lacks a field or has one of another kind."""
        try:
            yield
        except KeyError as error:
            raise InputError(f"{self.path}, {place}: it has no {error}") from None
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(
                f"{self.path}, {place}: it is not as its format has it: {str(error)[:200]}"
            ) from None

    def _survey(self, events: Iterator[tuple[str, Any]], trail: list[Any]) -> None:
        """`trail` holds the keys and indices that lead to the present event."""
        for event, value in events:
            if event == "map_key":
                trail[-1] = value
                if len(trail) in (2, 3) and trail[-2] == 0:
                    self._keys.setdefault(trail[0] if len(trail) == 3 else "", set()).add(value)
            elif event in ("end_map", "end_array"):
                trail.pop()
            else:
                if trail and isinstance(trail[-1], int):
                    trail[-1] += 1
                if event == "start_array" and len(trail) < 2:
                    self._keys.setdefault(trail[0] if trail else "", set())
                if event in ("start_map", "start_array"):
                    trail.append("" if event == "start_map" else -1)
                    if len(trail) > MAX_JSON_DEPTH:
                        raise InputError(
                            f"{self.path} is nested over {MAX_JSON_DEPTH} deep, which is the limit"
                        )

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with self.path.open("rb") as file:
                # Only its `read`, since ijson would take the plain file's `readinto` and get past the codec.
                yield SimpleNamespace(read=codecs.EncodedFile(file, "utf-8", "utf-8-sig").read)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from None
