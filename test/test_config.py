import dataclasses
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

from pst_tracker_ros import Config, ConfigError
from pst_tracker_ros.config import SETTINGS

NUMBERS = [name for name, entry in SETTINGS.items() if type(entry.default) in (int, float)]
PAIRED = {"detector_width": 640, "detector_height": 640}


def refusal(**settings):
    with pytest.raises(ConfigError) as caught:
        Config(**settings)
    return str(caught.value)


def test_every_setting_is_described_and_has_a_valid_default():
    assert dataclasses.asdict(Config()) == {name: entry.default for name, entry in SETTINGS.items()}
    assert all(entry.description.endswith(".") for entry in SETTINGS.values())


@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_out_of_range_names_the_setting_its_range_and_the_value(name):
    entry = SETTINGS[name]
    for value in (entry.low - 1, entry.high + 1, math.nan, math.inf):
        message = refusal(**{name: value})
        assert f"'{name}'" in message
        assert f"from {entry.low} to {entry.high}, not {value}" in message


@pytest.mark.parametrize("name", NUMBERS)
def test_both_ends_of_a_range_are_allowed(name):
    for value in (SETTINGS[name].low, SETTINGS[name].high):
        settings = dict.fromkeys(PAIRED if name in PAIRED else [name], value)
        settings = {"camera_z": 1.5} | settings  # which the rest of the camera's place needs
        assert getattr(Config(**settings), name) == value


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("method", "PST", "one of pst, pst-paper, dlr"),
        ("device", "gpu", "one of cpu, cuda"),
        ("backbone", "vgg", "mobilenetv3, resnet18 or the path of an .onnx file"),
        ("threads", 1.5, "a whole number"),
        ("threads", "2", "a whole number"),
        ("threads", True, "a whole number"),
        ("start_score", None, "a number"),
        ("autostart", 1, "true or false"),
        ("autostart", "false", "true or false"),
        ("classes", "car", "a list of names"),
        ("classes", [1.5, True], "a list of names"),
        ("without", ["flwo"], "a list from metric"),
        ("weights", 3, "text"),
    ],
)
def test_a_wrong_value_is_refused_and_never_corrected(name, value, expected):
    message = refusal(**{name: value})
    assert message.startswith(f"setting '{name}' must be {expected}")
    assert message.endswith(f"not {value!r}")


def test_values_take_the_settings_own_type():
    config = Config(threads=np.int64(3), coast_timeout=1, classes=["car"], weights=Path("models"))
    values = config.threads, config.coast_timeout, config.classes, config.weights
    assert values == (3, 1.0, ("car",), "models")
    assert list(map(type, values)) == [int, float, tuple, str]


def test_settings_that_contradict_each_other_are_refused():
    assert "'detector_width' and 'detector_height'" in refusal(detector_width=640)
    assert "'device' must be 'cpu'" in refusal(backbone="own.onnx", device="cuda")


def test_a_config_is_a_frozen_value():
    config = Config(classes=["car"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        config.seed = 1
    assert {config, pickle.loads(pickle.dumps(config))} == {Config(classes=("car",))}


def test_updated_gives_a_checked_copy():
    config = Config(seed=4)
    assert config.updated({"threads": 1}) == Config(seed=4, threads=1)
    assert config == Config(seed=4)
    with pytest.raises(ConfigError, match="'threads'"):
        config.updated({"threads": 0})


@pytest.mark.parametrize(
    ("name", "ending"), [("coast_timout", "; did you mean 'coast_timeout'?"), ("xyz", "")]
)
def test_a_misspelt_name_suggests_the_right_one(name, ending):
    with pytest.raises(ConfigError) as caught:
        Config().updated({name: 1})
    assert str(caught.value) == f"there is no setting '{name}'{ending}"
