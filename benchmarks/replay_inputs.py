"""The rendered drive in every form that the command line reads."""

import json
from collections.abc import Iterator
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from pst_tracker_ros import Detection
from pst_tracker_ros.geometry.boxes import Array
from pst_tracker_ros.messages.detections import detections_message
from pst_tracker_ros.messages.detectors import DETECTIONS
from pst_tracker_ros.recordings.bags.definitions import COMPRESSED_IMAGE, standard_types
from pst_tracker_ros.recordings.bags.messages import make_header, make_message
from pst_tracker_ros.recordings.video.writer import VideoWriter
from pst_tracker_ros.rendering import render_drive

RATE = 10
SIZE = 1242, 374

Shot = tuple[Array, list[Detection]]
"""A JPEG, and the boxes in it."""


class Input(NamedTuple):
    path: Path
    detections: Path | None = None
    video: Path | None = None
    """A file with the same video, unless its frames are the JPEGs."""


def shoot(frames: int) -> list[Shot]:
    """The drive forwards and then backwards, so that it can be repeated without a cut."""
    drive = islice(render_drive("traffic", size=SIZE, rate=RATE), (frames + 1) // 2)
    shots = [(cv2.imencode(".jpg", frame.image)[1].ravel(), frame.detections()) for frame in drive]
    return shots + shots[::-1]


def decode(jpeg: Array) -> Array:
    image = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    assert image is not None
    return image


def record(folder: Path, shots: list[Shot], frames: int) -> dict[str, Input]:
    shots = list(islice(cycle(shots), frames))
    jpegs, boxes = [jpeg for jpeg, _ in shots], [found for _, found in shots]
    pictures, video, bare = folder / "image_02/0000", folder / "drive.mp4", folder / "drive.h264"
    pictures.mkdir(parents=True)
    with VideoWriter(video, RATE) as writer:
        for index, jpeg in enumerate(jpegs):
            (pictures / f"{index:06}.jpg").write_bytes(jpeg.tobytes())
            writer.write(decode(jpeg))
    packets = list(_encoded(jpegs))
    bare.write_bytes(b"".join(packet.tobytes() for packet in packets))
    files = _box_files(folder, boxes)
    rows = files.pop("rows")
    return {
        "JPEG bag": Input(_bag(folder / "jpeg", "jpeg", jpegs, boxes)),
        "H.264 bag": Input(_bag(folder / "h264", "h264", packets, boxes), None, bare),
        "folder": Input(pictures, rows),
        "MP4": Input(video, rows, video),
        "bare H.264": Input(bare, rows, bare),
        **{f"MP4 with {name}": Input(video, path, video) for name, path in files.items()},
    }


def _encoded(jpegs: list[Array]) -> Iterator[Array]:
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = SIZE
    encoder.pix_fmt, encoder.framerate, encoder.time_base = "yuv420p", RATE, Fraction(1, RATE)
    encoder.options = {"preset": "superfast", "tune": "zerolatency", "g": str(RATE)}
    for jpeg in jpegs:
        (packet,) = encoder.encode(av.VideoFrame.from_ndarray(decode(jpeg), "bgr24"))
        yield np.frombuffer(bytes(packet), np.uint8)


def _bag(path: Path, kind: str, images: list[Array], boxes: list[list[Detection]]) -> Path:
    types = standard_types()
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        camera = bag.add_connection("/image/compressed", COMPRESSED_IMAGE, typestore=types)
        detector = bag.add_connection("/detections", DETECTIONS, typestore=types)
        for index, (data, found) in enumerate(zip(images, boxes, strict=True)):
            header = make_header(stamp := 10**18 + index * 10**9 // RATE, "camera")
            image = make_message(COMPRESSED_IMAGE, header=header, format=kind, data=data)
            bag.write(camera, stamp, types.serialize_cdr(image, COMPRESSED_IMAGE))
            bag.write(
                detector,
                stamp,
                types.serialize_cdr(detections_message(make_message, header, found), DETECTIONS),
            )
    return path


def _box_files(folder: Path, boxes: list[list[Detection]]) -> dict[str, Path]:
    paths = {
        "rows": "rows.txt",
        "YOLO": "yolo",
        "COCO": "coco.json",
        "CVAT": "cvat.xml",
        "BDD100K": "bdd.json",
    }
    files = {name: folder / path for name, path in paths.items()}
    files["YOLO"].mkdir()
    kinds = sorted({one.label for found in boxes for one in found})
    rows, coco, cvat, bdd = [], [], [], []
    for index, found in enumerate(boxes):
        yolo, shapes, things = [], [], []
        for one in found:
            (x, y, w, h), kind = one.box, kinds.index(one.label)
            fractions = " ".join(map(str, np.divide([x + w / 2, y + h / 2, w, h], SIZE * 2)))
            rows.append(f"{index + 1},-1,{x + 1},{y + 1},{w},{h},{one.score},{one.label}\n")
            yolo.append(f"{kind} {fractions} {one.score}\n")
            coco.append({"image_id": index, "category_id": one.label, "bbox": one.box, "score": one.score})
            corners = f'xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"'
            shapes.append(f'<box label="{one.label}" score="{one.score}" {corners}/>')
            inside = {"x1": x, "y1": y, "x2": x + w - 1, "y2": y + h - 1}
            things.append({"category": one.label, "score": one.score, "box2d": inside})
        (files["YOLO"] / f"drive_{index + 1}.txt").write_text("".join(yolo))
        cvat.append(f'<image name="frame_{index:06}">{"".join(shapes)}</image>')
        bdd.append({"frameIndex": index, "labels": things})
    (files["YOLO"] / "classes.txt").write_text("\n".join(kinds))
    texts = "".join(rows), json.dumps(coco), f"<annotations>{''.join(cvat)}</annotations>", json.dumps(bdd)
    for name, text in zip(("rows", "COCO", "CVAT", "BDD100K"), texts, strict=True):
        files[name].write_text(text)
    return files
