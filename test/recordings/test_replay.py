import pytest
from recording_samples import BOX, TICK, camera, detector, write_bag, write_pictures

from pst_tracker_ros import InputError
from pst_tracker_ros.recordings.outputs import staged
from pst_tracker_ros.recordings.recording import open_recording
from pst_tracker_ros.recordings.replay import replay


class Diary:
    """A follower that notes its calls, with stamps as frame numbers at 10 Hz."""

    def __init__(self):
        self.calls = []

    def update(self, image, stamp, detections=None):
        self.calls.append(f"frame{10 * stamp:.0f}" + ("" if detections is None else "+boxes"))
        return []

    def add_detections(self, detections, stamp):
        self.calls.append(f"late{10 * stamp:.0f}")

    def add_targets(self, detections, stamp):
        self.calls.append(f"targets{10 * stamp:.0f}")


def calls(recording, **options):
    diary = Diary()
    list(replay(recording, diary, **options))
    return " ".join(diary.calls)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "frame0+boxes frame1+boxes frame2+boxes frame3+boxes frame4+boxes"),
        ({"detect_every": 3}, "frame0+boxes frame1 frame2 frame3+boxes frame4"),
        ({"delay": 0.2}, "frame0 frame1 late0 frame2 late1 frame3 late2 frame4"),
        ({"detect_every": 2, "delay": 0.11}, "frame0 frame1 late0 frame2 frame3 late2 frame4"),
    ],
)
def test_a_slower_detector_in_a_folder_and_in_a_bag(tmp_path, options, expected):
    folder = write_pictures(tmp_path / "frames", [f"{n}.png" for n in range(5)])
    (tmp_path / "det.txt").write_text("1,-1,1,1,5,5,1\n")
    assert calls(open_recording(folder, rate=10, detections=tmp_path / "det.txt"), **options) == expected
    assert calls(open_recording(write_bag(tmp_path / "a", camera(5) + detector(5))), **options) == expected
    assert calls(open_recording(write_bag(tmp_path / "b", detector(5) + camera(5))), **options) == expected


def test_a_detection_is_as_late_as_it_was_in_the_car(tmp_path):
    recording = open_recording(write_bag(tmp_path / "bag", camera(4) + detector(4, late=TICK * 3 // 2)))
    assert calls(recording) == "frame0 frame1 late0 frame2 late1 frame3"
    assert calls(recording, delay=0.1) == "frame0 frame1 frame2 late0 frame3"


def test_first_boxes_are_never_delayed(tmp_path):
    recording = open_recording(write_bag(tmp_path / "bag", camera(2)), boxes=[BOX])
    assert calls(recording, detect_every=5, delay=1) == "targets0 frame0 frame1"


def test_an_unreadable_frame_costs_only_itself(tmp_path):
    folder = write_pictures(tmp_path / "frames", ["0.png", "1.png", "2.png"])
    (folder / "1.png").write_bytes(b"")
    problems = []
    assert calls(open_recording(folder, rate=10), on_problem=problems.append) == "frame0 frame2"
    assert [problem.kind for problem in problems] == ["bad_frame"]
    assert "1.png" in problems[0].message
    for name in ("0.png", "2.png"):
        (folder / name).write_bytes(b"")
    with pytest.raises(InputError, match="no frame of the recording can be used"):
        calls(open_recording(folder))


def test_an_interrupted_output_leaves_the_old_one(tmp_path):
    def interrupted():
        with staged(tmp_path / "tracks.txt", overwrite=True) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "tracks.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("tracks.txt", "old")]
