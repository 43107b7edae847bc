from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Bool

from pst_tracker_ros.messages.common import stamp_nanoseconds
from pst_tracker_ros.messages.kinematics import read_kinematics
from pst_tracker_ros.ros.collision_warning import CollisionWarning
from pst_tracker_ros.testing import drive


def warnings_along(rig, frames):
    example, said, threats = CollisionWarning(namespace=rig.node.get_namespace()), [], []
    rig.executor.add_node(example)
    rig.node.create_subscription(Bool, "collision_warning", lambda message: said.append(message.data), 100)
    rig.node.create_subscription(PointCloud2, "collision_threats", threats.append, 100)
    rig.follow(frames)
    rig.wait(lambda: len(said) == len(threats) == len(rig.listener.clouds))
    example.destroy_node()
    for message, warned in zip(threats, said, strict=True):
        tracks = rig.listener.tracks(stamp_nanoseconds(message.header.stamp))
        rows = read_kinematics(message)[["id", "time_to_impact"]].tolist()
        assert rows == ([(track.id, track.time_to_impact) for track in tracks] if warned else [])
    return list(zip(frames[-len(said) :], said, strict=True))


def test_it_fires_in_time_and_not_too_soon_when_closing_on_a_car(start):
    warnings = warnings_along(start(), drive("closing", 3.3, (1242, 375)))
    by_time_left = [(1 / frame.objects[0].inverse_ttc, warned) for frame, warned in warnings]
    assert {warned for left, warned in by_time_left if left < 1.8} == {True}
    assert {warned for left, warned in by_time_left if left > 3.2} == {False}


def test_it_stays_quiet_for_a_car_in_the_next_lane(start):
    frames = drive("passing", 4.5, (1242, 375))
    assert max(item.inverse_ttc for frame in frames for item in frame.objects) > 1
    assert {warned for _, warned in warnings_along(start(), frames)} == {False}
