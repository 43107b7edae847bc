from pst_tracker_ros.recordings.blindness import BlindnessLog, describe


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
