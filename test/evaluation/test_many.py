import json
from collections import Counter

import cv2
import pytest
from recording_samples import EPOCH, TICK, boxes_message, image_message, picture, write_bag
from rosbags.rosbag2 import Writer

from pst_tracker_ros import Config, Detection, InputError, Track
from pst_tracker_ros.evaluation import Plan, evaluate
from pst_tracker_ros.messages.detections import detections_message, tracks_message
from pst_tracker_ros.recordings.bags.definitions import standard_types
from pst_tracker_ros.recordings.bags.messages import make_header, make_message

pytest.importorskip("trackeval", reason="HOTA needs the extra 'evaluate'")

LEFT, MIDDLE, RIGHT = (20, 50, 40, 80), (150, 50, 40, 80), (300, 50, 40, 80)


class Echo:
    """Reports each frame's own detections, numbered in order."""

    def update(self, image, stamp, detections):
        return [
            Track(10**12 + n, found.box, found.label, 1.0, "tracking", (0, 0), 0.0, 0.0, stamp)
            for n, found in enumerate(detections or ())
        ]

    def add_detections(self, detections, stamp):
        pass


def run(path, **plan):
    return evaluate(path, {"it": Echo}, Plan(**plan))


def scores(result, **which):
    return [result.figures("it", **which)[name] for name in ("hota", "mota", "idf1", "id_switches")]


def standing(*boxes, frames=range(10)):
    return [(i, n, box) for i in frames for n, box in enumerate(boxes, 1)]


def test_a_slower_or_later_detector_lowers_the_scores_as_worked_out(write):
    street = write.mot(standing(LEFT, RIGHT), standing(LEFT, RIGHT), 10)
    result = run(street, detect_every=(1, 2))
    assert scores(result) == pytest.approx([100, 100, 100, 0])
    assert scores(result, detect_every=2) == pytest.approx([50, 50, 200 / 3, 0])
    assert scores(run(street, delay=0.1)) == [0, 0, 0, 0]


def test_a_swap_is_two_id_switches(write):
    swapped = standing(LEFT, RIGHT, frames=range(5)) + standing(RIGHT, LEFT, frames=range(5, 10))
    found = scores(run(write.mot(standing(LEFT, RIGHT), swapped, 10)))
    assert found == pytest.approx([100 / 3**0.5, 90, 50, 2])


def test_recordings_are_pooled_by_their_boxes(write):
    write.mot(standing(LEFT, MIDDLE, RIGHT), standing(LEFT, MIDDLE, RIGHT), 10, "found")
    write.mot(standing(LEFT), [], 10, "missed")
    assert scores(run(write.root))[1] == pytest.approx(75)


def test_mot_forgives_a_box_on_a_distractor_and_scores_every_class_that_counts(write):
    reflection, occluder, own_class = (0, 12), (0, 9), (1, 3)
    labels = [
        (i, n, box, *kind)
        for i in range(10)
        for n, box, kind in [(1, LEFT, own_class), (2, MIDDLE, reflection), (3, RIGHT, occluder)]
    ]
    assert scores(run(write.mot(labels, standing(LEFT, MIDDLE), 10, "a")))[1] == 100
    assert scores(run(write.mot(labels, standing(LEFT, MIDDLE, RIGHT), 10, "b")))[1] == 0


def test_kitti_scores_one_class_by_its_own_rules(write):
    scene = [
        (LEFT, "Car"),
        (MIDDLE, "Van"),
        (RIGHT, "DontCare"),
        ((220, 50, 30, 60), "Pedestrian"),
        ((80, 0, 9, 30), "Bollard"),
    ]
    labels = [
        (i, -1 if kind == "DontCare" else n, box, kind, 0, 20)
        for i in range(10)
        for n, (box, kind) in enumerate(scene)
    ]
    seen = [
        (LEFT, "Car"),
        (MIDDLE, "Car"),
        (RIGHT, "Car"),
        ((0, 0, 30, 20), "Car"),
        ((220, 50, 30, 60), "person"),
    ]
    drive = write.kitti(labels, [(i, -1, box, kind, 0, 20) for i in range(10) for box, kind in seen], 10)
    assert scores(run(drive))[0] == scores(run(drive, only_class="Pedestrian"))[0] == pytest.approx(100)
    assert scores(run(drive, only_class="bollard"))[:2] == [0, 0]


def test_kitti_scores_a_class_that_its_benchmark_does_not(write):
    rows = [
        (i, n, box, kind, 0, 20)
        for i in range(5)
        for n, (box, kind) in enumerate([(LEFT, "Tram"), (RIGHT, "Car")])
    ]
    assert scores(run(write.kitti(rows, rows[2:], 5), only_class="tram"))[1] == pytest.approx(80)


