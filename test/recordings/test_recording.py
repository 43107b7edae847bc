"""Folders, videos and data sets."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from recording_samples import (
    BOX,
    EPOCH,
    TICK,
    camera,
    image_message,
    picture,
    shown,
    write_bag,
    write_kitti,
    write_pictures,
    write_video,
)

from pst_tracker_ros import Detection, InputError
from pst_tracker_ros.recordings.events import Boxes
from pst_tracker_ros.recordings.layouts import find_recordings
from pst_tracker_ros.recordings.recording import open_recording


def boxes_of(recording):
    return [event for event in recording.events() if isinstance(event, Boxes)]


@pytest.fixture
def folder(tmp_path):
    return write_pictures(tmp_path / "frames", [f"{n}.png" for n in range(1, 5)])


@pytest.mark.parametrize("pattern", ["{:06}.png", "{}.png", "cam2 Süd_{}.PNG", "17{:02}000000.png"])
@pytest.mark.parametrize("first", [0, 1, 5])
def test_frames_go_by_their_numbers(tmp_path, pattern, first):
    folder = write_pictures(tmp_path / "été 100%", [pattern.format(first + n) for n in range(12)])
    for stray in ("Thumbs.db", "notes.txt", ".DS_Store", "._" + pattern.format(first), "preview.jpg"):
        (folder / stray).write_text("stray")
    frames = list(open_recording(folder, rate=20).frames())
    assert shown(frames) == [frame.index for frame in frames] == list(range(12))
    assert frames[3].stamp == 0.15


def test_a_missing_frame_keeps_the_others_in_their_places(tmp_path):
    recording = open_recording(write_pictures(tmp_path / "f", ["1.png", "2.png", "4.png", "5.png"]))
    assert [frame.index for frame in recording.frames()] == [0, 1, 3, 4]
    assert "1 of 5 frames are missing" in recording.warnings[0]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["1.png", "01.png", "2.png"], "are the same frame"),
        (["left1.png", "left2.png", "right1.png", "right2.png"], "more than one series"),
        (["cam0_1.png", "cam0_2.png", "cam1_1.png", "cam1_2.png"], "more than one series"),
        ([], "is not a recording"),
    ],
)
def test_an_ambiguous_folder_says_why(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        open_recording(write_pictures(tmp_path / "f", names))


def test_a_folder_says_which_rate_it_assumed(folder):
    guessed, told = open_recording(folder), open_recording(folder, rate=30)
    assert "30 Hz is assumed" in guessed.warnings[0]
    assert not told.warnings
    assert [next(one.frames()).assumed_rate for one in (guessed, told)] == [30, None]


def test_detections_are_dealt_to_their_frames_in_any_order(folder, tmp_path):
    (tmp_path / "det.txt").write_text("3,-1,1,1,5,5,-1\n1,-1,11,13,20,16,0.9\n3,-1,2,2,5,5,35\n")
    recording = open_recording(folder, detections=tmp_path / "det.txt", rate=10)
    found = [event.detections for event in boxes_of(recording)]
    assert found == [[Detection(BOX, 0.9)], [], [Detection((0, 0, 5, 5)), Detection((1, 1, 5, 5))], []]
    assert "line 3: the score 35 is outside 0 to 1" in recording.warnings[0]


def test_detections_past_the_end_are_refused_before_tracking(folder, tmp_path):
    (tmp_path / "det.txt").write_text("1,-1,1,1,5,5,1\n5,-1,1,1,5,5,1\n")
    with pytest.raises(InputError, match=r"det\.txt, line 2: it names frame 5, past the last frame, 4"):
        open_recording(folder, detections=tmp_path / "det.txt").events()


def test_otb_starts_from_its_first_label(tmp_path):
    write_pictures(tmp_path / "img", ["0001.png", "0002.png", "0003.png"])
    (tmp_path / "groundtruth_rect.txt").write_text("11\t13\t20\t16\n" * 3)
    for path in (tmp_path, tmp_path / "img"):
        recording = open_recording(path)
        assert (recording.layout, recording.name) == ("otb", tmp_path.name)
        assert boxes_of(recording) == [Boxes([Detection(BOX)], 0, 0, 0, pinned=True)]
    (tmp_path / "groundtruth_rect.txt").write_text("11,13,20,16\n" * 2)
    with pytest.raises(InputError, match=r"rect\.txt, line 2: it ends after 2 rows.* 3 frames"):
        open_recording(tmp_path).labels()


def test_otb_with_two_targets_and_a_video(tmp_path):
    write_video(tmp_path / "video.mp4", [picture(0)] * 3)
    for number in (1, 2):
        (tmp_path / f"groundtruth_rect.{number}.txt").write_text(f"{number},1,9,9\n" * 3)
    recording = open_recording(tmp_path)
    assert {(row.id, row.box[0]) for row in recording.labels().rows} == {(1, 0), (2, 1)}
    assert len(boxes_of(recording)[0].detections) == 2


def test_a_mot_sequence_brings_its_rate_labels_and_detections(tmp_path):
    write_pictures(tmp_path / "img1", ["000001.png", "000002.png"])
    (tmp_path / "seqinfo.ini").write_bytes(b"\xef\xbb\xbf[Sequence]\r\nimDir=img1\r\nframeRate = 14\r\n")
    for name in ("gt", "det"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.txt").write_text("2,1,11,13,20,16,1,-1,-1,-1\n")
    recording = open_recording(tmp_path)
    assert (recording.layout, recording.rate, recording.labels().rows[0].frame) == ("mot", 14, 1)
    assert [event.detections for event in boxes_of(recording)] == [[], [Detection(BOX, 1, "pedestrian")]]
    assert [event.pinned for event in boxes_of(open_recording(tmp_path, boxes=[BOX]))] == [True]


def test_a_kitti_drive_lists_its_detectors_when_it_has_several(tmp_path):
    folder = write_kitti(tmp_path)
    recording = open_recording(tmp_path)
    assert (recording.layout, recording.rate, recording.name) == ("kitti", 10, "0000")
    assert boxes_of(recording)[0].detections[0].label == "Car"
    (tmp_path / "det_other").mkdir()
    (tmp_path / "det_other/0000.txt").write_text("0 -1 DontCare -1 -1 -10 1 1 9 9 -1 -1 -1 -1 -1 -1 -1\n")
    with pytest.raises(InputError, match=r"--detections: .*det_02.*det_other"):
        open_recording(folder).events()
    assert boxes_of(open_recording(folder, detections=tmp_path / "det_other"))[0].detections == []


def test_a_fleets_folder_is_searched(tmp_path):
    expected = [
        write_bag(tmp_path / "car 1/monday", camera(1)),
        write_video(tmp_path / "car 1/tuesday.mp4", [picture(0)]),
        write_kitti(tmp_path / "kitti/training"),
    ]
    write_pictures(tmp_path / "kitti/training/image_03/0000", ["0.png", "1.png"])
    cv2.imwrite(str(tmp_path / "car 1/tuesday.jpg"), picture(0))
    assert find_recordings(tmp_path) == expected
    with pytest.raises(InputError, match="holds 3 recordings"):
        open_recording(tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rate": 0}, "frame rate"),
        ({"rate": float("nan")}, "frame rate"),
        ({"image_topic": "/a"}, "not a bag"),
    ],
)
def test_options_that_do_not_fit_are_refused(folder, options, cause):
    with pytest.raises(InputError, match=cause):
        open_recording(folder, **options)


@pytest.mark.parametrize("kind", ["folder", "bag"])
def test_sixteen_bit_frames_are_scaled_as_one_stream(tmp_path, kind):
    cool = np.tile(np.arange(29_300, 29_940, 10, dtype="<u2"), (48, 1))
    hot = cool.copy()
    hot[:16] = 32_000
    messages = []
    for index, image in enumerate([cool, hot]):
        cv2.imwrite(str(tmp_path / f"{index}.png"), image)
        message = image_message(stamp := EPOCH + index * TICK, picture(index))
        words = {"encoding": "mono16", "step": 128, "data": image.view(np.uint8).ravel()}
        messages.append(("/image", stamp, replace(message, **words)))
    recording = open_recording(tmp_path if kind == "folder" else write_bag(tmp_path / "bag", messages))
    first, second = (frame.image for frame in recording.frames())
    assert np.ptp(first) > 200
    assert cv2.absdiff(first, second)[16:].max() <= 3
    np.testing.assert_array_equal([frame.image for frame in recording.frames()], [first, second])
