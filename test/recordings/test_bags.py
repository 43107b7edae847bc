import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from dataclasses import replace

import cv2
import pytest
from mcap.writer import Writer as McapWriter
from recording_samples import (
    BOX,
    EPOCH,
    TICK,
    boxes_message,
    camera,
    detector,
    image_message,
    picture,
    shown,
    write_bag,
    write_ros1_bag,
)
from rosbags import rosbag1
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from pst_tracker_ros import Detection, InputError
from pst_tracker_ros.messages.detectors import DETECTIONS
from pst_tracker_ros.recordings.bags.definitions import COMPRESSED_IMAGE, IMAGE, standard_types
from pst_tracker_ros.recordings.bags.messages import make_header, make_message
from pst_tracker_ros.recordings.events import Boxes, Frame
from pst_tracker_ros.recordings.layouts import bag_files, find_recordings
from pst_tracker_ros.recordings.recording import open_recording

CAR = Detection(BOX, 0.9, "car")


def boxes_of(path, **options):
    return [event for event in open_recording(path, **options).events() if isinstance(event, Boxes)]


def as_humble_writes_it(folder):
    with closing(sqlite3.connect(bag_files(folder)[0])) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    return folder


@pytest.mark.parametrize("form", ["folder", "lone file", "no metadata", "damaged metadata"])
@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("MCAP", "NONE"),
        ("MCAP", "STORAGE"),
        ("MCAP", "FILE"),
        ("MCAP", "MESSAGE"),
        ("SQLITE3", "NONE"),
        ("SQLITE3", "FILE"),
        ("SQLITE3", "MESSAGE"),
    ],
)
def test_every_kind_of_ros2_bag(tmp_path, storage, compression, form):
    path = write_bag(tmp_path / "drive_0", camera(3) + detector(3, late=TICK * 3 // 2), storage, compression)
    if form == "lone file":
        path = bag_files(path)[0]
    elif form == "no metadata":
        (path / "metadata.yaml").unlink()
    elif form == "damaged metadata":
        (path / "metadata.yaml").write_text("rosbag2_bagfile_information: [")
    recording = open_recording(path)
    assert [(type(event), event.stamp) for event in recording.events()] == [
        *[(Frame, 0), (Frame, 0.1), (Boxes, 0), (Frame, 0.2), (Boxes, 0.1), (Boxes, 0.2)]
    ]
    assert shown(recording.frames()) == [0, 1, 2]
    assert (recording.length, recording.rate, recording.warnings) == (3, 10, [])


def test_a_path_that_sqlite_would_take_for_a_uri(tmp_path):
    path = write_bag(tmp_path / "bag", camera(2), "SQLITE3").rename(tmp_path / "été #2 100%41?")
    recording = open_recording(path)
    assert (shown(recording.frames()), recording.warnings) == ([0, 1], [])


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_split_bag_is_read_in_order(tmp_path, storage):
    (tmp_path / "split").mkdir()
    for part in range(11):
        (file,) = bag_files(write_bag(tmp_path / f"drive_{part}", camera(2, 2 * part), storage))
        file.rename(tmp_path / "split" / file.name)
    assert shown(open_recording(tmp_path / "split").frames()) == list(range(22))


def test_a_missing_part_is_reported(tmp_path):
    path = write_bag(tmp_path / "bag", camera(2))
    text = (path / "metadata.yaml").read_text().replace("  - bag.mcap\n", "  - bag.mcap\n  - lost.mcap\n")
    (path / "metadata.yaml").write_text(text)
    recording = open_recording(path)
    assert shown(recording.frames()) == [0, 1]
    assert "lost.mcap is missing" in recording.warnings[0]


@pytest.mark.parametrize("compression", [None, "BZ2", "LZ4"])
def test_ros1_bags_whole_and_cut_short(tmp_path, compression):
    path = write_ros1_bag(tmp_path / "drive.bag", 40, compression)
    whole = open_recording(path)
    assert (shown(whole.frames()), whole.warnings) == (list(range(40)), [])
    (tmp_path / "drive.bag.active").write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    cut = open_recording(tmp_path / "drive.bag.active")
    assert shown(cut.frames()) == list(range(cut.length))
    assert 16 <= cut.length < 21
    assert "cut short" in cut.warnings[0]


@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["cut", "zeros"])
@pytest.mark.parametrize(
    ("storage", "compression"), [("MCAP", "NONE"), ("MCAP", "STORAGE"), ("MCAP", "FILE"), ("SQLITE3", "NONE")]
)
def test_a_power_loss_costs_only_what_came_after_it(tmp_path, storage, compression, tail):
    path = write_bag(tmp_path / "drive_0", camera(250), storage, compression)
    (file,) = bag_files(path)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10] + tail)
    (path / "metadata.yaml").unlink()
    recording = open_recording(path)
    numbers = shown(recording.frames())
    assert numbers == list(range(len(numbers)))
    assert 110 < len(numbers) <= 150  # an MCAP chunk holds 114 of these frames
    assert len(recording.warnings) == 1
    assert "cut short" in recording.warnings[0]


