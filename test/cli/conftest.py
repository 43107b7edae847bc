import logging
import signal
import sys

import pytest

from pst_tracker_ros.cli.main import main


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the entry point in this process; gives its standard output and error."""

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["pst-tracker", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("pst_tracker_ros"), "handlers", [])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert ended.value.code == code, printed.err
        return printed

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)
