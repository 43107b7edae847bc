"""Boxes as YOLO, COCO, CVAT and BDD100K write them, on pictures of 64 × 48 pixels."""

import json

import pytest
from recording_samples import picture, write_pictures, write_video

from pst_tracker_ros import Config, InputError
from pst_tracker_ros.limits import MAX_BOX_FILE_BYTES
from pst_tracker_ros.recordings.events import Boxes
from pst_tracker_ros.recordings.formats import own_boxes
from pst_tracker_ros.recordings.recording import open_recording

BOX = (8.0, 12.0, 16.0, 24.0)
FRACTIONS = "0.25 0.5 0.25 0.5"
CORNERS = 'xtl="8" ytl="12" xbr="24" ybr="36"'
BDD_BOX = {"x1": 8, "y1": 12, "x2": 23, "y2": 35}


@pytest.fixture
def folder(tmp_path):
    return write_pictures(tmp_path / "drive", [f"drive_{n}.png" for n in range(1, 6)])


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "drive.mp4", [picture(n) for n in range(5)])


@pytest.fixture
def write(tmp_path):
    """Gives the first part of the first name."""

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / next(iter(files)).split("/")[0]

    return write


def seen(recording, path, **options):
    """For each frame that the file covers, the score and the class of its boxes."""
    opened = open_recording(recording, detections=path, rate=10, **options)
    outputs = [event for event in opened if isinstance(event, Boxes)]
    assert all(found.box == pytest.approx(BOX) for output in outputs for found in output.detections)
    return {
        round(10 * one.stamp): [(found.score, found.label) for found in one.detections] for one in outputs
    }


def frames_with_boxes(*arguments, **options):
    return [frame for frame, found in seen(*arguments, **options).items() if found]


def cvat(body, meta=""):
    return f'<?xml version="1.0"?><annotations><version>1.1</version><meta>{meta}</meta>{body}</annotations>'


def track(*frames, identity=0, outside=()):
    boxes = (f'<box frame="{n}" outside="{int(n in outside)}" {CORNERS}/>' for n in frames)
    return f'<track id="{identity}" label="car">{"".join(boxes)}</track>'


def coco(*names, **more):
    images = [{"id": 70 + n, "file_name": name} for n, name in enumerate(names)]
    box = {"image_id": 70, "bbox": BOX, "category_id": 3, "score": 0.5, "segmentation": [[1, 2, 3, 4]]}
    return {"annotations": [box], "images": images, "categories": [{"id": 3, "name": "car"}], **more}


def bdd(index, video="drive", **thing):
    labels = [{"id": "a-1", "category": "car", "score": 0.5, "box2d": BDD_BOX, **thing}, {"poly2d": []}]
    return {"name": f"{video}_{index + 1}.jpg", "videoName": video, "frameIndex": index, "labels": labels}


ONE_CAR_ON_FRAME_1 = {
    "yolo": {"y/labels/drive_2.txt": f"1 {FRACTIONS} 0.5\n", "y/data.yaml": "names:\n  0: bus\n  1: car\n"},
    "darknet": {"y/drive_2.txt": f"1 {FRACTIONS} 0.5 7\r\n", "y/classes.txt": "\ufeffbus\r\ncar\r\n"},
    "coco": {"a.json": coco("images/drive_2.jpg", "images/drive_5.jpg")},
    "cvat": {
        "a.xml": cvat(
            f'<image name="drive_2.jpg"><box label="car" {CORNERS}><attribute name="score">0.5</attribute>'
            '</box></image><image name="drive_5.jpg"/>'
        )
    },
    "bdd": {"a.json": [bdd(1), bdd(0, "other")]},
    "scalabel": {"a.json": "\ufeff" + json.dumps({"config": {}, "frames": [bdd(1)]})},
    "by name": {"d/drive.json": [bdd(1)], "d/other.json": [bdd(2)]},
}


@pytest.mark.parametrize("footage", ["folder", "video"])
@pytest.mark.parametrize("form", ONE_CAR_ON_FRAME_1)
def test_each_format_gives_the_same_box_as_a_detection_and_as_a_label(request, write, footage, form):
    recording, path = request.getfixturevalue(footage), write(ONE_CAR_ON_FRAME_1[form])
    assert {frame: found for frame, found in seen(recording, path).items() if found} == {1: [(0.5, "car")]}
    (label,) = open_recording(recording).labels(path).rows
    assert (label.frame, label.box, label.label) == (1, BOX, "car")


def test_a_frame_that_a_file_does_not_cover_is_no_empty_road(write, folder):
    path = write({"a.json": coco("drive_2.jpg", "drive_5.jpg")})
    assert seen(folder, path) == {1: [(0.5, "car")], 4: []}
    assert open_recording(folder).labels(path).labelled == {1, 4}


