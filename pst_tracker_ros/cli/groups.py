"""Lets a command take a dataclass of options as one parameter."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The same command, with each field of such a dataclass as an option of its own for Typer."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    groups: dict[str, Any] = {}
    flat = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(group := parameter.annotation):
            groups[name] = group
            flat += [
                inspect.Parameter(one.name, keyword, default=one.default, annotation=one.type)
                for one in fields(group)
            ]
        else:
            flat.append(parameter.replace(kind=keyword))

    @wraps(command)
    def gathered(**values: Any) -> None:
        built = {
            name: group(**{one.name: values.pop(one.name) for one in fields(group)})
            for name, group in groups.items()
        }
        command(**values, **built)

    vars(gathered)["__signature__"] = inspect.Signature(flat)
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return gathered
