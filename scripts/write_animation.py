"""Writes the README's animation from the video of `make demo`."""

from pathlib import Path

import cv2
from PIL import Image

from pst_tracker_ros.recordings.recording import open_recording

EVERY, WIDTH = 3, 932

recording = open_recording(Path("out/demo.mp4"))
pictures = [
    Image.fromarray(cv2.cvtColor(frame.image, cv2.COLOR_BGR2RGB))
    for frame in recording.frames()
    if frame.index % EVERY == 0
]
for picture in pictures:
    picture.thumbnail((WIDTH, WIDTH))
milliseconds = round(1000 * EVERY / recording.rate)
pictures[0].save(
    "docs/demo.webp", save_all=True, append_images=pictures[1:], duration=milliseconds, quality=50
)