@pytest.mark.parametrize(
    ("ending", "score", "identity"), [("", 1, -1), (" 0.5", 0.5, -1), (" 7", 1, 7), (" 0.5 7", 0.5, 7)]
)
def test_yolos_sixth_column_is_a_score_or_an_id(write, folder, ending, score, identity):
    (label,) = open_recording(folder).labels(write({"y/drive_1.txt": f"2 {FRACTIONS}{ending}"})).rows
    assert (label.label, label.score, label.id) == ("2", score, identity)


@pytest.mark.parametrize(
    ("names", "options", "frames"),
    [
        (["frame_000000", "frame_000002"], {}, [0, 2]),
        (["000003", "000005"], {}, [2, 4]),
        (["drive_2", "drive_3", "other_1"], {}, [1, 2]),
        (["000002"], {"detections_from": 0}, [2]),
        (["000002"], {"detections_from": 1}, [1]),
    ],
)
def test_the_numbers_of_a_videos_frames_start_where_they_show_or_are_said_to(
    write, video, names, options, frames
):
    path = write({f"y/{name}.txt": f"2 {FRACTIONS}" for name in names})
    assert frames_with_boxes(video, path, **options) == frames


def test_yolos_subsets_are_read_together_and_as_labels_cover_only_their_frames(write, folder):
    path = write({"y/labels/train/drive_1_png.rf.ab7.txt": f"2 {FRACTIONS}", "y/labels/val/drive_4.txt": ""})
    assert list(seen(folder, path)) == list(range(5))
    assert open_recording(folder).labels(path).labelled == {0, 3}


def test_a_videos_yolo_files_count_from_1_on_its_pictures_too(write, tmp_path):
    pictures = write_pictures(tmp_path / "drive", [f"{n:06}.png" for n in range(5)])
    assert frames_with_boxes(pictures, write({"y/drive_3.txt": f"2 {FRACTIONS}"})) == [2]


def test_one_of_many_recordings_takes_no_others_yolo_files(write):
    path = write({"y/a_1.txt": f"2 {FRACTIONS}"})
    assert own_boxes(path, "a", one_of_many=True) == own_boxes(path, "b") == path
    with pytest.raises(InputError, match=r"no YOLO files such as b_1\.txt"):
        own_boxes(path, "b", one_of_many=True)


def test_cvats_mot_export_names_its_own_classes(write, folder):
    home = write({"gt/gt.txt": "1,1,9,13,16,24,1,3,1\n", "gt/labels.txt": "car\nperson\ntow truck\n"})
    assert open_recording(folder).labels(home / "gt.txt").rows[0].label == "tow truck"


def test_coco_results_go_by_the_pictures_numbers(write, folder, video):
    path = write({"a.json": [{"image_id": n, "category_id": 3, "bbox": BOX, "score": 0.5} for n in (4, 2)]})
    assert seen(folder, path) == {0: [], 1: [(0.5, "3")], 2: [], 3: [(0.5, "3")], 4: []}
    with pytest.raises(InputError, match="give --detections-from 0 or --detections-from 1"):
        seen(video, path)


def test_coco_of_several_videos_gives_this_ones(write, folder):
    document = coco("other/img1/2.jpg", "drive/img1/3.jpg")
    document["annotations"] += [
        {"image_id": 71, "bbox": BOX, "attributes": {"track_id": 0}},
        {"image_id": 71, "bbox": BOX, "iscrowd": 1},
    ]
    path = write({"a.json": document})
    assert seen(folder, path) == {2: [(1, "")]}
    assert [(row.id, row.is_region) for row in open_recording(folder).labels(path).rows] == [
        (1, False),
        (-1, True),
    ]


def test_cvats_tracks_end_where_they_go_outside_and_keep_to_the_tasks_frames(write, video, tmp_path):
    meta = "<task><start_frame>1</start_frame><stop_frame>4</stop_frame>"
    meta += "<frame_filter>step=2</frame_filter></task>"
    line = '<track id="1" label="lane"><polyline frame="1" points="1,1;2,2"/></track>'
    path = write({"a.xml": cvat(track(1, 3, outside=[3]) + line, meta)})
    assert seen(video, path) == {1: [(1, "car")], 3: []}
    sample = write_pictures(tmp_path / "images", ["frame_000001.png", "frame_000003.png"])
    assert seen(sample, path) == {0: [(1, "car")], 1: []}
    recording = open_recording(video)
    recording.labels(path)
    assert "left out 1 shapes that are not boxes" in recording.warnings[0]


def test_a_turned_box_gives_the_upright_one_round_it(write, video):
    turned = '<box frame="0" xtl="4" ytl="16" xbr="28" ybr="32" rotation="90"/>'
    assert frames_with_boxes(video, write({"a.xml": cvat(f'<track id="0">{turned}</track>')})) == [0]


