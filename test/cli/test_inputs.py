"""Other tools' boxes and a bag's video, through the commands."""

import csv
import json

import numpy as np
import pytest
from recording_samples import EPOCH, TICK, drive, write_bag, write_video
from video_samples import packets

from pst_tracker_ros.recordings.bags.messages import make_header, make_message

FRAMES = 4


def exports(frames):
    """The same boxes in each format, as the text of each file."""
    height, width = frames[0].image.shape[:2]
    boxes = list(enumerate(frame.objects[0].box for frame in frames))
    shapes = (
        f'<box frame="{n}" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>' for n, (x, y, w, h) in boxes
    )
    corners = [{"x1": x, "y1": y, "x2": x + w - 1, "y2": y + h - 1} for _, (x, y, w, h) in boxes]
    yolo = {
        f"yolo/drive_{n + 1}.txt": f"0 {(x + w / 2) / width} {(y + h / 2) / height} "
        f"{w / width} {h / height} 1"
        for n, (x, y, w, h) in boxes
    }
    return yolo | {
        "yolo/classes.txt": "car",
        "coco.json": json.dumps(
            [{"image_id": n, "category_id": "car", "bbox": box, "track_id": 1} for n, box in boxes]
        ),
        "cvat.xml": f'<annotations><track id="0" label="car">{"".join(shapes)}</track></annotations>',
        "bdd.json": json.dumps(
            [
                {"frameIndex": n, "labels": [{"id": 1, "category": "car", "box2d": box}]}
                for n, box in enumerate(corners)
            ]
        ),
        "from_0.txt": "".join(f"{n},1,{x + 1},{y + 1},{w},{h},1,car\n" for n, (x, y, w, h) in boxes),
    }


@pytest.fixture
def video(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "yolo").mkdir()
    for name, text in exports(drive()[:FRAMES]).items():
        (tmp_path / name).write_text(text)
    return write_video(tmp_path / "drive.mp4", [frame.image for frame in drive()[:FRAMES]])


@pytest.mark.parametrize("name", ["yolo", "coco.json", "cvat.xml", "bdd.json", "from_0.txt"])
def test_each_format_is_tracked_and_scored(run, video, tmp_path, name):
    pytest.importorskip("trackeval", reason="HOTA needs the extra 'evaluate'")
    detections, labels = ("--detections", name), ("--labels", name)
    if name == "from_0.txt":
        assert "give --detections-from 0" in run("track", video, *detections, code=1).err
        detections += ("--detections-from", 0)
        assert "give --labels-from 0" in run("evaluate", video, *detections, *labels, code=1).err
        labels += ("--labels-from", 0)
    rows = list(csv.DictReader(run("track", video, *detections, "--format", "csv").out.splitlines()))
    assert [(row["frame"], row["label"]) for row in rows] == [(str(n), "car") for n in range(FRAMES)]
    first = [float(rows[0][side]) for side in ("left", "top", "width", "height")]
    assert first == pytest.approx(drive()[0].objects[0].box, abs=0.01)
    run("evaluate", video, *detections, *labels, "--class", "car", "--json", "a.json")
    assert json.loads((tmp_path / "a.json").read_text())["totals"][0]["figures"]["mota"] == 100


def test_a_bag_of_video_is_tracked(run, tmp_path):
    messages = []
    for index, data in packets(FRAMES):
        fields = {"header": make_header(stamp := EPOCH + index * TICK, "front"), "format": "h264"}
        message = make_message(
            "sensor_msgs/msg/CompressedImage", data=np.frombuffer(data, np.uint8), **fields
        )
        messages.append(("/camera", stamp, message))
    printed = run("track", write_bag(tmp_path / "bag", messages), "--box", "40,40,40,40")
    assert [row.split(",")[0] for row in printed.out.splitlines()] == ["1", "2", "3", "4"]
    assert "warning" not in printed.err
