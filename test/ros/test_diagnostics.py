from dataclasses import replace
from itertools import count, islice

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CompressedImage

from pst_tracker_ros.appearance.backbone import Backbone
from pst_tracker_ros.limits import MAX_DETECTIONS
from pst_tracker_ros.testing import BEST_EFFORT, boxes, drive, nanoseconds


def keep_feeding(rig, indices, condition, detect):
    """A live camera, for as long as it takes: the reports run on the wall clock."""
    frames = drive()
    rig.reports.clear()
    for index in islice(indices, 20_000):
        frame = replace(frames[index % 2], stamp=200 + index / 1000)
        rig.step(frame)
        if detect:
            rig.player.detections.publish(boxes(frame))
        if found := next(filter(condition, rig.reports), None):
            return found
    raise AssertionError(rig.reports[-1:])


def test_a_healthy_node_reports_its_figures_and_then_its_detectors_silence(start, namespace):
    # The stamps creep, so the track outlives the silence however many frames that takes.
    rig, indices = start({"detector_timeout": 0.5}), count()
    status = keep_feeding(rig, indices, lambda status: status.level == DiagnosticStatus.OK, detect=True)
    figures = status.figures
    space = rig.node.get_namespace()
    assert status.message.split(" | ") == [
        "tracking",
        f"no metres: no calibration has come on {space}/camera_info",
        f"no odometry has come on {space}/odometry",
    ]
    assert min(figures[f"{name}_rate_hz"] for name in ("image", "track", "detection")) > 0
    assert 0 < figures["processing_p50_ms"] <= figures["processing_p95_ms"] <= figures["processing_p99_ms"]
    assert figures["latency_p50_ms"] > figures["processing_p50_ms"]
    assert [figures[f"tracks_{state}"] for state in ("tracking", "coasting", "lost")] == [1, 0, 0]

    status = keep_feeding(
        rig, indices, lambda status: "new targets go unseen" in status.message, detect=False
    )
    assert f"no detections on {namespace}/detections" in status.message
    assert status.level != DiagnosticStatus.OK


def test_no_images_is_an_error_even_while_simulated_time_stands_still(start, namespace):
    rig = start({"use_sim_time": True}, image="elsewhere")
    status = rig.told(f"no images on {namespace}/image")
    assert status.level == DiagnosticStatus.ERROR
    assert "nothing publishes it" in status.message

    rig.node.create_publisher(CompressedImage, f"{namespace}/image/compressed", 1)
    rig.told("set transport to compressed")


def test_an_incompatible_qos_is_named_in_the_report_and_the_log(start, namespace, capfd):
    rig = start({f"qos_overrides.{namespace}/image.subscription.reliability": "reliable"}, qos=BEST_EFFORT)
    status = rig.told(f"the QoS on {namespace}/image is incompatible")
    assert status.level == DiagnosticStatus.ERROR
    assert "Best effort publisher and reliable subscription" in status.message
    rig.wait(lambda: "check qos_overrides" in capfd.readouterr().err)


def test_classes_that_the_detector_cannot_mean_are_named_and_nothing_is_published(start):
    rig, frames = start({"classes": ["2"]}), drive()
    rig.step(frames[0])
    rig.player.detections.publish(boxes(frames[0]))
    status = rig.told("class mismatch")
    assert status.level == DiagnosticStatus.ERROR
    assert repr(frames[0].detections()[0].label) in status.message
    rig.step(frames[1])
    assert nanoseconds(frames[1]) not in rig.listener.arrays


def test_a_picture_with_no_contrast_is_named_and_not_answered(start):
    rig, frames = start(), drive()
    rig.follow(frames[:3])
    fogged = replace(frames[3], image=np.full_like(frames[3].image, 128))
    rig.step(fogged)
    assert rig.told("no contrast").level == DiagnosticStatus.ERROR
    assert nanoseconds(fogged) not in rig.listener.arrays


def test_stamps_that_stand_still_are_named(start):
    rig, frames = start(), drive()
    for frame in frames[:9]:
        rig.step(replace(frame, stamp=frames[0].stamp))
    assert rig.told("stuck stamps").level == DiagnosticStatus.ERROR


def test_boxes_outside_the_picture_are_named_and_the_road_is_not_called_clear(start):
    rig, frames = start(), drive()
    rig.step(frames[0])
    message = boxes(frames[0])
    for detection in message.detections:
        detection.bbox.center.position.x += 5000.0
    rig.player.detections.publish(message)
    assert rig.told("boxes refused").level == DiagnosticStatus.ERROR
    rig.step(frames[1])
    assert nanoseconds(frames[1]) not in rig.listener.arrays


def test_a_message_that_cannot_be_read_is_named_and_the_road_is_not_called_clear(start):
    rig, frames = start(), drive()
    rig.step(frames[0])
    rig.player.detections.publish(boxes(frames[0], []))
    rig.step(frames[1])
    assert rig.answer(frames[1]) == []
    message = boxes(frames[1])
    message.detections = [message.detections[0]] * (MAX_DETECTIONS + 1)
    rig.player.detections.publish(message)
    status = rig.told("boxes refused")
    assert status.level == DiagnosticStatus.ERROR
    assert f"the limit is {MAX_DETECTIONS}" in status.message
    rig.step(frames[2])
    assert nanoseconds(frames[2]) not in rig.listener.arrays


def test_a_backbone_that_fails_is_named_and_no_frame_is_answered_until_it_works(start, monkeypatch):
    broken, construct = [], Backbone.__init__

    def breakable(backbone, network, *batch):
        construct(backbone, lambda pictures: network(pictures) * (np.nan if broken else 1), *batch)

    monkeypatch.setattr(Backbone, "__init__", breakable)
    rig, frames = start(), drive()
    ids = [track.id for track in rig.follow(frames[:4])[-1]]
    broken.append(True)
    rig.step(frames[4])
    assert rig.told("backbone failed").level == DiagnosticStatus.ERROR
    assert nanoseconds(frames[4]) not in rig.listener.arrays
    broken.clear()
    rig.step(frames[5])
    assert [track.id for track in rig.answer(frames[5])] == ids != []