def test_messages_still_in_sqlites_log_are_read(tmp_path):
    (file,) = bag_files(write_bag(tmp_path / "bag", camera(1), "SQLITE3"))
    ((_, logged, message),) = camera(1, start=1)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute(
            "INSERT INTO messages VALUES (2, 1, ?, ?)",
            (logged, standard_types().serialize_cdr(message, IMAGE)),
        )
        shutil.copytree(
            tmp_path / "bag", tmp_path / "crashed", ignore=shutil.ignore_patterns("*.yaml", "*-shm")
        )
    assert shown(open_recording(tmp_path / "crashed").frames()) == [0, 1]


@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.bag", "a.mcap.zstd"])
@pytest.mark.parametrize("content", [b"", b"not a bag at all\n" * 100], ids=["empty", "text"])
def test_a_file_that_is_no_bag_says_so(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} has no messages that can be read"):
        open_recording(tmp_path / name)


def test_an_mcap_with_the_ros1_profile(tmp_path):
    with (
        rosbag1.Reader(write_ros1_bag(tmp_path / "a.bag", 3)) as bag,
        (tmp_path / "a.mcap").open("wb") as file,
    ):
        writer = McapWriter(file)
        writer.start("ros1")
        schema = writer.register_schema(
            "sensor_msgs/Image", "ros1msg", bag.connections[0].msgdef.data.encode()
        )
        channel = writer.register_channel("/image", "ros1", schema)
        for _, logged, data in bag.messages():
            writer.add_message(channel, logged, data, logged)
        writer.finish()
    recording = open_recording(tmp_path / "a.mcap")
    assert (shown(recording.frames()), recording.warnings) == ([0, 1, 2], [])


def test_a_bag_without_definitions(tmp_path):
    path = as_humble_writes_it(write_bag(tmp_path / "bag", camera(1) + detector(1), "SQLITE3"))
    assert boxes_of(path)[0].detections == [CAR]


@pytest.mark.parametrize("embedded", [True, False])
@pytest.mark.parametrize("distribution", ["foxy", "galactic"])
def test_old_vision_msgs_layouts(tmp_path, distribution, embedded):
    foxy = distribution == "foxy"
    guess = "string id\nfloat64 score" if foxy else "ObjectHypothesis hypothesis"
    tail = "sensor_msgs/Image source_img\nbool is_tracking\nstring tracking_id" if foxy else "string id"
    shared = "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox"
    types = get_typestore(Stores.ROS2_FOXY)
    for name, text in {
        "BoundingBox2D": "geometry_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
        "ObjectHypothesis": "string class_id\nfloat64 score",
        "ObjectHypothesisWithPose": f"{guess}\ngeometry_msgs/PoseWithCovariance pose",
        "Detection2D": f"{shared}\n{tail}",
        "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    }.items():
        types.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))

    def old(name, *fields):
        return types.types[f"vision_msgs/msg/{name}"](*fields)

    header, pose = make_header(EPOCH, ""), boxes_message(0).detections[0].results[0].pose
    result = old(
        "ObjectHypothesisWithPose", *(("car", 0.9) if foxy else [old("ObjectHypothesis", "car", 0.9)]), pose
    )
    bbox = old("BoundingBox2D", types.types["geometry_msgs/msg/Pose2D"](20.0, 20.0, 0.0), 20.0, 16.0)
    rest = (image_message(0, picture(0)[:0]), True, "4") if foxy else ("4",)
    for count in (1, 2):
        message = types.types[DETECTIONS](header, [old("Detection2D", header, [result], bbox, *rest)] * count)
        path = write_bag(
            tmp_path / f"bag{count}", [*camera(1), ("/boxes", EPOCH, message)], "SQLITE3", types=types
        )
        assert boxes_of(path if embedded else as_humble_writes_it(path))[0].detections == [CAR] * count


def test_ros1_detections_have_numbers_for_classes(tmp_path):
    types = get_typestore(Stores.ROS1_NOETIC)
    for name, text in {
        "BoundingBox2D": "geometry_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
        "ObjectHypothesisWithPose": "int64 id\nfloat64 score\ngeometry_msgs/PoseWithCovariance pose",
        "Detection2D": "Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\n"
        "sensor_msgs/Image source_img",
        "Detection2DArray": "Header header\nDetection2D[] detections",
    }.items():
        types.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    make = types.types
    header = make["std_msgs/msg/Header"](0, make_header(EPOCH, "").stamp, "")
    image = replace(image_message(EPOCH, picture(0)), header=header)
    result = make["vision_msgs/msg/ObjectHypothesisWithPose"](
        2, 0.9, boxes_message(0).detections[0].results[0].pose
    )
    bbox = make["vision_msgs/msg/BoundingBox2D"](
        make["geometry_msgs/msg/Pose2D"](20.0, 20.0, 0.0), 20.0, 16.0
    )
    boxes = make[DETECTIONS](header, [make["vision_msgs/msg/Detection2D"](header, [result], bbox, image)])
    with rosbag1.Writer(tmp_path / "a.bag") as bag:
        for topic, kind, message in [("/image", IMAGE, image), ("/boxes", DETECTIONS, boxes)]:
            bag.write(
                bag.add_connection(topic, kind, typestore=types), EPOCH, types.serialize_ros1(message, kind)
            )
    assert boxes_of(tmp_path / "a.bag")[0].detections == [Detection(BOX, 0.9, "2")]


