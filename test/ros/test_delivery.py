import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import Image

from pst_tracker_ros.messages.calibration import calibration_message
from pst_tracker_ros.ros.messages import make, message_type
from pst_tracker_ros.ros.parameters import Parameters
from pst_tracker_ros.ros.subscription import Subscription
from pst_tracker_ros.testing import BEST_EFFORT, boxes, drive, header, nanoseconds, score

IS_CYCLONE = "cyclone" in get_rmw_implementation_identifier()


def reliability(rig, topic="image"):
    return [one.qos_profile.reliability for one in rig.node.get_subscriptions_info_by_topic(topic)]


def test_the_subscription_follows_the_camera_when_it_changes(start):
    rig, frames = start(), drive()
    for frame, qos in zip(frames, [10, BEST_EFFORT, 10], strict=False):
        rig.node.destroy_publisher(rig.player.images)
        camera = rig.player.images = rig.node.create_publisher(Image, "image", qos)
        rig.wait(lambda camera=camera: reliability(rig) == [camera.qos_profile.reliability])
        rig.step(frame)
    assert len(rig.pictures) == 3


def test_a_subscription_follows_its_publishers_type(attach, namespace):
    """As `detections` does. The publishers have a participant of their own, as another process's would."""
    rig, heard, context = attach(), [], Context()
    rclpy.init(context=context, signal_handler_options=SignalHandlerOptions.NO)
    other, kinds = (
        Node("other", namespace=namespace, context=context),
        ["std_msgs/msg/Bool", "std_msgs/msg/Header"],
    )
    parameters = Parameters(rig.node, print)
    subscription = Subscription(rig.node, kinds, "any", heard.append, parameters, ReliabilityPolicy.RELIABLE)
    for kind in map(message_type, reversed(kinds)):
        publisher = other.create_publisher(kind, "any", 10)

        def is_heard(publisher=publisher, kind=kind):
            subscription.follow_publishers()
            publisher.publish(kind())
            return kind() in heard

        rig.wait(is_heard)
        other.destroy_publisher(publisher)
    other.destroy_node()
    context.shutdown()


def test_a_best_effort_camera_and_detector_are_heard(start):
    rig, frames = start(qos=BEST_EFFORT), drive()[:8]
    assert score(frames[3:], rig.follow(frames))[0] > 0.6


def test_the_standard_overrides_win(start, namespace):
    rig = start(
        {
            f"qos_overrides.{namespace}/image.subscription.reliability": "best_effort",
            f"qos_overrides.{namespace}/tracks.publisher.durability": "transient_local",
        }
    )
    rig.report()  # by when it has looked at the reliable camera several times
    assert reliability(rig) == [ReliabilityPolicy.BEST_EFFORT]
    (tracks,) = rig.node.get_publishers_info_by_topic("tracks")
    assert tracks.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL


def test_behind_it_takes_the_newest_frame_and_a_skipped_one_still_gets_its_boxes(start):
    rig, frames = start(), drive()[:8]
    for frame in frames[:-1]:  # the node is not being spun, so these pile up
        rig.send(frame)
    rig.player.detections.publish(boxes(frames[2]))
    rig.step(frames[-1])

    assert list(rig.listener.arrays) == [nanoseconds(frames[-1])]
    assert score(frames[-1:], [rig.answer(frames[-1])])[0] > 0.6
    status = rig.counted(frames_skipped=7, frames_tracked=1, unplaced_detections=0)
    assert "cannot keep up with" in status.message
    assert status.level != DiagnosticStatus.OK


def test_gaps_in_the_stamps_are_counted_as_lost_frames(start):
    rig, frames = start(), drive()
    for frame in [*frames[:6], *frames[9:12], frames[13]]:
        rig.step(frame)
    report = rig.counted(frames_missing=4)
    remedy = "Cyclone DDS, raise net.core.rmem_max" if IS_CYCLONE else "Fast DDS profile"
    assert "never arrived" in report.message
    assert remedy in report.message


def test_losing_four_frames_in_five_from_the_start_is_an_error(start):
    rig = start()
    for index, frame in enumerate(drive()):
        rig.player.vehicle.info.publish(calibration_message(make, header(frame), frame.camera))
        if index % 5 == 4:
            rig.step(frame)
            rig.player.detections.publish(boxes(frame))
    report = rig.counted(frames_missing=20)
    assert report.level == DiagnosticStatus.ERROR
    assert "never arrived" in report.message


def test_an_input_remapped_onto_an_outputs_name_is_remapped_once(start):
    topics = {"detections": "tracks", "tracks": "refined", "image": "debug_image", "debug_image": "drawn"}
    rig = start(arguments=[word for pair in topics.items() for word in ("-r", ":=".join(pair))], **topics)
    assert rig.follow(drive()[:5])[-1]
    assert rig.counted(detections_received=1, frames_received=5)
