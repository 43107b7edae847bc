"""`pst-tracker play`, as a process, with a node or a bare subscriber at the other end."""

import signal
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from recording_samples import boxes_message, image_message, vehicle_messages, write_bag
from rosbags.rosbag2 import Writer
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from pst_tracker_ros.messages.common import stamp_nanoseconds, stamp_seconds
from pst_tracker_ros.messages.detectors import DETECTIONS, read_detections
from pst_tracker_ros.messages.encodings import decode_image
from pst_tracker_ros.recordings.bags.definitions import IMAGE, standard_types
from pst_tracker_ros.testing import TIMEOUT, drive, nanoseconds, score, write_recording

PLAY = [sys.executable, "-m", "pst_tracker_ros.cli", "play"]


def play(rig, *arguments, code=0):
    """Gives its standard error."""
    command = [*PLAY, "--namespace", rig.node.get_namespace(), *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            rig.wait(lambda: process.poll() is not None)
        finally:
            process.terminate()
        said = process.stderr.read()
    assert process.returncode == code, said
    return said


def test_it_publishes_every_frame_its_boxes_and_the_clock(attach, tmp_path):
    rig, frames, heard = attach(image="unused", detector=False), drive()[:6], {}
    for kind, topic in [
        (Image, "camera"),
        (Detection2DArray, "detections"),
        (Detection2DArray, "targets"),
        (Clock, "clock"),
    ]:
        rig.node.create_subscription(kind, topic, heard.setdefault(topic, []).append, 1000)
    folder, detections = write_recording(frames, tmp_path / "a drive")
    play(
        rig,
        *(folder, "--detections", detections, "--box", "5,6,20,30", "--fps", 10, "--rate", 2),
        *(
            "--detect-every",
            2,
            "--detector-delay",
            0.25,
            "--remap",
            "image:=camera",
            "--remap",
            "/clock:=clock",
        ),
    )
    rig.wait(lambda: (len(heard["camera"]), len(heard["detections"])) == (6, 3))
    rig.wait(lambda: heard["clock"] and stamp_seconds(heard["clock"][-1].clock) == pytest.approx(1.65))

    assert [stamp_seconds(image.header.stamp) for image in heard["camera"]] == [1.0, 1.1, 1.2, 1.3, 1.4, 1.5]
    assert all(
        np.array_equal(decode_image(image), frame.image)
        for image, frame in zip(heard["camera"], frames, strict=True)
    )
    assert [array.header for array in heard["detections"]] == [image.header for image in heard["camera"][::2]]
    assert read_detections(heard["detections"][1])[0].box == pytest.approx(frames[2].objects[0].box)
    assert [read_detections(array)[0].box for array in heard["targets"]] == [(5, 6, 20, 30)]
    times = [stamp_nanoseconds(tick.clock) for tick in heard["clock"]]
    assert times == sorted(times)


def test_a_bags_camera_its_place_and_its_odometry_reach_the_node(start, namespace, tmp_path):
    """Compressed, which the settings ask for."""
    settings, frames, messages = {"transport": "compressed"}, drive()[:12], []
    for frame in frames:
        stamp = nanoseconds(frame)
        messages += [
            *vehicle_messages(stamp, frame.camera, frame.speed, frame.yaw_rate),
            ("/image", stamp, image_message(stamp, frame.image)),
            ("/detections", stamp, boxes_message(stamp, frame.detections())),
        ]
    rig = start(settings, image="unused", detector=False)
    play(rig, write_bag(tmp_path / "bag", messages), "--force", "--no-clock", "--set", "transport=compressed")
    ((track,), (truth,)) = rig.answer(frames[-1]), frames[-1].objects
    assert track.body.over_ground
    assert track.body.position[0] == pytest.approx(truth.position[0], rel=0.2)
    assert rig.objects(frames[-1]).header.frame_id == "base_link"


def test_sigint_ends_it_with_0_even_when_a_script_started_it_in_the_background(attach, tmp_path):
    rig, heard = attach(image="unused"), []
    rig.node.create_subscription(Image, "camera", heard.append, 10)
    folder, _ = write_recording(drive()[:2], tmp_path / "drive")
    command = [
        *PLAY,
        folder,
        "--loop",
        "--no-clock",
        "--remap",
        "image:=camera",
        "--namespace",
        rig.node.get_namespace(),
    ]
    # What a shell does for `command &`, and what launch then hands on.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)
    ) as process:
        try:
            rig.wait(lambda: heard)
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT) == 0
        finally:
            process.terminate()


