"""The node as a process of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from pst_tracker_ros.ros.environment import PROFILE, large_image_environment
from pst_tracker_ros.ros.listener import node_process
from pst_tracker_ros.testing import BEST_EFFORT, TIMEOUT, boxes, drive

PIPED = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_working_node_with_0_and_no_traceback(attach, namespace, number):
    with node_process(["-r", f"__ns:={namespace}"], **PIPED) as process:
        rig = attach().connect()
        assert rig.follow(drive()[:5])[-1]
        assert "libtorch" not in Path(f"/proc/{process.pid}/maps").read_text()
        rig.send(drive()[5])
        process.send_signal(number)
        output, _ = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 0
    assert "Traceback" not in output


def test_a_signal_while_it_loads_does_the_same(attach, namespace):
    with node_process(["-r", f"__ns:={namespace}"], **PIPED) as process:
        attach().wait(lambda: "librcl.so" in Path(f"/proc/{process.pid}/maps").read_text())
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 0
    assert "Traceback" not in output


HANGING = """
import ctypes
from pst_tracker_ros.ros import collision_warning, main
collision_warning.CollisionWarning.destroy_node = lambda _: ctypes.PyDLL(None).sleep(600)  # with the GIL
main.collision_warning()
"""


def test_it_does_so_too_if_the_middleware_hangs_as_the_node_is_removed(attach, namespace):
    rig = attach()
    with node_process(["-r", f"__ns:={namespace}"], ["-c", HANGING]) as process:
        rig.wait(lambda: rig.node.count_publishers("collision_warning"))
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 0


def test_memory_is_flat_over_lifecycle_cycles(attach, namespace):
    rig, megabytes = attach(), []
    with node_process(["-r", f"__ns:={namespace}"]) as process:
        for _ in range(20):
            rig.connect().follow(drive()[:5])
            for name in ("DEACTIVATE", "CLEANUP", "CONFIGURE", "ACTIVATE"):
                transition = Transition(id=getattr(Transition, f"TRANSITION_{name}"))
                assert rig.call(ChangeState, "change_state", transition=transition).success
            megabytes.append(psutil.Process(process.pid).memory_info().rss / 1e6)
    assert megabytes[-1] - megabytes[2] < 15


def test_a_node_that_cannot_start_itself_exits_with_1_and_the_reason():
    with node_process(["-p", "thread:=2"], **PIPED) as process:
        output, _ = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 1
    assert "no setting 'thread'; did you mean 'threads'?" in output
    assert "Traceback" not in output


def addresses_bound(environment):
    """By a bare ROS node under the tests' localhost-only setting."""
    code = "import rclpy; rclpy.init(); node = rclpy.create_node('bare'); print('up', flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"up\n"
        child = psutil.Process(process.pid)
        sockets = getattr(child, "net_connections", None) or child.connections
        addresses = sorted(socket.laddr.ip for socket in sockets("udp"))
        segments = [part.size for part in child.memory_maps() if part.path.startswith("/dev/shm/fast")]
        process.communicate(b"\n")
    return addresses, max(segments)


def test_the_profile_enlarges_shared_memory_and_opens_no_socket_to_the_network():
    bare = {name: value for name, value in os.environ.items() if value != str(PROFILE)}
    usual, _ = addresses_bound(bare)
    with_profile, segment = addresses_bound(os.environ)
    assert with_profile == usual
    assert segment >= 64 << 20
    if os.environ.get("ROS_LOCALHOST_ONLY"):  # Humble, where a profile with UDP binds every interface
        assert "0.0.0.0" not in with_profile


def test_with_the_profile_no_large_best_effort_image_is_lost(attach, namespace):
    frames = drive(duration=1.0, size=(1920, 1080))
    with node_process(["-r", f"__ns:={namespace}"]):
        rig = attach(qos=BEST_EFFORT).connect()
        rig.player.detections.publish(boxes(frames[0]))
        for frame in frames:
            rig.step(frame)  # nothing would send a lost one again
        assert rig.answer(frames[-1])


def test_the_profile_keeps_udp_for_cameras_on_other_machines():
    assert ElementTree.parse(PROFILE).findtext(".//{*}useBuiltinTransports") == "true"


def test_a_users_own_profile_is_left_alone(monkeypatch, tmp_path):
    monkeypatch.delenv("FASTDDS_DEFAULT_PROFILES_FILE")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert large_image_environment() == {}
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    assert set(large_image_environment().values()) == {str(PROFILE)}
    monkeypatch.chdir(tmp_path)
    Path("DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert large_image_environment() == {}
