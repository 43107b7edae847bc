"""How a setting is declared, described and checked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any

from .errors import ConfigError


@dataclass(frozen=True)
class Setting:
    """One field of `Config`. Its type is that of its default; a tuple holds strings."""

    name: str
    default: Any
    description: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    live: bool = False
    """Whether it may change while a tracker runs."""
    by_place: bool = False
    """Whether an entry's place in the list counts, so that an empty one must stay."""

    @property
    def allowed(self) -> str:
        if self.choices:
            return ("a list from " if isinstance(self.default, tuple) else "one of ") + ", ".join(
                self.choices
            )
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, int | float):
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            return f"{kind} from {self.low} to {self.high}"
        return "a list of names" if isinstance(self.default, tuple) else "text"

    def checked(self, value: Any) -> Any:
        """The value in the setting's own type, or a ConfigError."""
        if isinstance(value, PurePath):
            value = str(value)
        if isinstance(self.default, tuple) and isinstance(value, Sequence) and not isinstance(value, str):
            value = self._entries(value)
        if not self._accepts(value):
            raise ConfigError(f"setting '{self.name}' must be {self.allowed}, not {value!r}")
        return type(self.default)(value)

    def _entries(self, given: Sequence[Any]) -> list[Any]:
        """ROS cannot type an empty list, so people write `[""]`. And a class may be a number."""
        entries = [
            str(one) if isinstance(one, Integral) and not isinstance(one, bool) else one for one in given
        ]
        return [one for one in entries if one != "" or (self.by_place and any(entries))]

    def _accepts(self, value: Any) -> bool:
        if isinstance(self.default, bool) or isinstance(value, bool):
            return type(value) is type(self.default)
        if isinstance(self.default, int | float):
            low = -math.inf if self.low is None else self.low
            high = math.inf if self.high is None else self.high
            kind = Integral if isinstance(self.default, int) else Real
            return isinstance(value, kind) and low <= float(value) <= high
        if isinstance(self.default, tuple):
            is_list = isinstance(value, Sequence) and not isinstance(value, str)
            return is_list and all(map(self._accepts_text, value))
        return self._accepts_text(value)

    def _accepts_text(self, value: Any) -> bool:
        return isinstance(value, str) and (not self.choices or value in self.choices)


def setting(
    default: Any,
    description: str,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: tuple[str, ...] = (),
    live: bool = False,
    by_place: bool = False,
) -> Any:
    """A dataclass field that carries what `Setting` needs."""
    facts = {"description": description, "low": low, "high": high, "choices": choices, "live": live}
    facts["by_place"] = by_place
    return field(default=default, metadata=facts)
