"""`status`: one for every frame, whatever became of it."""

from dataclasses import replace

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import Image

from pst_tracker_ros import Detection
from pst_tracker_ros.testing import boxes, drive, header, nanoseconds


def judged(rig, frame):
    status = rig.verdict(frame)
    return status.name, status.level, [cause.key for cause in status.values]


def test_it_is_blind_until_the_detector_is_heard_and_then_complete(start):
    rig, frames = start(), drive()[:6]
    rig.follow(frames)
    assert judged(rig, frames[0]) == ("blind", DiagnosticStatus.ERROR, ["no_detector"])
    assert judged(rig, frames[-1]) == ("complete", DiagnosticStatus.OK, [])
    assert [message.header for message in rig.verdicts.values()] == list(map(header, frames))


def test_a_black_picture_and_a_broken_one_are_blind(start):
    rig, frames = start(), drive()
    rig.follow(frames[:5])
    rig.step(replace(frames[5], image=np.zeros_like(frames[5].image)))
    assert judged(rig, frames[5])[::2] == ("blind", ["black", "no_detector"])
    rig.player.images.publish(Image(header=header(frames[6])))
    assert judged(rig, frames[6]) == ("blind", DiagnosticStatus.ERROR, ["frames_malformed"])
    assert not {nanoseconds(frames[5]), nanoseconds(frames[6])} & rig.listener.arrays.keys()


def test_a_box_that_was_set_aside_degrades_the_next_result(start):
    rig, frames = start(), drive()
    rig.follow(frames[:5])
    rig.player.detections.publish(boxes(frames[4], [*frames[4].detections(), Detection((5, 5, 0, 0))]))
    rig.step(frames[5])
    rig.step(frames[6])
    assert judged(rig, frames[5]) == ("degraded", DiagnosticStatus.WARN, ["bad_box"])
    assert "is empty" in rig.verdict(frames[5]).message
    assert rig.answer(frames[5])
    assert judged(rig, frames[6])[0] == "complete"


def test_so_do_frames_that_never_arrived(start):
    rig, frames = start(), drive()
    rig.follow(frames[:6])
    rig.step(frames[9])
    assert judged(rig, frames[9])[::2] == ("degraded", ["frames_missing"])


def test_following_a_target_with_no_detector_is_degraded(start):
    rig, (first, second, *_) = start(), drive()
    rig.step(first)
    rig.player.targets.publish(boxes(first))
    rig.step(second)
    assert rig.answer(second)
    assert judged(rig, second)[::2] == ("degraded", ["no_detector"])


def test_frames_that_were_overtaken_or_out_of_order_are_skipped(start):
    rig, frames = start(), drive()
    rig.follow(frames[:5])
    rig.send(frames[5])
    rig.step(frames[7])
    rig.send(frames[6])
    assert judged(rig, frames[5]) == ("skipped", DiagnosticStatus.STALE, ["behind"])
    assert judged(rig, frames[6])[::2] == ("skipped", ["stale_frame"])


def test_a_detector_that_is_silent_when_empty_must_at_least_be_there(start):
    rig, frames = start({"detector_silent_when_empty": True, "detector_timeout": 0.5}), drive()
    for frame in frames[:10]:
        rig.step(frame)
    assert judged(rig, frames[0])[0] == "blind"
    assert rig.answer(frames[9]) == []
    assert "no detections" not in rig.report().message

    rig.node.destroy_publisher(rig.player.detections)
    rig.report()  # by when it has looked again
    rig.report()
    for frame in frames[10:20]:
        rig.step(frame)
    assert judged(rig, frames[19])[::2] == ("blind", ["no_detector"])
