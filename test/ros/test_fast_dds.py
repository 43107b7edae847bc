"""The profile for large images."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil

from pst_tracker_ros.ros.environment import PROFILE, large_image_environment
from pst_tracker_ros.ros.listener import node_process
from pst_tracker_ros.testing import BEST_EFFORT, boxes, drive


def without_profile():
    return {name: value for name, value in os.environ.items() if value != str(PROFILE)}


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
    usual, _ = addresses_bound(without_profile())
    with_profile, segment = addresses_bound(os.environ)
    assert with_profile == usual
    assert segment >= 2 * 1920 * 1080 * 3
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


def test_a_node_applies_the_profile_itself_and_four_fit_in_dockers_shared_memory(attach, namespace):
    with node_process(["-r", f"__ns:={namespace}"], env=without_profile()) as process:
        attach().connect()
        files = {part.path for part in psutil.Process(process.pid).memory_maps()}
        sizes = sorted(Path(file).stat().st_size for file in files if file.startswith("/dev/shm/fast"))
    assert sizes[-2] >= 2 * 1920 * 1080 * 3  # its own and the rig's
    assert 2 * sum(sizes) < 64 << 20


def test_the_profile_keeps_udp_for_cameras_on_other_machines():
    assert ElementTree.parse(PROFILE).findtext(".//{*}useBuiltinTransports") == "true"


def test_a_users_own_profile_is_left_alone(monkeypatch, tmp_path):
    monkeypatch.delenv("FASTDDS_DEFAULT_PROFILES_FILE")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert large_image_environment() == {}
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    assert set(large_image_environment().values()) == {str(PROFILE)}
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "LARGE_DATA")
    assert large_image_environment() == {}
    monkeypatch.delenv("FASTDDS_BUILTIN_TRANSPORTS")
    monkeypatch.chdir(tmp_path)
    Path("DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert large_image_environment() == {}
