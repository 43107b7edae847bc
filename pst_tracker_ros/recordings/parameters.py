"""Settings from the node's own YAML file and from `name=value` pairs."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..config import REMOVED, SETTINGS, Config
from ..errors import ConfigError, InputError
from ..parameter_names import own_parameters
from .documents import read_yaml

_NODE_NAME = "pst_tracker"
_OWNED_BY_ROS = ("use_sim_time", "qos_overrides", "start_type_description_service")
_TRUTH = dict.fromkeys(["true", "yes", "on", "y"], True) | dict.fromkeys(["false", "no", "off", "n"], False)


def load_config(path: Path | None = None, overrides: Sequence[str] = ()) -> Config:
    """The defaults, then the file, then each `name=value`."""
    return Config().updated((read_parameters(path) if path else {}) | read_overrides(overrides))


def read_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    values = {}
    for override in overrides:
        name, equals, text = override.partition("=")
        if not equals:
            raise ConfigError(f"a setting is written name=value, such as threads=2, not {override!r}")
        values[name.strip()] = _typed(name.strip(), text.strip())
    return values


def read_parameters(path: Path) -> dict[str, Any]:
    """The tracker's settings in a ROS 2 parameter file, or in a plain mapping of names to values."""

    def warn(message: str) -> None:
        logging.getLogger("pst_tracker_ros").warning("%s: %s", path, message)

    try:
        # Every value stays text until its setting's type is known, so that 1e-3 is a number and 0 a class.
        document = read_yaml(path) or {}
        if not isinstance(document, dict):
            raise ConfigError("it must map settings to values, as config/tracker.yaml does")
        section = _own_section(document)
        given = {name: value for name, value in section.items() if name.split(".")[0] not in _OWNED_BY_ROS}
        return {name: _typed(name, value) for name, value in own_parameters(given, warn).items()}
    except (InputError, ConfigError) as error:
        raise ConfigError(f"{path}: {error}") from None


def _own_section(document: dict[str, Any]) -> dict[str, Any]:
    sections = dict(_sections(document, ""))
    for keys in _settings_outside_sections(document):
        if sections or len(keys) > 1:
            raise ConfigError(f"the setting {': '.join(keys)} must be under a node's ros__parameters")
    if not sections:
        return document
    shared = [node for node in sections if node.endswith("*")]
    named = [node for node in sections if node not in shared]
    # A launch file may rename the node, so failing its name it is known by its settings.
    own = [node for node in named if node.rsplit("/", 1)[-1] == _NODE_NAME]
    own = own or [node for node in named if sections[node].keys() & {*SETTINGS, *REMOVED}]
    if any(sections[node] != sections[own[0]] for node in own):
        raise ConfigError(f"it has different settings for {' and '.join(own)}; give a file with only one")
    if not shared and not own:
        raise ConfigError(f"it has no settings for pst_tracker, only for {', '.join(named)}")
    return {name: value for node in shared + own for name, value in sections[node].items()}


def _sections(tree: Mapping[str, Any], node: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in tree.items():
        if key == "ros__parameters":
            if value and not isinstance(value, dict):
                raise ConfigError(f"ros__parameters of {node} must map settings to values")
            yield node, value or {}
        elif isinstance(value, dict):
            yield from _sections(value, f"{node}/{key.strip('/')}")


def _settings_outside_sections(tree: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each. A wrong indent or `ros_parameters` must not pass as another's names."""
    for key, value in tree.items():
        if not isinstance(value, dict):
            if key in SETTINGS:
                yield (key,)
        elif key != "ros__parameters":
            yield from ((key, *keys) for keys in _settings_outside_sections(value))


def _typed(name: str, value: Any) -> Any:
    """Text as the setting's own type, checked here so that an error can name the file."""
    if name not in SETTINGS:
        Config().updated({name: value})  # raises, with the nearest name
    default = SETTINGS[name].default
    if isinstance(default, tuple):
        if isinstance(value, str):
            value = [item.strip(" '\"") for item in value.strip("[]").split(",")]
    elif isinstance(value, str):
        with suppress(KeyError, ValueError):
            value = _TRUTH[value.lower()] if isinstance(default, bool) else type(default)(value)
    return SETTINGS[name].checked(value)
