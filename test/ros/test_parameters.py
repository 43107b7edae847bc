import threading
from dataclasses import replace
from pathlib import Path

import cv2
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from threadpoolctl import threadpool_info

from pst_tracker_ros import TrackerError
from pst_tracker_ros.config import SETTINGS
from pst_tracker_ros.testing import boxes, drive


def set_parameter(rig, name, value):
    request = [Parameter(name, value=value).to_parameter_msg()]
    return rig.call(SetParameters, "set_parameters", parameters=request).results[0]


def test_every_setting_is_a_described_parameter(start):
    described = start().call(DescribeParameters, "describe_parameters", names=list(SETTINGS)).descriptors
    for setting, descriptor in zip(SETTINGS.values(), described, strict=True):
        assert (descriptor.description, descriptor.read_only) == (setting.description, not setting.live)
        ranges = [
            (r.from_value, r.to_value) for r in (*descriptor.integer_range, *descriptor.floating_point_range)
        ]
        assert ranges == ([] if setting.low is None else [(setting.low, setting.high)])


def test_the_shipped_file_gives_the_defaults(start):
    rig = start(arguments=["--params-file", str(Path(__file__).parents[2] / "config/tracker.yaml")])
    for name, setting in SETTINGS.items():
        assert setting.checked(rig.tracker.get_parameter(name).value) == setting.default


@pytest.mark.parametrize(("classes", "followed"), [('[""]', 1), ("[0, 2]", 1), ("[0, 1]", 0)])
def test_classes_as_ros_users_write_them(start, classes, followed):
    rig = start(arguments=["-p", f"classes:={classes}"])

    def detect(frame):
        rig.player.detections.publish(boxes(frame, [replace(frame.detections()[0], label="2")]))

    assert len(rig.follow(drive()[:4], detect=detect)[-1]) == followed
    assert set_parameter(rig, "classes", [2]).successful
    assert len(rig.follow(drive()[4:8], detect=detect)[-1]) == 1


def test_a_file_may_have_an_empty_list_and_a_whole_number_for_a_time(start, tmp_path):
    file = tmp_path / "typed by hand.yaml"
    file.write_bytes(b"/**:\r\n  ros__parameters:\r\n    classes: []\r\n    frozen_timeout: 3\r\n")
    node = start(arguments=["--params-file", str(file)]).tracker
    assert node.get_parameter("classes").type_ == Parameter.Type.STRING_ARRAY
    assert repr(node.get_parameter("frozen_timeout").value) == "3.0"


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("start_scor", 0.5, "no setting 'start_scor'; did you mean 'start_score'"),
        ("start_score", 7.0, "'start_score' must be a number from 0 to 1, not 7.0"),
        ("threads", "two", "'threads' must be a whole number"),
        ("autostart", "no", "'autostart' must be true or false"),
        ("detector_width", 640, "'detector_height' must both be set"),
        ("weights", "/no/such/folder", "fetch-weights"),
        ("qos_overrides./image.subscription.reliabilty", "reliable", "reliabilty' must be"),
        ("qos_overrides./image.subscription.reliability", "relaible", "reliability' must be one of"),
        ("qos_overrides.depth", 3, "'qos_overrides.depth' must be"),
    ],
)
def test_a_wrong_parameter_fails_configure_and_is_named(start, name, value, words):
    with pytest.raises(TrackerError, match=f"cannot configure: .*{words}"):
        start({name: value})


def test_old_settings_and_a_vehicles_parameters_get_a_warning(start, capfd):
    rig = start({"image_bits": 12, "wheel_radius": 0.39})
    logged = "".join(line for line in capfd.readouterr().err.splitlines() if "WARN" in line)
    assert "'image_bits' was removed" in logged
    assert "'wheel_radius'" in logged
    assert set_parameter(rig, "frozen_timeout", 0).successful
    assert rig.follow(drive()[:4])[-1]


def test_a_managed_node_reports_the_failure_and_can_be_mended(start):
    rig = start({"autostart": False, "start_score": 7.0})
    configure = Transition(id=Transition.TRANSITION_CONFIGURE)
    assert not rig.call(ChangeState, "change_state", transition=configure).success
    assert rig.told("'start_score' must be").level == DiagnosticStatus.ERROR
    assert set_parameter(rig, "start_score", 0.7).successful
    assert rig.call(ChangeState, "change_state", transition=configure).success


def test_live_parameters_apply_and_the_rest_are_refused(start):
    rig, frames = start(), drive("traffic")
    assert set_parameter(rig, "classes", ["van"]).successful
    assert set_parameter(rig, "frozen_timeout", 0).successful
    for name, value in [("method", "dlr"), ("start_score", 2), ("classes", "car"), ("classes", None)]:
        result = set_parameter(rig, name, value)
        assert not result.successful
        assert name in result.reason
    assert [track.label for track in rig.follow(frames[:4])[-1]] == ["van"]


@pytest.mark.parametrize("threads", [1, 2])
def test_threads_bounds_every_pool(start, threads):
    before = set(threading.enumerate())
    rig = start({"threads": threads})
    assert len(rig.follow(drive("traffic")[:6])[-1]) > 2
    workers = set(threading.enumerate()) - before
    assert len(workers) <= threads
    assert bool(workers) == (threads > 1)
    blas = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    assert max(cv2.getNumThreads(), *blas) <= threads
