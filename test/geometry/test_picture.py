"""Windows cut from an image."""

import numpy as np
import pytest

from pst_tracker_ros.geometry import picture
from pst_tracker_ros.geometry.picture import Picture


@pytest.mark.parametrize("step", [1, 3, 7])
def test_a_window_lies_where_it_was_asked_for(step):
    image = np.zeros((480, 640), np.uint8)
    image[160:320, 240:400] = 255
    (window,) = Picture(image).windows(np.array([[240.0, 160.0]]), np.array([[step, step]]), 20, grey=True)
    assert window[12:, 12:].min() == 255
    assert window[:8].max() == window[:, :8].max() == 0
    assert window.mean() == pytest.approx(255 / 4, abs=1)


def test_a_coarse_window_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (400, 200))
    (window,) = Picture(stripes).windows(np.array([[200.3, 200.0]]), np.array([[6.0, 6.0]]), 30, grey=True)
    assert np.ptp(window) <= 1


def test_a_region_of_its_own_gives_the_same_window_as_the_pyramid(monkeypatch):
    rng = np.random.default_rng(0)
    image = rng.integers(0, 256, (301, 403, 3), np.uint8)
    for _ in range(60):
        place = rng.uniform(-100, 500, (1, 2)), rng.uniform(1, 12, (1, 2)), 20
        windows = []
        for share in (0, 2):
            monkeypatch.setattr(picture, "OWN_REGION", share)
            windows.append(Picture(image).windows(*place).astype(int))
        assert np.abs(windows[0] - windows[1]).max() <= 8  # OpenCV 4 rounds places to 1/32 of a pixel
