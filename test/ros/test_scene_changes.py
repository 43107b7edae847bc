from dataclasses import replace

import numpy as np

from pst_tracker_ros.testing import boxes, drive, nanoseconds, score


def test_tracking_goes_on_when_time_jumps_back_and_no_id_is_reused(start):
    rig, frames = start(), drive()
    passes = [score(frames[3:], rig.follow(frames)) for _ in range(3)]
    assert min(overlap for overlap, _ in passes) > 0.6
    assert [ids for _, ids in passes] == [{1: {1}}, {1: {2}}, {1: {3}}]
    rig.counted(time_jump=2)


def test_a_target_queued_with_the_first_frames_of_a_new_pass_survives_the_jump(start):
    rig, frames = start(), drive()
    rig.follow(frames[15:])
    rig.send(frames[0])  # the node is not being spun, so all this is taken at once
    rig.player.targets.publish(boxes(frames[0]))
    rig.send(frames[1])
    rig.step(frames[2])
    assert rig.counted(time_jump=1).figures["tracks_tracking"] == 1
    assert score(frames[2:3], [rig.answer(frames[2])])[1] == {1: {2}}


def test_a_frame_out_of_order_is_not_answered_with_a_later_frames_boxes(start):
    rig, frames = start(), drive()
    rig.follow(frames[:4])
    rig.send(frames[5])
    rig.send(frames[4])
    rig.step(frames[6])
    assert rig.answer(frames[6])
    assert nanoseconds(frames[4]) not in rig.listener.arrays
    rig.counted(stale_frame=1)


def test_a_new_resolution_resets_and_says_so(start):
    rig, frames = start(), drive()
    rig.follow(frames[:5])
    smaller = drive(size=(480, 146))[5:12]
    overlap, ids = score(smaller[3:], rig.follow(smaller))
    assert overlap > 0.6
    assert ids == {1: {2}}
    assert "480" in rig.counted(size_change=1).message


def test_a_target_that_has_gone_is_withdrawn_and_in_the_end_forgotten(start):
    rig, frames = start(), drive("passing", 12.0, rate=8)
    assert not frames[40].objects
    answers = rig.follow(frames)
    assert answers[0]
    assert not any(answers[45:])
    rig.counted(tracks_tracking=0, tracks_coasting=0, tracks_lost=0, frames_tracked=len(frames))


def test_a_box_does_not_grow_in_the_dark(start):
    rig, frames = start(), drive()
    (before,) = rig.follow(frames[:5])[-1]
    for frame in frames[5:10]:
        rig.step(replace(frame, image=np.zeros_like(frame.image)))
    rig.step(frames[10])
    (after,) = rig.answer(frames[10])
    assert after.id == before.id
    assert after.box[3] < 1.2 * frames[10].objects[0].box[3]