def test_compressed_images(tmp_path):
    data = cv2.imencode(".png", picture(5))[1].ravel()
    message = make_message(COMPRESSED_IMAGE, header=make_header(EPOCH, ""), format="png", data=data)
    assert shown(
        open_recording(write_bag(tmp_path / "bag", [("/i/compressed", EPOCH, message)])).frames()
    ) == [5]


def test_topics_are_found_or_listed(tmp_path):
    messages = camera(1, topic="/left") + camera(2, topic="/right") + camera(1, topic="/debug_image")
    for topic in ("/yolo", "/detr", "/tracks"):
        messages += detector(1, topic=topic)
    path = write_bag(tmp_path / "bag", messages)
    with pytest.raises(InputError, match=r"--image-topic: /left \(1 messages\), /right \(2 messages\)$"):
        open_recording(path)
    with pytest.raises(InputError, match=r"no Image messages on /centre.*/left"):
        open_recording(path, image_topic="/centre")
    with pytest.raises(InputError, match=r"--detection-topic: /detr \(1 messages\), /yolo \(1 messages\)$"):
        boxes_of(path, image_topic="right")
    assert len(boxes_of(path, image_topic="right", detection_topic="/detr")) == 1
    assert len(boxes_of(path, image_topic="right", truth_topic="/detr")) == 1


def test_recorded_targets_stay_pinned(tmp_path):
    path = write_bag(tmp_path / "bag", camera(2) + detector(1, topic="/front/targets") + detector(1, late=5))
    assert [event.pinned for event in boxes_of(path)] == [True, False]


def test_a_damaged_message_costs_only_itself(tmp_path):
    damaged = [(topic, EPOCH + TICK // 2, b"\0\1\0\0junk") for topic in ("/image", "/detections")]
    recording = open_recording(write_bag(tmp_path / "bag", camera(2) + detector(2) + damaged))
    first, broken, last = recording.frames()
    assert shown([first, last]) == [0, 1]
    with pytest.raises(InputError, match="not a valid sensor_msgs/msg/Image"):
        shown([broken])
    assert [bool(event.refusal) for event in recording if isinstance(event, Boxes)] == [False, True, False]
    assert "left out a message on /detections" in recording.warnings[0]


def test_messages_without_stamps_are_timed_by_arrival(tmp_path):
    images = [("/image", EPOCH + n * TICK, image_message(0, picture(n))) for n in range(3)]
    boxes = [("/detections", EPOCH + n * TICK + 5, boxes_message(0)) for n in range(3)]
    events = open_recording(write_bag(tmp_path / "bag", images + boxes)).events()
    assert [event.stamp for event in events] == [0, 0, 0.1, 0.1, 0.2, 0.2]


def test_a_clock_that_starts_at_zero_is_a_clock(tmp_path):
    path = write_bag(tmp_path / "bag", camera(4, epoch=0) + detector(2, late=2 * TICK + 5, epoch=0))
    assert [event.stamp for event in boxes_of(path)] == [0, 0.1]


def test_a_ground_truth_topic(tmp_path):
    def truth(index, *ids):
        message = boxes_message(EPOCH + index * TICK + 1000, [CAR] * len(ids))
        message.detections = [
            replace(found, id=name) for found, name in zip(message.detections, ids, strict=True)
        ]
        return "/truth", EPOCH + 10 * TICK, message

    path = write_bag(
        tmp_path / "bag", [*camera(4), truth(0, "a", "b"), truth(1), truth(3, "b"), truth(9, "c")]
    )
    labels = open_recording(path, truth_topic="/truth").labels()
    assert [(row.frame, row.id, row.box) for row in labels.rows] == [(0, 1, BOX), (0, 2, BOX), (3, 2, BOX)]
    assert labels.labelled == {0, 1, 3}
    with pytest.raises(InputError, match="need distinct ids"):
        open_recording(
            write_bag(tmp_path / "no ids", [*camera(1), truth(0, "", "")]), truth_topic="/truth"
        ).labels()


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_memory_does_not_grow_with_the_bag(tmp_path, storage):
    def peak(count):
        image = picture(0, (320, 240))
        stamps = range(EPOCH, EPOCH + count * TICK, TICK)
        path = write_bag(
            tmp_path / str(count), [("/image", t, image_message(t, image)) for t in stamps], storage
        )
        tracemalloc.start()
        assert sum(frame.image.size for frame in open_recording(path).frames()) == count * image.size
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(200) < 1.2 * peak(20)


def test_bags_recorded_by_others_are_read_or_explained(data):
    outcomes = []
    for path in find_recordings(data / "bags"):
        try:
            recording = open_recording(path)
        except InputError as error:
            assert "no image topic; it has /" in str(error) or "--image-topic: /" in str(error)  # noqa: PT017
        else:
            outcomes.append(len([frame.image for frame in recording.frames()]) == recording.length > 0)
    assert outcomes
    assert all(outcomes)
