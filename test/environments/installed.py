"""What every installation must be able to do."""

import numpy as np

from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.recordings.video.writer import VideoWriter
from pst_tracker_ros.rendering import render_drive


def assert_it_tracks_a_video(run, home):
    """`run` runs one of its commands in the folder `home`."""
    frames = list(render_drive("closing", size=(620, 188), duration=1.0))
    with VideoWriter(home / "drive.mp4", 30) as video:
        for frame in frames:
            video.write(frame.image)
    box = ",".join(map(str, frames[0].objects[0].box))
    run("pst-tracker", "fetch-weights")
    run("pst-tracker", "track", "drive.mp4", "--box", box, "--out", "tracks.txt", "--overwrite")
    rows = np.loadtxt(home / "tracks.txt", delimiter=",")
    assert len(rows) == len(frames)
    assert overlap(rows[-1, 2:6] - [1, 1, 0, 0], np.array(frames[-1].objects[0].box)) > 0.6
