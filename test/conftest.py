import os
import sys
from pathlib import Path

import pytest

# Ubuntu 22.04's pytest has no setting for this.
sys.path[:0] = [
    str((Path(__file__).parent / name).resolve()) for name in ("..", "recordings", "environments")
]


@pytest.fixture(scope="session", autouse=True)
def weights():
    """The default backbone's export. It is downloaded once, as a user would."""
    from pst_tracker_ros import Config
    from pst_tracker_ros.appearance.weights import fetch_weights

    return fetch_weights(Config())


@pytest.fixture(scope="session")
def data():
    """The folder of real footage."""
    if not os.environ.get("PST_TRACKER_DATA"):
        pytest.skip("PST_TRACKER_DATA does not name a folder of real footage")
    return Path(os.environ["PST_TRACKER_DATA"])
