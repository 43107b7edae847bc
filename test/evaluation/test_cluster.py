"""A real Dask scheduler and workers, each a process of its own on loopback."""

import json
import socket
import subprocess
import sys
import time

import pytest

from pst_tracker_ros import TrackerError
from pst_tracker_ros.batch import pools
from pst_tracker_ros.evaluation import evaluate

distributed = pytest.importorskip("distributed", reason="--scheduler needs the extra 'cluster'")

ON_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def dask(command, tmp_path):
    """Starts one of Dask's programs, in another folder than the command's."""
    started, folder = [], tmp_path / "cluster"
    folder.mkdir()

    def start(program, *arguments):
        line = [sys.executable, "-m", "dask", program, *ON_LOOPBACK, "--scheduler-file", "scheduler.json"]
        started.append(subprocess.Popen([*line, *arguments], cwd=folder, env=command.environment))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def test_a_worker_killed_at_work_changes_no_figure(command, dask, clips, tmp_path):
    dask("scheduler", "--port", "0")
    options = "--no-nanny", "--nthreads", "1", "--local-directory", "."
    victim, _ = (dask("worker", *options, "--name", name) for name in ("victim", "survivor"))
    (tmp_path / "here").symlink_to(clips)
    until((tmp_path / "cluster/scheduler.json").exists)
    with distributed.Client(scheduler_file=str(tmp_path / "cluster/scheduler.json")) as client:
        client.wait_for_workers(2, timeout=90)
        workers = {about["name"]: address for address, about in client.scheduler_info()["workers"].items()}
        process = command.start("here", "--scheduler", client.scheduler.address, "--json", "a.json")
        until(lambda: process.poll() is not None or client.processing()[workers["victim"]])
        victim.kill()
        done = command.finish(process)
        assert done.returncode == 0, done.stderr
        assert list(client.nthreads()) == [workers["survivor"]]

    remote, local = json.loads((tmp_path / "a.json").read_text()), evaluate(clips).as_json()
    assert len(remote["recordings"]) == 6
    for there, here in zip(remote["recordings"], local["recordings"], strict=True):
        assert there["figures"]["overlap"] == here["figures"]["overlap"]


def test_an_address_with_no_scheduler_is_named(clips, monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(TrackerError, match=f"no Dask scheduler answers at {address}"):
            evaluate(clips, scheduler=address)