@pytest.mark.parametrize(("name", "mota"), [("MOT17-02", 0), ("MOT20-02", 100)])
def test_mot20_also_forgives_a_box_on_a_vehicle_with_no_motor(write, name, mota):
    labels = [
        (i, n, box, *kind) for i in range(5) for n, box, kind in [(1, LEFT, (1, 1)), (2, RIGHT, (0, 6))]
    ]
    result = run(write.mot(labels, standing(LEFT, RIGHT, frames=range(5)), 5, name))
    assert scores(result)[1] == mota
    assert result.benchmarks[0].startswith("MOT20") == (mota == 100)


@pytest.mark.parametrize(
    ("chosen", "mota"), [("1", 100), ("person", 100), ("3", 60), ("Car", 60), ("4", 0), ("1,3", 80)]
)
@pytest.mark.parametrize("named", [False, True])
def test_class_chooses_mot_labels_by_number_or_name(write, chosen, mota, named):
    """The cars are marked to be ignored, as in MOT17, and two are not detected."""
    scene = [(1, LEFT, 1, 1), (2, MIDDLE, 0, 3), (3, RIGHT, 1, 4)]
    labels = [(i, *thing) for i in range(5) for thing in scene]
    kinds = ("pedestrian", "car") if named else (1, 3)
    found = [(i, -1, box, 1, kind) for i in range(5) for box, kind in zip((LEFT, MIDDLE), kinds, strict=True)]
    street = write.mot(labels, [row for row in found if row[0] < 3 or row[2] == LEFT], 5)
    assert scores(run(street, only_class=chosen))[1] == pytest.approx(mota)


def test_a_class_that_no_label_has_lists_those_that_are_there(write):
    result = run(write.mot(standing(LEFT), standing(LEFT), 10), only_class="horse")
    assert "hota" not in result.figures("it")
    assert "have only the classes 1" in " ".join(result.runs[0].scores[0]["notes"])


def coco(path, *boxes, frames=range(10)):
    images = [{"id": i, "file_name": f"{i:06}.jpg"} for i in frames]
    labels = [{"image_id": i, "bbox": box, **rest} for i in frames for box, rest in boxes]
    path.write_text(json.dumps({"images": images, "annotations": labels}))
    return path


def test_labels_without_ids_are_scored_by_their_boxes_alone(write, tmp_path):
    street = write.mot(standing(LEFT), standing(LEFT, MIDDLE), 10)
    labels = coco(tmp_path / "a.json", (LEFT, {}), (MIDDLE, {}), (RIGHT, {}), frames=range(0, 10, 2))
    figures = run(street, labels=labels).figures("it")
    assert (figures["box_f1"], figures["phantoms"]) == (80, 0)
    assert not {"hota", "idf1", "unreported"} & figures.keys()
    assert "have no ids" in run(street, labels=labels, protocol="single").failures[0].reason


def test_a_track_in_a_crowd_is_not_false(write, tmp_path):
    labels = coco(tmp_path / "a.json", (LEFT, {"track_id": 4}), ((100, 0, 150, 200), {"iscrowd": 1}))
    street = write.mot(standing(LEFT), standing(LEFT, MIDDLE), 10)
    assert scores(run(street, labels=labels)) == pytest.approx([100, 100, 100, 0])


def test_a_report_has_what_holding_the_detections_would_give(write):
    jumping = [(i, 1, (20 + 100 * (i % 2), 50, 40, 80)) for i in range(10)]
    still = run(write.mot(standing(LEFT), standing(LEFT), 10, "a"), detect_every=[2], pictures=True).figures(
        "it"
    )
    assert (still["hota"], still["held_hota"]) == pytest.approx((50, 100))
    moving = run(write.mot(jumping, jumping, 10, "b"), detect_every=[2], pictures=True).figures("it")
    assert moving["held_hota"] == pytest.approx(100 / 3)


@pytest.mark.parametrize(
    ("chosen", "phantoms", "title"),
    [
        (None, 1 / 2, "every road class; HOTA, MOTA and IDF1 for car"),
        ("Car", 0, "the class car"),
        (["bus, car"], 1 / 2, "the classes bus, car; HOTA, MOTA and IDF1 for car"),
        ("all", 2 / 3, "every class; HOTA, MOTA and IDF1 for car"),
    ],
)
def test_the_tracker_gets_the_chosen_classes_and_hota_scores_one(write, chosen, phantoms, title):
    seen = [(0, -1, box, kind, 0, 20) for box, kind in [(LEFT, "car"), (MIDDLE, "bus"), (RIGHT, "bench")]]
    result = run(write.kitti([(0, 1, LEFT, "Car", 0, 20)], seen, 1), only_class=chosen)
    assert result.benchmarks == [f"KITTI labels, many targets of {title}"]
    assert [result.figures("it")[name] for name in ("hota", "phantoms")] == pytest.approx([100, phantoms])


def test_min_score_drops_weak_detections(write):
    street = write.mot(standing(LEFT, frames=[0]), [(0, -1, LEFT, 0.25, 1), (0, -1, RIGHT, 0.24, 1)], 1)
    assert [run(street, min_score=least).figures("it")["phantoms"] for least in (0, 0.25)] == [0.5, 0]
    with pytest.raises(InputError, match="--min-score must be from 0 to 1"):
        Plan(min_score=25)


