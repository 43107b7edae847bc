"""Small recordings, written as cameras, recorders and data sets write them."""

from dataclasses import replace
from functools import cache
from itertools import islice

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from pst_tracker_ros import Detection, Track
from pst_tracker_ros.messages.calibration import calibration_message
from pst_tracker_ros.messages.common import pose_message, pose_parts
from pst_tracker_ros.messages.detections import detections_message
from pst_tracker_ros.messages.transforms import mount_message
from pst_tracker_ros.recordings.bags.definitions import standard_types
from pst_tracker_ros.recordings.bags.messages import make_header, make_message
from pst_tracker_ros.recordings.formats import Clip, open_boxes
from pst_tracker_ros.recordings.labels import Labels
from pst_tracker_ros.rendering import render_drive

EPOCH = 1_700_000_000_123_456_789
TICK = 100_000_000  # 10 Hz
BOX = (10.0, 12.0, 20.0, 16.0)
CAR = Track(7, (10, 20, 30, 40), "car", 0.5, "tracking", (1.0, -2.0), 0.25, 0.125, 3.0)
HIDDEN = replace(CAR, id=9, state="coasting", inverse_ttc=-0.5)


def picture(index, size=(64, 48)):
    """Noise, with the index in its first pixel."""
    image = np.random.default_rng(index).integers(0, 256, (size[1], size[0], 3), np.uint8)
    image[0, 0] = index % 256
    return image


def shown(frames):
    return [int(frame.image[0, 0, 0]) for frame in frames]


def write_pictures(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for index, name in enumerate(names):
        (folder / name).write_bytes(cv2.imencode(".png", picture(index))[1].tobytes())
    return folder


def write_video(path, images, rate=10, codec="mp4v"):
    video = cv2.VideoWriter(
        str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), rate, images[0].shape[1::-1]
    )
    for image in images:
        video.write(image)
    video.release()
    return path


def image_message(stamp, image, make=make_message, header=make_header):
    height, width, _ = image.shape
    layout = {"height": height, "width": width, "encoding": "bgr8", "is_bigendian": 0, "step": 3 * width}
    return make("sensor_msgs/msg/Image", header=header(stamp, "front"), data=image.reshape(-1), **layout)


def boxes_message(stamp, detections=None):
    detections = [Detection(BOX, 0.9, "car")] if detections is None else detections
    return detections_message(make_message, make_header(stamp, "front"), detections)


def odometry_message(stamp, linear, angular, x=0.0):
    linear, angular = (
        pose_parts(make_message, "Vector3", part, (0, 0, 0, 1))[0] for part in (linear, angular)
    )
    twist = make_message("geometry_msgs/msg/Twist", linear=linear, angular=angular)
    pose, unknown = pose_message(make_message, (x, 0, 0), (0, 0, 0, 1)), np.zeros(36)
    return make_message(
        "nav_msgs/msg/Odometry",
        header=make_header(stamp, "odom"),
        child_frame_id="base_link",
        pose=make_message("geometry_msgs/msg/PoseWithCovariance", pose=pose, covariance=unknown),
        twist=make_message("geometry_msgs/msg/TwistWithCovariance", twist=twist, covariance=unknown),
    )


def vehicle_messages(
    stamp, camera, speed, yaw_rate, transforms="/tf_static", info="/camera_info", odometry=("/odom",)
):
    """For `write_bag`, just ahead of the image with this stamp."""
    return [
        (
            transforms,
            stamp - 2,
            mount_message(make_message, make_header(stamp, "base_link"), "front", camera),
        ),
        (info, stamp - 1, calibration_message(make_message, make_header(stamp, "front"), camera)),
        *((name, stamp - 1, odometry_message(stamp, (speed, 0, 0), (0, 0, yaw_rate))) for name in odometry),
    ]


def transforms_message(*links):
    """Each link is a parent, a child, a translation, and roll, pitch and yaw."""
    transforms = []
    for parent, child, place, angles in links:
        move, turn = pose_parts(make_message, "Vector3", place, Rotation.from_euler("xyz", angles).as_quat())
        transform = make_message("geometry_msgs/msg/Transform", translation=move, rotation=turn)
        fields = {"header": make_header(EPOCH, parent), "child_frame_id": child, "transform": transform}
        transforms.append(make_message("geometry_msgs/msg/TransformStamped", **fields))
    return make_message("tf2_msgs/msg/TFMessage", transforms=transforms)


def over_the_wire(convert, tracks):
    message, types = convert(make_message, make_header(EPOCH, "front"), tracks), standard_types()
    return types.deserialize_cdr(types.serialize_cdr(message, message.__msgtype__), message.__msgtype__)


def camera(count, start=0, topic="/image", epoch=EPOCH):
    stamps = {index: epoch + index * TICK for index in range(start, start + count)}
    return [(topic, stamp, image_message(stamp, picture(index))) for index, stamp in stamps.items()]


def detector(count, late=0, topic="/detections", epoch=EPOCH):
    stamps = (epoch + index * TICK for index in range(count))
    return [(topic, stamp + late, boxes_message(stamp)) for stamp in stamps]


def write_bag(folder, messages, storage="MCAP", compression="NONE", types=None):
    """`messages` are (topic, time of arrival, message)."""
    types = types or standard_types()
    bag = rosbag2.Writer(folder, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    bag.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    return _fill(bag, messages, types, types.serialize_cdr)


def write_ros1_bag(path, count, compression=None):
    types = get_typestore(Stores.ROS1_NOETIC)

    def make(name, **fields):
        return types.types[name](**fields)

    def header(stamp, frame_id):
        return make("std_msgs/msg/Header", seq=0, stamp=make_header(stamp, "").stamp, frame_id=frame_id)

    stamps = [EPOCH + index * TICK for index in range(count)]
    images = [("/image", t, image_message(t, picture(n), make, header)) for n, t in enumerate(stamps)]
    bag = rosbag1.Writer(path)
    bag.chunk_threshold = 30_000
    if compression:
        bag.set_compression(bag.CompressionFormat[compression])
    return _fill(bag, images, types, types.serialize_ros1)


def _fill(bag, messages, types, serialize):
    connections = {}
    with bag:
        for topic, logged, message in sorted(messages, key=lambda entry: entry[1]):
            if isinstance(message, bytes):
                bag.write(connections[topic], logged, message)
                continue
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=types)
            bag.write(connections[topic], logged, serialize(message, message.__msgtype__))
    return bag.path


@cache
def drive():
    return list(islice(render_drive("closing", size=(480, 180), rate=10), 12, 22))


def write_kitti(root, name="0000", frames=None, left=0):
    """The rendered drive in KITTI's layout, with its labels as one detector's output."""
    folder = root / "image_02" / name
    folder.mkdir(parents=True)
    rows = []
    for index, frame in enumerate(frames or drive()):
        (folder / f"{index:06}.png").write_bytes(cv2.imencode(".png", frame.image)[1].tobytes())
        for thing in frame.objects:
            x, y, width, height = (round(4 * value) / 4 for value in thing.box)
            place = f"{x} {y} {x + width} {y + height} 1.5 1.6 4 {-left} 1.6 {thing.distance + 0.8}"
            rows.append(f"{index} {thing.id} Car 0 0 -10 {place} 0\n")
    for kind in ("label_02", "det_02"):
        (root / kind).mkdir(exist_ok=True)
        (root / kind / f"{name}.txt").write_text("".join(rows))
    return folder


def read_labels(path, **clip):
    file = open_boxes(path, Clip(**clip))
    return Labels(file.format, list(file.rows))