def write_foxy_bag(path, frames):
    """No embedded definitions, and the fields that vision_msgs had then."""
    store = standard_types(foxy=True)

    def make(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    pose = make(
        "geometry_msgs/Pose",
        make("geometry_msgs/Point", 0, 0, 0),
        make("geometry_msgs/Quaternion", 0, 0, 0, 1),
    )
    guess = make("vision_msgs/ObjectHypothesis", "car", 0.95)
    result = make(
        "vision_msgs/ObjectHypothesisWithPose",
        guess,
        make("geometry_msgs/PoseWithCovariance", pose, np.zeros(36)),
    )
    with Writer(path, version=8) as bag:
        topics = {
            kind: bag.add_connection(f"/old/{kind[-5:]}", kind, typestore=store)
            for kind in (IMAGE, DETECTIONS)
        }
        for frame in frames:
            header = make(
                "std_msgs/Header", make("builtin_interfaces/Time", *divmod(nanoseconds(frame), 10**9)), "old"
            )
            rows, columns = frame.image.shape[:2]
            image = make(
                "sensor_msgs/Image", header, rows, columns, "bgr8", 0, 3 * columns, frame.image.ravel()
            )
            left, top, width, height = frame.objects[0].box
            centre = make(
                "vision_msgs/Pose2D", make("vision_msgs/Point2D", left + width / 2, top + height / 2), 0
            )
            bbox = make("vision_msgs/BoundingBox2D", centre, width, height)
            found = make("vision_msgs/Detection2D", header, [result], bbox, image, False, "")
            for kind, message in [
                (IMAGE, image),
                (DETECTIONS, make("vision_msgs/Detection2DArray", header, [found])),
            ]:
                bag.write(topics[kind], nanoseconds(frame), store.serialize_cdr(message, kind))


def test_a_bag_with_the_old_vision_msgs_reaches_the_node_with_its_own_stamps(start, tmp_path):
    rig, frames = start(image="unused", detector=False), drive()[:8]
    write_foxy_bag(tmp_path / "foxy", frames)
    play(rig, tmp_path / "foxy", "--no-clock")
    tracks = rig.answer(frames[-1])
    assert [track.label for track in tracks] == ["car"]
    assert score(frames[-1:], [tracks])[0] > 0.6
    assert rig.listener.arrays[nanoseconds(frames[-1])].header.frame_id == "old"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--transport", "theora"], "'transport' must be one of"), (["--remap", "image"], "ROS cannot start")],
)
def test_a_wrong_argument_gets_a_message(tmp_path, arguments, words):
    folder, _ = write_recording(drive()[:2], tmp_path / "drive")
    result = subprocess.run([*PLAY, folder, *arguments], capture_output=True, text=True, timeout=TIMEOUT)
    assert result.returncode == 1
    assert words in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("kind", "topic"), [(Image, "camera"), (Detection2DArray, "detections"), (Clock, "clock")]
)
def test_it_refuses_a_graph_that_has_its_topics_unless_forced(attach, tmp_path, kind, topic):
    rig, heard = attach(image="unused", detector=False), []
    rig.node.create_publisher(kind, topic, 10)
    rig.node.create_subscription(Image, "camera", heard.append, 10)
    folder, detections = write_recording(drive()[:2], tmp_path / "drive")
    arguments = folder, "--detections", detections, "--remap", "image:=camera", "--remap", "/clock:=clock"
    namespace = rig.node.get_namespace()
    assert f"{namespace}/{topic} by {namespace}/rig" in play(rig, *arguments, code=1)
    assert not heard
    play(rig, *arguments, "--force")
    rig.wait(lambda: len(heard) == 2)


def test_a_live_detector_may_have_the_topic_that_a_video_leaves_unused(attach, tmp_path):
    rig, heard = attach(image="unused"), []
    rig.node.create_subscription(Image, "camera", heard.append, 10)
    play(rig, write_recording(drive()[:2], tmp_path / "drive")[0], "--remap", "image:=camera", "--no-clock")
    rig.wait(lambda: len(heard) == 2)


def test_it_stops_when_a_camera_appears_while_it_plays(attach, tmp_path):
    rig = attach(image="unused")
    appear = cache(lambda: rig.node.create_publisher(Image, "camera", 10))
    rig.node.create_subscription(Image, "camera", lambda _: appear(), 10)
    folder, _ = write_recording(drive()[:2], tmp_path / "drive")
    assert "published already" in play(
        rig, folder, "--loop", "--remap", "image:=camera", "--no-clock", code=1
    )
