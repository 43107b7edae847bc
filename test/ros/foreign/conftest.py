"""Puts the stand-ins on the paths, of this process and of the nodes that it starts."""

import ctypes
import os
import sys
from pathlib import Path

import pytest

PREFIX = Path(sys.prefix, "stand_ins")


@pytest.fixture(autouse=True)
def stand_ins(monkeypatch):
    if not (PREFIX / "built").exists():
        pytest.skip("needs the stand-ins that `make test` builds for a ROS made of wheels")
    (packages,) = PREFIX.glob("lib/python*/site-packages")
    monkeypatch.syspath_prepend(packages)
    for name, folder in (
        ("PYTHONPATH", packages),
        ("LD_LIBRARY_PATH", PREFIX / "lib"),
        ("AMENT_PREFIX_PATH", PREFIX),
    ):
        monkeypatch.setenv(name, str(folder), prepend=os.pathsep)
    for library in PREFIX.glob("lib/*.so"):  # this process's search path is fixed by now
        ctypes.CDLL(library)
