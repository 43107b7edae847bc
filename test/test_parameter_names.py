import pytest

from pst_tracker_ros import Config, ConfigError
from pst_tracker_ros.config import REMOVED, SETTINGS
from pst_tracker_ros.parameter_names import own_parameters

OTHER_NODES = [
    *("wheel_radius", "wheel_width", "wheel_base", "vehicle_model", "max_steer_angle", "front_overhang"),
    *("speed", "device_id", "image_transport", "gps_timeout", "timeout", "image_width", "min_score"),
    "lidar.threads",
]


def test_other_nodes_parameters_share_one_warning():
    warnings = []
    assert own_parameters(dict.fromkeys([*OTHER_NODES, "threads"], 1), warnings.append) == {"threads": 1}
    (warning,) = warnings
    assert all(f"'{name}'" in warning for name in OTHER_NODES)


def test_every_setting_passes_in_silence():
    defaults = {name: setting.default for name, setting in SETTINGS.items()}
    assert own_parameters(defaults, pytest.fail) == defaults


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("thread", "threads"),
        ("THREADS", "threads"),
        ("mehtod", "method"),
        ("class", "classes"),
        ("startScore", "start_score"),
        ("start-score", "start_score"),
        ("auto_start", "autostart"),
        ("lots_timeout", "lost_timeout"),
        ("lost_timout", "lost_timeout"),
        ("detection_timeout", "detector_timeout"),
    ],
)
def test_a_misspelt_setting_is_an_error_with_the_right_name(name, meant):
    with pytest.raises(ConfigError, match=f"no setting '{name}'; did you mean '{meant}'"):
        Config().updated(own_parameters({name: 1}, pytest.fail))


@pytest.mark.parametrize("name", sorted(REMOVED.keys() - SETTINGS.keys()))
def test_a_removed_setting_is_a_warning_in_a_file_and_an_error_in_code(name):
    warnings = []
    assert own_parameters({name: 1}, warnings.append) == {}
    assert warnings == [f"the setting '{name}' was removed, and is ignored: {REMOVED[name]}"]
    with pytest.raises(ConfigError, match=f"'{name}' was removed"):
        Config().updated({name: 1})
