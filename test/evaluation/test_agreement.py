"""Evaluation without labels."""

import json
from dataclasses import replace

import pytest
from recording_samples import EPOCH, TICK, boxes_message, camera, detector, image_message, picture, write_bag

from pst_tracker_ros import Config, Detection, Track
from pst_tracker_ros.evaluation import Gate, Plan, evaluate
from pst_tracker_ros.rendering import render_drive

SPEED = 20  # pixels a second, for a box that is 20 wide


def box_at(seconds):
    return 2 + SPEED * seconds, 10, 20, 20


class Oracle:
    """Knows where the box is for 0.35 s after the frame of its last detection, and then nothing."""

    heard = -1.0

    def add_detections(self, detections, stamp):
        self.heard = stamp

    def update(self, image, stamp, detections):
        self.heard = self.heard if detections is None else stamp
        track = Track(1, box_at(stamp), "car", 1.0, "tracking", (0, 0), 0.0, 0.0, stamp)
        return [track] if stamp - self.heard < 0.35 else []


def bag(
    folder, ticks=range(20), delay=0, found=lambda tick: [Detection(box_at(tick / 10), 1.0, "car")], ahead=0
):
    messages = []
    for place, tick in enumerate(ticks):
        stamp = EPOCH + round(tick * TICK)
        messages.append(("/image", stamp, image_message(stamp, picture(place))))
        messages.append(("/detections", stamp + delay, boxes_message(stamp + ahead, found(tick))))
    return write_bag(folder / "bag", messages)


def overlap_after(seconds):
    return 100 * (20 - SPEED * seconds) / (20 + SPEED * seconds)


def test_only_what_was_withheld_is_scored_and_holding_is_shown_beside_it(tmp_path):
    result = evaluate(bag(tmp_path), {"it": Oracle})
    assert "agreement" not in result.figures("it")
    halved, fifth, late = (
        result.figures("it", **run) for run in ({"detect_every": 2}, {"detect_every": 5}, {"late": 0.2})
    )
    assert (halved["compared"], halved["agreement"]) == (10, pytest.approx(100))
    assert halved["held_agreement"] == pytest.approx(overlap_after(0.1))
    assert (fifth["compared"], fifth["agreement"]) == (16, pytest.approx(100 * 6 / 7))
    assert (late["compared"], late["held_agreement"]) == (18, pytest.approx(overlap_after(0.2)))


def test_it_says_how_slow_and_how_late_the_detector_may_be(tmp_path):
    result = evaluate(bag(tmp_path), {"it": Oracle})
    (allowance,) = result.allowances(result.benchmarks[0])
    assert (allowance.detect_every, allowance.late) == (3, 0.2)
    assert str(allowance) == (
        "Agreement is 100.0 with 1 in 2 of the detector's outputs. To keep 90% of that, it may give 1 in 3 "
        "(3.33 Hz). At its full rate, it may come 0.2 s later."
    )
    result = evaluate(tmp_path / "bag", {"it": Oracle}, Plan(detect_every=[10], withheld=(), late=()))
    assert "may run no slower than that." in str(result.allowances(result.benchmarks[0])[0])


