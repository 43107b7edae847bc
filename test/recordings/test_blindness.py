from recording_samples import EPOCH, boxes_message, camera, detector, write_bag

from pst_tracker_ros import Config, Tracker
from pst_tracker_ros.recordings.blindness import BlindnessLog, describe
from pst_tracker_ros.recordings.recording import Recording
from pst_tracker_ros.recordings.replay import replay


def described(causes):
    log = BlindnessLog()
    for second, cause in enumerate(causes):
        log.add(second, cause)
    return [describe(*item) for item in log.causes.items()]


def test_each_cause_has_its_own_stretches():
    assert described([None, "black", "black", "frozen", None, "black"]) == [
        "blind (black) on 3 frames: 1.00 to 2.00 s, 5.00 to 5.00 s",
        "blind (frozen) on 1 frame: 3.00 to 3.00 s",
    ]


def test_a_long_list_is_counted_and_cut_short():
    (line,) = described(["black", "black", None] * 100)
    assert line.startswith("blind (black) on 200 frames: 0.00 to 1.00 s, ")
    assert line.endswith("12.00 to 13.00 s, and 95 more")


def test_messages_that_cannot_be_read_are_not_a_detectors_silence(tmp_path):
    first, *rest = detector(30)
    broken = [(topic, logged, b"\0\1\0\0") for topic, logged, _ in rest]
    bag = write_bag(tmp_path / "bag", [*camera(30), (*first[:2], boxes_message(EPOCH, [])), *broken])
    config = Config(detector_silent_when_empty=True)
    tracker = Tracker(config, lambda problem: None)
    causes = [tracker.blindness for _ in replay(Recording(bag, config=config), tracker)]
    assert set(causes[2:]) == {"boxes refused"}
