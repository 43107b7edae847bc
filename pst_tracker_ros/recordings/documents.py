"""YAML files, with a bound on what their aliases stand for."""

from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError
from ..limits import MAX_YAML_BYTES


def read_yaml(path: Path) -> Any:
    """Every value stays text, since YAML 1.1 takes 1e-3 for a word. The error does not name the file."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_YAML_BYTES + 1)
        if len(text) > MAX_YAML_BYTES:
            raise InputError(f"it is over {MAX_YAML_BYTES // 10**6} MB, which is the limit for YAML")
        document = yaml.load(text, yaml.BaseLoader)
    except OSError as error:
        raise InputError(error.strerror) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(str(error)) from None
    waiting, values = [document], 0
    while waiting:
        node = waiting.pop()
        children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        waiting += children
        if (values := values + len(children)) > MAX_YAML_BYTES:
            raise InputError(f"its aliases stand for over {MAX_YAML_BYTES} values; write the values out")
    return document
