"""The node as a process of its own."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from pst_tracker_ros.ros.listener import node_process
from pst_tracker_ros.testing import TIMEOUT, drive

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


def test_the_rig_refuses_a_domain_that_it_did_not_choose():
    code = "import rclpy; from pst_tracker_ros.testing import Rig; rclpy.init(); Rig()"
    assert "call keep_private() before" in subprocess.run([sys.executable, "-c", code], **PIPED).stdout


def test_a_node_that_cannot_start_itself_exits_with_1_and_the_reason():
    with node_process(["-p", "thread:=2"], **PIPED) as process:
        output, _ = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 1
    assert "no setting 'thread'; did you mean 'threads'?" in output
    assert "Traceback" not in output