def test_detections_of_another_class_are_pointed_out(write):
    drive = write.kitti([(0, 0, LEFT, "Car", 0, 20)], [(0, -1, LEFT, "vehicle", 0, 20)], 2)
    assert "the detections are only vehicle" in run(drive).as_json()["recordings"][0]["notes"][0]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([(0, 1, LEFT), (0, 1, RIGHT)], "gt.txt, line 2: the id 1 comes twice"),
        ([(0, -1, LEFT)], "gt.txt, line 1: it has no id"),
        ([(0, 1, (5, 5, float("nan"), 5))], "gt.txt, line 1: a box must be finite"),
        ([], "gt.txt holds no labels"),
    ],
)
def test_labels_that_cannot_be_scored_are_named_with_their_line(write, labels, cause):
    assert cause in run(write.mot(labels, standing(LEFT, frames=[0]), 2)).failures[0].reason


def test_the_worst_moment_is_the_frame_with_the_most_wrong_boxes(write):
    detections = [row for row in standing(LEFT, RIGHT) if row[0] != 6] + [(6, 1, MIDDLE)]
    result = run(write.mot(standing(LEFT, RIGHT), sorted(detections), 10), pictures=True)
    [moment] = result.runs[0].scores[0]["moments"]
    assert (moment["frame"], moment["caption"]) == (6, "2 missed, 1 false")


def test_the_tracker_follows_a_rendered_car_and_its_time_to_collision(drive):
    found = evaluate(drive, {"pst": Config()}, Plan(detect_every=[3])).figures("pst")
    assert found["hota"] > 75
    assert found["ttc_error"] < 0.3


def test_a_truth_topic_scores_only_the_frames_that_it_labels(tmp_path, closing):
    types = standard_types()
    with Writer(tmp_path / "bag", version=8) as bag:
        connections = {}
        for index, frame in enumerate(closing[:6]):
            stamp = 1_700_000_000 * 10**9 + index * 10**8
            header, jpeg = make_header(stamp, "camera"), cv2.imencode(".jpg", frame.image)[1].ravel()
            messages = {
                "/image": make_message(
                    "sensor_msgs/msg/CompressedImage", header=header, format="jpeg", data=jpeg
                ),
                "/detections": detections_message(make_message, header, frame.detections()),
            }
            if index % 2:
                car = Track(7, frame.objects[0].box, "car", 1.0, "tracking", (0, 0), 0, 0, 0)
                messages["/truth"] = tracks_message(make_message, header, [car] if index < 5 else [])
            for topic, message in messages.items():
                if topic not in connections:
                    connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=types)
                bag.write(connections[topic], stamp, types.serialize_cdr(message, message.__msgtype__))
    assert scores(run(tmp_path / "bag", truth_topic="/truth"))[1] == pytest.approx(
        50
    )  # 1 false box to 2 true


class Prompt(Echo):
    """Knows where the box is at any time, and answers a stale frame as `Tracker` does."""

    def __init__(self):
        self.counts, self.newest = Counter(), 0.0

    def update(self, image, stamp, detections):
        self.counts["stale_frame"] += stamp < self.newest
        self.newest = max(self.newest, stamp)
        return super().update(image, stamp, [Detection((100 * self.newest, 0, 10, 30))])


@pytest.mark.parametrize(("protocol", "figure", "perfect"), [("many", "hota", 100), ("single", "overlap", 1)])
def test_a_frame_that_is_out_of_order_is_not_scored(tmp_path, protocol, figure, perfect):
    messages = []
    for arrival, n in enumerate([0, 1, 3, 2, 4]):
        stamp, logged = EPOCH + n * TICK, EPOCH + arrival * TICK
        car = Track(1, (10 * n, 0, 10, 30), "car", 1.0, "tracking", (0, 0), 0, 0, 0)
        messages += [
            ("/image", logged, image_message(stamp, picture(n))),
            ("/detections", logged, boxes_message(stamp, [Detection(car.box)])),
            ("/truth", logged, tracks_message(make_message, make_header(stamp, "front"), [car])),
        ]
    plan = Plan(truth_topic="/truth", protocol=protocol)
    found = evaluate(write_bag(tmp_path / "bag", messages), {"it": Prompt}, plan).figures("it")
    assert found[figure] == pytest.approx(perfect)


@pytest.mark.parametrize(("missed", "has_close_up"), [((200, 90, 10, 20), True), (MIDDLE, False)])
def test_a_small_fault_gets_a_close_up(write, missed, has_close_up):
    result = run(write.mot(standing(LEFT, missed), standing(LEFT), 10), pictures=True)
    (moment,) = result.runs[0].scores[0]["moments"]
    assert (moment["caption"], bool(moment["close_up"])) == ("1 missed, 0 false", has_close_up)
