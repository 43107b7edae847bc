"""`pst-tracker track`, from its arguments to its files."""

import csv
import os
import pty
import re
import resource
import subprocess
import sys
from contextlib import suppress

import cv2
import numpy as np
import pytest
from mcap.reader import make_reader
from recording_samples import (
    EPOCH,
    TICK,
    boxes_message,
    camera,
    drive,
    image_message,
    read_labels,
    vehicle_messages,
    write_bag,
    write_kitti,
    write_video,
)
from rosbags.highlevel import AnyReader

from pst_tracker_ros import Config, Detection, Tracker
from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.messages.common import stamp_nanoseconds
from pst_tracker_ros.messages.detectors import read_detections
from pst_tracker_ros.messages.kinematics import read_kinematics
from pst_tracker_ros.recordings.events import Frame
from pst_tracker_ros.recordings.layouts import find_recordings
from pst_tracker_ros.recordings.recording import open_recording

COMMAND = [sys.executable, "-m", "pst_tracker_ros.cli"]
FRAMES = 10


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "à l'école.mp4", [frame.image for frame in drive()])


@pytest.fixture
def kitti(tmp_path):
    return write_kitti(tmp_path / "kitti")


@pytest.fixture
def box():
    return ",".join(map(str, drive()[0].objects[0].box))


def as_bag(recording, folder):
    messages = []
    for event in recording.events():
        stamp = EPOCH + event.stamp_ns
        if isinstance(event, Frame):
            messages.append(("/camera/image", stamp, image_message(stamp, event.image)))
            for _, speed, yaw_rate in event.odometry:
                messages += vehicle_messages(stamp, event.camera, speed, yaw_rate, info="/camera/camera_info")
        else:
            messages.append(("/camera/detections", stamp, boxes_message(stamp, event.detections)))
    return write_bag(folder, messages)


def bag_messages(path, topic):
    with AnyReader([path]) as bag:
        chosen = [connection for connection in bag.connections if connection.topic == topic]
        return [bag.deserialize(data, connection.msgtype) for connection, _, data in bag.messages(chosen)]


