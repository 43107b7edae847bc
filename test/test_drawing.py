import numpy as np
import pytest
from recording_samples import CAR, HIDDEN

from pst_tracker_ros.drawing import draw_tracks
from pst_tracker_ros.drawing.style import caption


@pytest.mark.parametrize("shape", [(80, 120), (80, 120, 3)])
def test_drawing_marks_the_box_on_a_copy(shape):
    image = np.zeros(shape, np.uint8)
    drawn = draw_tracks(image, [CAR])
    assert drawn[40, 10].any()
    assert not drawn[40, 25].any()
    assert not image.any()
    assert [caption(CAR), caption(HIDDEN)] == ["7 car TTC 4.0 s", "9 car coasting"]
