"""No import points upwards."""

import ast
from pathlib import Path

import pytest

import pst_tracker_ros

ROOT = Path(pst_tracker_ros.__file__).parent
LAYERS = ["geometry", "motion", "estimation", "world", "appearance", "tracking"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_of_the_core_imports_only_those_below_it(layer):
    imported = {
        node.module.split(".")[0]
        for path in (ROOT / layer).glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level == 2
    }
    assert {name for name in imported if (ROOT / name).is_dir()} <= set(LAYERS[: LAYERS.index(layer)])