def test_a_box_is_followed_through_a_video(run, video, box, tmp_path):
    run("track", video, "--box", box, "--out", tmp_path / "new/tracks.txt", "--video", tmp_path / "seen.mp4")
    rows = np.loadtxt(tmp_path / "new/tracks.txt", delimiter=",")
    truth = np.array([frame.objects[0].box for frame in drive()])
    assert rows[:, :2].tolist() == [[number + 1, 1] for number in range(FRAMES)]
    np.testing.assert_allclose(rows[0, 2:6], truth[0] + [1, 1, 0, 0], atol=0.01)
    assert overlap(rows[:, 2:6] - [1, 1, 0, 0], truth).mean() > 0.6
    assert cv2.VideoCapture(str(tmp_path / "seen.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == FRAMES
    assert run("track", video, "--box", box).out == (tmp_path / "new/tracks.txt").read_text()


def test_every_output_holds_the_boxes_of_the_tracker_called_directly(run, kitti, tmp_path):
    tracker, truth = Tracker(Config()), read_labels(kitti.parents[1] / "det_02/0000.txt").rows
    expected = []
    for index, frame in enumerate(drive()):
        found = [Detection(row.box, 1.0, "Car") for row in truth if row.frame == index]
        tracks = tracker.update(frame.image, index / 10, None if index % 3 else found)
        expected += [(index, track.id, *track.box, track.inverse_ttc) for track in tracks]
    expected = np.array(expected)
    assert len(expected) >= FRAMES

    names = ["a.txt", "a.kitti.txt", "a.csv", "a.mcap"]
    run("track", kitti, "--detect-every", 3, *(part for name in names for part in ("--out", tmp_path / name)))
    for name, kind in [("a.txt", "mot"), ("a.kitti.txt", "kitti")]:
        labels = read_labels(tmp_path / name)
        assert labels.format == kind
        np.testing.assert_allclose(
            [(r.frame, r.id, *r.box) for r in labels.rows], expected[:, :6], atol=0.011
        )
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    columns = ["frame", "id", "left", "top", "width", "height", "inverse_ttc"]
    np.testing.assert_allclose(table[columns].tolist(), expected, atol=0.006)
    boxes = [
        found.box
        for message in bag_messages(tmp_path / "a.mcap", "/tracks")
        for found in read_detections(message)
    ]
    np.testing.assert_allclose(boxes, expected[:, 2:6], atol=1e-6)
    records = np.concatenate(
        [read_kinematics(cloud) for cloud in bag_messages(tmp_path / "a.mcap", "/kinematics")]
    )
    np.testing.assert_allclose(records["inverse_ttc"], expected[:, 6], atol=1e-6)
    with (tmp_path / "a.mcap").open("rb") as file:  # an independent reader, by the index
        assert len(list(make_reader(file, validate_crcs=True).iter_messages())) == 2 * FRAMES


@pytest.mark.parametrize("slowly", [(), ("--detect-every", 3, "--detector-delay", 0.2)])
def test_a_drive_gives_the_same_boxes_from_a_bag_as_from_its_folder(run, kitti, tmp_path, slowly):
    from_folder = run("track", kitti, *slowly).out
    assert from_folder
    assert run("track", as_bag(open_recording(kitti), tmp_path / "bag"), *slowly).out == from_folder


def test_so_does_a_real_kitti_drive(run, data, tmp_path):
    folder, detections = data / "kitti/image_02/0001", data / "kitti/det_rrc"
    bag = as_bag(open_recording(folder, detections=detections), tmp_path / "bag")
    options = ("--detect-every", 3, "--format", "kitti")
    from_folder = run("track", folder, "--detections", detections, *options).out
    assert from_folder.count("\n") > 200
    assert run("track", bag, *options).out == from_folder


def test_a_bag_keeps_its_headers_and_is_silent_while_blind(run, tmp_path):
    images = [frame.image for frame in drive()[:3]] + [np.zeros_like(drive()[0].image)] * 3
    messages = [
        ("/image", EPOCH + n * TICK, image_message(EPOCH + n * TICK, image)) for n, image in enumerate(images)
    ]
    messages.append(("/detections", EPOCH, boxes_message(EPOCH, drive()[0].detections())))
    printed = run("track", write_bag(tmp_path / "bag", messages), "--out", tmp_path / "out.mcap")
    assert re.search(r"blind \(.+\) on 3 frames: 0.30 to 0.50 s", printed.err)
    headers = [message.header for message in bag_messages(tmp_path / "out.mcap", "/tracks")]
    assert [(stamp_nanoseconds(h.stamp), h.frame_id) for h in headers] == [
        (EPOCH + n * TICK, "front") for n in range(3)
    ]


def test_a_frame_that_is_out_of_order_is_in_no_output(run, box, tmp_path):
    messages = [
        ("/image", EPOCH + arrival * TICK, image_message(EPOCH + n * TICK, drive()[n].image))
        for arrival, n in enumerate([0, 1, 3, 2, 4])
    ]
    outputs = ("--out", tmp_path / "a.csv", "--out", tmp_path / "a.mcap", "--video", tmp_path / "a.mp4")
    printed = run("track", write_bag(tmp_path / "bag", messages), "--box", box, *outputs)
    assert "stale_frame 1" in printed.err
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [row["frame"] for row in rows] == ["0", "1", "2", "4"]
    for topic in ("/tracks", "/kinematics"):
        stamps = [stamp_nanoseconds(m.header.stamp) for m in bag_messages(tmp_path / "a.mcap", topic)]
        assert stamps == [EPOCH + n * TICK for n in (0, 1, 3, 4)]
    assert cv2.VideoCapture(str(tmp_path / "a.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 4


def test_the_nodes_file_is_used_and_set_overrides_it(run, kitti, tmp_path):
    (tmp_path / "node.yaml").write_text("/**:\n  ros__parameters:\n    classes: [Tram]\n")
    nothing = run("track", kitti, "--config", tmp_path / "node.yaml")
    assert not nothing.out
    assert "no detection of the chosen classes" in nothing.err
    assert run("track", kitti, "--config", tmp_path / "node.yaml", "--set", "classes=Car").out


def test_min_score_drops_weak_rows_and_no_first_box(run, video, box, tmp_path):
    (tmp_path / "det.txt").write_text("1,-1,20,20,40,40,0.9\n1,-1,400,20,40,40,0.96\n")
    printed = run("track", video, "--box", box, "--detections", tmp_path / "det.txt", "--min-score", 0.95)
    lefts = [float(row.split(",")[2]) for row in printed.out.splitlines() if row.startswith("1,")]
    assert sorted(lefts) == pytest.approx([drive()[0].objects[0].box[0] + 1, 400], abs=0.01)


def test_class_names_stay_text(run, tmp_path):
    found = [Detection(drive()[0].objects[0].box, 1.0, '=SUM(1, "two") x')]
    messages = [
        ("/image", EPOCH, image_message(EPOCH, drive()[0].image)),
        ("/boxes", EPOCH, boxes_message(EPOCH, found)),
    ]
    run(
        "track",
        write_bag(tmp_path / "bag", messages),
        "--out",
        tmp_path / "a.csv",
        "--out",
        tmp_path / "a.kitti",
    )
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert (row["label"], row["stamp"]) == ("'" + found[0].label, "1700000000.123456789")
    assert len((tmp_path / "a.kitti").read_text().split()) == 18
    assert read_labels(tmp_path / "a.kitti").rows[0].box == pytest.approx(found[0].box, abs=0.02)


@pytest.mark.parametrize("bad", ["10,10,0,5", "nan,1,5,5", "9000,10,20,20"])
def test_a_bad_box_costs_no_other_target(run, video, box, bad):
    printed = run("track", video, "--box", bad, "--box", box)
    assert printed.out.count("\n") == FRAMES
    assert "warning: " in printed.err
    assert "nothing was tracked" in run("track", video, "--box", bad, code=1).err


def test_an_output_is_replaced_only_when_told_and_only_by_a_whole_one(run, video, box, tmp_path):
    out = tmp_path / "tracks.txt"
    out.write_text("old")
    assert "--overwrite" in run("track", video, "--box", box, "--out", out, code=1).err
    run("track", video, "--box", "0,0,0,0", "--out", out, "--overwrite", code=1)
    assert out.read_text() == "old"
    run("track", video, "--box", box, "--out", out, "--overwrite")
    assert out.read_text().count("\n") == FRAMES
    assert sorted(tmp_path.iterdir()) == sorted([out, video])


def test_a_full_disk_replaces_no_output(video, box, tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    arguments = ["track", video, "--box", box, "--out", tmp_path / "a.txt", "--video", tmp_path / "seen.mkv"]
    result = subprocess.run(
        [sys.executable, "-B", *COMMAND[1:], *arguments], preexec_fn=fill_disk, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "came out incomplete" in result.stderr
    assert list(tmp_path.iterdir()) == [video]


def test_the_input_is_never_written_over(run, kitti, video, box, tmp_path):
    bag = write_bag(tmp_path / "bag", camera(2))
    (tmp_path / "link.mp4").symlink_to(video)
    for source, option, victim in [
        (video, "--video", video),
        (video, "--video", tmp_path / "link.mp4"),
        (bag, "--out", bag / "bag.mcap"),
        (kitti, "--out", kitti.parents[1] / "label_02/0000.txt"),
        (kitti, "--out", kitti.parents[1] / "det_02/0000.txt"),
    ]:
        before = victim.read_bytes()
        assert (
            "never written over"
            in run("track", source, "--box", box, option, victim, "--overwrite", code=1).err
        )
        assert victim.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "has no boxes to follow"),
        (("--box", "1,2,3"), "--box takes four numbers"),
        (("--detections", "absent.txt"), "absent.txt: No such file"),
        (("--box", "1,1,9,9", "--out", "tracks.xlsx"), "does not say what to write"),
        (("--box", "1,1,9,9", "--video", "seen.gif"), "must end in .mp4"),
        (("--box", "1,1,9,9", "--out", "a.txt", "--out", "./a.txt"), "written twice"),
        (("--box", "1,1,9,9", "--set", "thread=2"), "did you mean 'threads'"),
        (("--box", "1,1,9,9", "--set", "weights=nowhere"), "pst-tracker fetch-weights"),
        (("--box", "1,1,9,9", "--detector-delay", "inf"), "--detector-delay must be"),
    ],
)
def test_a_mistake_gets_its_cause_and_leaves_nothing(run, video, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in run("track", video, *arguments, code=1).err
    assert list(tmp_path.iterdir()) == [video]


def test_a_bag_cut_short_is_tracked_with_a_warning(run, tmp_path):
    file = write_bag(tmp_path / "bag", camera(20), "SQLITE3") / "bag.db3"
    file.write_bytes(file.read_bytes()[:-50_000])
    printed = run("track", file, "--box", "10,10,20,20")
    assert printed.out.startswith("1,1,11.00,11.00,20.00,20.00,")
    assert f"warning: {file} is cut short" in printed.err


def test_bags_recorded_by_others_are_tracked_or_explained(run, data, tmp_path):
    bags = find_recordings(data / "bags")
    printed = run("track", data / "bags", "--box", "100,100,60,60", "--out", tmp_path / "{name}.txt", code=1)
    for bag in bags:
        assert f"{bag}: frames " in printed.err or re.search(f"error: .*{re.escape(str(bag))}", printed.err)
    assert "Error" not in printed.err  # the name of an unforeseen exception


def test_one_bad_recording_stops_no_other_and_is_retried_alone(run, tmp_path, box):
    (tmp_path / "in").mkdir()
    images = [frame.image for frame in drive()[:3]]
    write_video(tmp_path / "in/good.mp4", images)
    (tmp_path / "in/bad.mp4").write_text("not yet copied")
    command = ("track", tmp_path / "in", "--box", box, "--out", tmp_path / "out/{name}.txt")
    assert "bad.mp4 cannot be opened" in run(*command, "--jobs", 2, code=1).err
    finished = (tmp_path / "out/good.txt").stat().st_mtime_ns
    write_video(tmp_path / "in/bad.mp4", images)
    run(*command)
    assert (tmp_path / "out/good.txt").stat().st_mtime_ns == finished
    assert (tmp_path / "out/bad.txt").read_text() == (tmp_path / "out/good.txt").read_text()
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["bad.txt", "good.txt"]
    assert "need an output each" in run(*command[:4], code=1).err


def test_a_terminal_gets_a_progress_bar(video, box, tmp_path):
    ours, theirs = pty.openpty()
    arguments = ["track", video, "--box", box, "--out", tmp_path / "a.txt"]
    shown = b""
    with subprocess.Popen(
        [*COMMAND, *arguments], stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
    assert process.returncode == 0
    assert f"{FRAMES}/{FRAMES}".encode() in shown
