import pytest

from pst_tracker_ros import Config, ConfigError
from pst_tracker_ros.recordings.parameters import load_config

OWN = "ros__parameters: {threads: 2, stamp_tolerance: 1e-2, classes: [car, 0], use_sim_time: true}"


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides):
        (tmp_path / "tracker.yaml").write_text(text, encoding="utf-8")
        return load_config(tmp_path / "tracker.yaml", overrides)

    return load


@pytest.mark.parametrize(
    "text",
    [
        f"pst_tracker:\n  {OWN}",
        f"\ufeff/**:\r\n  {OWN}\r\n",
        f"front:\n  pst_tracker:\n    {OWN}",
        f"renamed:\n  {OWN}\ncamera:\n  ros__parameters: {{gain: 3}}",
        f"/front/pst_tracker:\n  {OWN}\n/**:\n  ros__parameters: {{threads: 8}}",
        "threads: 2\nstamp_tolerance: 0.01\nclasses:\n- car\n- '0'",
    ],
)
def test_the_nodes_own_file(load, text):
    assert load(text) == Config(threads=2, stamp_tolerance=0.01, classes=("car", "0"))


def test_set_overrides_the_file(load):
    config = load(f"/**:\n  {OWN}", "threads=3", "classes=[Car, 'Van']", "detector_letterbox = True")
    assert config == Config(threads=3, stamp_tolerance=0.01, classes=("Car", "Van"), detector_letterbox=True)
    assert load("classes: ['']", "seed=0") == load("classes: [car]", "classes=") == load("") == Config()


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("thread: 2", (), "tracker.yaml: there is no setting 'thread'; did you mean 'threads'"),
        ("threads: many", (), "tracker.yaml: setting 'threads' must be a whole number"),
        ("threads: [", (), "(?s)tracker.yaml: .*line 1"),
        ("- threads", (), "must map settings to values"),
        ("camera:\n  ros__parameters: {gain: 3}", (), "no settings for pst_tracker"),
        (
            f"a/pst_tracker:\n  {OWN}\nb/pst_tracker:\n  ros__parameters: {{seed: 1}}",
            (),
            "/a/pst_tracker and /b",
        ),
        ("/**:\n  ros_parameters: {threads: 1}", (), "ros_parameters: threads must be under"),
        ("/**:\n  ros__parameters: {seed: 1}\n  threads: 1", (), "threads must be under"),
        ("", ("wheel_radius=1",), "no setting 'wheel_radius'"),
        ("", ("image_bits=12",), "'image_bits' was removed"),
        ("", ("threads",), "name=value"),
        ("", ("start_score=2",), "'start_score' must be a number from 0 to 1"),
    ],
)
def test_a_wrong_setting_is_named(load, text, overrides, message):
    with pytest.raises(ConfigError, match=message):
        load(text, *overrides)


def test_an_old_or_shared_file_loads_with_warnings(load, caplog):
    text = "/**:\n  ros__parameters: {threads: 1, image_bits: 12, wheel_radius: 0.4, lidar: {threads: 8}}"
    assert load(text) == Config(threads=1)
    removed, foreign = caplog.messages
    assert "tracker.yaml: the setting 'image_bits' was removed" in removed
    assert foreign.endswith("'wheel_radius', 'lidar'")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "its aliases",
        ),
        ("#" * 2_000_000, "over 1 MB"),
        ("[" * 1000, "recursion"),
    ],
    ids=["aliases", "long", "deep"],
)
def test_yaml_that_stands_for_too_much_is_refused(tmp_path, text, cause):
    (tmp_path / "big.yaml").write_text(text)
    with pytest.raises(ConfigError, match=f"big.yaml: .*{cause}"):
        load_config(tmp_path / "big.yaml")