def test_one_late_message_gives_the_full_rate_no_agreement(tmp_path):
    messages = camera(12) + detector(12)
    messages[-3] = ("/detections", messages[-3][1] + TICK // 2, messages[-3][2])
    assert "agreement" not in evaluate(write_bag(tmp_path / "bag", messages), {"it": Oracle}).figures("it")


def test_boxes_that_came_after_their_frame_were_not_given_for_it(tmp_path):
    figures = evaluate(bag(tmp_path, delay=TICK // 4), {"it": Oracle}, Plan(withheld=(), late=())).figures(
        "it"
    )
    assert (figures["compared"], figures["detector_delay"]) == (19, 0.025)
    assert figures["held_agreement"] == pytest.approx(overlap_after(0.1))


def test_a_box_weighs_as_much_as_its_score_and_a_class_can_be_left_out(tmp_path):
    path = bag(
        tmp_path,
        found=lambda tick: [Detection(box_at(tick / 10), 1.0, "car"), Detection((1, 35, 9, 9), 0.5, "2")],
    )
    for chosen, agreement in ((None, 80), ("car", 100)):
        result = evaluate(path, {"it": Oracle}, Plan(withheld=[2], late=(), only_class=chosen))
        assert result.figures("it", detect_every=2)["agreement"] == pytest.approx(agreement)


def test_what_would_trouble_the_node_is_counted_and_can_be_gated(tmp_path):
    def found(tick):
        return (
            [Detection((900, 10, 9, 9), 0.95, "bus")]
            if tick < 3
            else [Detection((5, 5, 20, 20), 0.25, "car")]
        )

    ticks = [0, 1, 2, 3, 4.2, 5, 6, 7, 12, 13, 14, 15]
    result = evaluate(bag(tmp_path, ticks, found=found), plan=Plan(withheld=[2], late=[0.1]))
    figures, troubles = result.figures("pst"), result.runs[0].scores[0]["troubles"]
    expected = {
        "frame_rate": 10,
        "stamp_gaps": 1,
        "longest_gap": 0.5,
        "jitter_ms": 20,
        "set_aside": 3,
        "blind": 0.25,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert troubles["gaps"] == [pytest.approx((0.7, 0.5))]
    assert (troubles["classes"], troubles["scores"][2], troubles["scores"][9]) == ({"car": 9, "bus": 3}, 9, 3)
    assert troubles["blind"]["boxes refused"]["first_stretches"] == [[0, 0.2]]

    def breach(text, floor=False):
        return " ".join(Gate.parse(text, floor=floor).breaches(result))

    assert "set_aside is 3, over 0" in breach("set_aside=0")
    assert not breach("stamp_gaps=1") + breach("agreement=0", floor=True)
    assert "agreement@0.1s is " in breach("agreement@0.1s=100", floor=True)
    assert "hota was not measured" in breach("hota=10", floor=True)


def test_a_detector_on_another_clock_is_named_and_gets_no_agreement(tmp_path):
    result = evaluate(bag(tmp_path, range(6), ahead=3600 * 10**9), plan=Plan(withheld=[2], late=()))
    assert "agreement" not in result.figures("pst", detect_every=2)
    assert (result.figures("pst")["blind"], result.figures("pst")["detector_delay"]) == (1, 3600)
    assert "are 3600 s ahead of those on /image" in result.runs[0].scores[0]["notes"][0]
    assert not result.allowances(result.benchmarks[0])


def test_a_recording_that_has_lost_its_labels_does_not_pass_a_gate_on_them(tmp_path, clips):
    result = evaluate(
        [clips / "clip0", bag(tmp_path, range(3))], {"pst": Config()}, Plan(withheld=(), late=())
    )
    assert Gate.parse("overlap=0.1", floor=True).breaches(result) == [
        "pst: overlap needs labels, and bag has none"
    ]


def test_the_command_reports_a_bag_with_each_warning_and_its_picture(command, tmp_path):
    pytest.importorskip("jinja2", reason="the report needs the extra 'evaluate'")
    messages = []
    for frame in list(render_drive("closing", size=(620, 188), rate=10))[-20:]:
        stamp = EPOCH + round(frame.stamp * 10**9)
        found = [replace(one, label="<b>van") for one in frame.detections()]
        messages += [
            ("/image", stamp, image_message(stamp, frame.image)),
            ("/yolo", stamp + TICK // 4, boxes_message(stamp, found)),
        ]
    options = "--detect-every", 3, "--late", 0.3, "--html", "a.html", "--json", "a.json"
    done = command(write_bag(tmp_path / "bag", messages), *options, "--fail-over", "warnings=0")
    assert (done.returncode, done.stderr.splitlines()[-1][:39]) == (
        1,
        "failed: pst: warnings is 1, over 0 (No ",
    )

    written, page = (
        json.loads((tmp_path / "a.json").read_text()),
        (tmp_path / "a.html").read_text(encoding="utf-8"),
    )
    assert [(row["detect_every"], row["late"]) for row in written["totals"]] == [
        (1, 0),
        (2, 0),
        (3, 0),
        (1, 0.3),
    ]
    assert all(row["figures"]["agreement"] > row["figures"]["held_agreement"] for row in written["totals"])
    (warning,) = written["recordings"][0]["warnings"]
    assert warning["soonest"] == pytest.approx(0.7, abs=0.3)
    assert f'alt="Frame {warning["frame"]}"' in page
    for text in (done.stdout, page):
        assert "20 boxes from /yolo" in text
        assert "To keep 90% of that" in text
        assert f"van 1 from {warning['stamp']:.1f}" in text
    assert "<b>van" not in page