def test_boxes_for_pictures_of_another_size_are_warned_of(write, video):
    meta = "<task><original_size><width>128</width><height>96</height></original_size></task>"
    recording = open_recording(video)
    recording.labels(write({"a.xml": cvat(track(0), meta)}))
    assert "is for pictures of 128 x 96, but those of drive are 64 x 48" in recording.warnings[0]


def test_bdd_keeps_its_ids_and_marks_crowds(write, video):
    path = write({"a.json": [bdd(0), bdd(1, id=9), bdd(2), bdd(3, attributes={"crowd": True})]})
    rows = open_recording(video).labels(path).rows
    assert [(row.id, row.is_region) for row in rows] == [(1, False), (2, False), (1, False), (1, True)]


def test_bdds_labels_at_5_hz_are_not_put_on_a_video_at_30(write, tmp_path):
    video = write_video(tmp_path / "drive.mp4", [picture(0)] * 150, 30)
    with pytest.raises(InputError, match="counts them at 5 Hz"):
        open_recording(video).labels(write({"a.json": [bdd(n) for n in range(25)]}))


def test_fractions_are_not_scaled_twice(write, folder):
    config = Config(detector_width=640, detector_height=640)
    with pytest.raises(InputError, match="set detector_width and detector_height to 0"):
        seen(folder, write({"y/drive_1.txt": f"2 {FRACTIONS}"}), config=config)


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"y/drive_1.txt": f"2 {FRACTIONS}", "y/drive_2.txt": "\n2 0.5 x 0.1 0.1"},
            "drive_2.txt, line 2: column 3",
        ),
        ({"y/drive_1.txt": f"2 {FRACTIONS}\n2 8 12 16 24"}, "drive_1.txt, line 2: .* fractions"),
        ({"y/drive_1.txt": f"2 {FRACTIONS} {FRACTIONS}"}, "line 1: it has 9 columns"),
        ({"y/drive_1.txt": f"2 {FRACTIONS}", "y/drive_9.txt": ""}, "'drive_9', which is no picture of drive"),
        (
            {"y/other.txt": "1,-1,8,12,16,24,1"},
            "has no drive.txt, .json or .xml, and other.txt, line 1, is no YOLO",
        ),
        ({"y/drive_mp4-0003_jpg.rf.ab12.txt": f"2 {FRACTIONS}"}, "no picture of drive and no frame's number"),
        ({"a.txt": f"2 {FRACTIONS}"}, "for YOLO's files, give their folder"),
        ({"a.json": json.dumps([bdd(0), bdd(1)])[:-30]}, r"at \[1\]\.labels\[0\]\.box2d.*not valid JSON"),
        ({"a.json": ""}, "at its start: it is not valid JSON"),
        ({"a.json": "[" * 10**6}, "nested over 32 deep"),
        ({"a.json": {"boxes": []}}, "is neither COCO's"),
        ({"a.json": [bdd(0), bdd(1, box2d={"x1": 1})]}, r"\[1\]\.labels\[0\]: it has no 'y1'"),
        ({"a.json": [bdd(0), 7]}, r"a\.json, \[1\]: "),
        ({"a.json": [bdd(0), bdd(7)]}, r"\[1\]\.labels\[0\]: it names frame 7, past the last frame, 4"),
        ({"a.json": [bdd(0, "a"), bdd(0, "b")]}, "describes 2 videos, such as a, b, but not drive"),
        ({"a.json": [{"image_id": 1, "bbox": [1, 2, 3]}]}, r"\[0\]: .*bbox must be four numbers"),
        (
            {"a.json": coco("drive_1.png", annotations=[{"image_id": 9}])},
            r"annotations\[0\]: .*no image has the id 9",
        ),
        ({"a.xml": cvat(track(0))[:-20]}, "not valid XML: .*line 1, column"),
        ({"a.xml": "<annotation><object/></annotation>"}, "is not CVAT's XML"),
        ({"a.xml": cvat(track(0, "x", identity=4))}, "track 4, frame x: "),
        ({"a.xml": cvat(track(-1))}, "track 0, frame -1: it comes before the first frame"),
        ({"a.xml": cvat(track(0, 9))}, "track 0, frame 9: it names frame 9, past the last"),
        ({"a.xml": cvat("", "<project><tasks><task/><task/></tasks></project>")}, "project of 2 tasks"),
        (
            {"a.xml": f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]><annotations>&e10;</annotations>'},
            "not valid XML",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named_with_its_place_and_cause(write, folder, files, message):
    with pytest.raises(InputError, match=message):
        seen(folder, write(files))


@pytest.mark.parametrize("name", ["a.json", "a.xml", "a.txt"])
def test_an_oversized_file_is_refused_unread(folder, tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(MAX_BOX_FILE_BYTES + 1)
    with pytest.raises(InputError, match=f"{name} has 4.0 GB; the limit is 4 GB"):
        seen(folder, tmp_path / name)
