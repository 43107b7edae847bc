"""`track` and `evaluate`, with the camera from a bag, from KITTI's files and from a YAML."""

import csv
import json
import math

import numpy as np
import pytest
import yaml
from recording_samples import (
    EPOCH,
    TICK,
    boxes_message,
    drive,
    image_message,
    vehicle_messages,
    write_bag,
    write_kitti,
)
from rosbags.highlevel import AnyReader

from pst_tracker_ros.rendering import render_drive


def last_row(run, folder, *arguments):
    printed = run("track", *arguments, "--out", folder / "out.csv", "--overwrite")
    with (folder / "out.csv").open(newline="") as table:
        row = list(csv.DictReader(table))[-1]
    return {name: float(row[name]) for name in list(row)[5:]}, printed.err


def evaluated(run, report, *arguments):
    run("evaluate", *arguments, "--json", report, "--overwrite")
    (total,) = json.loads(report.read_text())["totals"]
    return total["figures"]


def bag(folder, info="/front/camera_info", **topics):
    messages = []
    for index, frame in enumerate(drive()):
        stamp = EPOCH + index * TICK
        messages += [
            *vehicle_messages(stamp, frame.camera, frame.speed, frame.yaw_rate, info=info, **topics),
            ("/front/image_raw", stamp, image_message(stamp, frame.image)),
            ("/detections", stamp, boxes_message(stamp, frame.detections())),
        ]
    return write_bag(folder / "bag", messages)


def write_yaml(path, **changes):
    camera = drive()[0].camera
    fields = {"image_width": camera.size[0], "image_height": camera.size[1], "distortion_model": "plumb_bob"}
    fields["camera_matrix"] = {"rows": 3, "cols": 3, "data": np.ravel(camera.matrix).tolist()}
    fields["distortion_coefficients"] = {"rows": 1, "cols": 5, "data": [0] * 5}
    path.write_text(yaml.safe_dump(fields | changes))
    return path


def write_vehicle(root, frames):
    projection = np.c_[frames[0].camera.matrix, np.zeros(3)].ravel()
    oxts = [" ".join(map(str, [0] * 8 + [one.speed] + [0] * 13 + [one.yaw_rate] + [0] * 7)) for one in frames]
    for kind, text in (("calib", f"P0: 0\nP2: {' '.join(map(str, projection))}"), ("oxts", "\n".join(oxts))):
        (root / kind).mkdir()
        (root / kind / "0000.txt").write_text(text)


@pytest.mark.parametrize("transforms", ["/tf_static", "/tf"])
def test_a_bag_brings_its_camera_its_place_and_its_odometry(run, tmp_path, transforms):
    row, _ = last_row(run, tmp_path, bag(tmp_path, transforms=transforms), "--out", tmp_path / "out.mcap")
    (truth,) = drive()[-1].objects
    assert row["position_x"] == pytest.approx(truth.position[0], abs=2 * row["position_x_std"])
    assert (row["over_ground"], row["time_to_impact"]) == pytest.approx((1, 1 / truth.inverse_ttc), rel=0.2)
    with AnyReader([tmp_path / "out.mcap"]) as reader:
        *_, (link, _, data) = reader.messages([one for one in reader.connections if one.topic == "/objects"])
        objects = reader.deserialize(data, link.msgtype)
    (found,) = objects.detections
    assert (objects.header.frame_id, found.id, found.results[0].hypothesis.class_id) == (
        "base_link",
        "1",
        "car",
    )
    assert (found.bbox.center.position.x, found.bbox.size.z) == pytest.approx(
        (row["position_x"], row["size_z"]), abs=1e-3
    )
    assert found.results[0].pose.covariance[0] == pytest.approx(row["position_x_std"] ** 2, rel=1e-3)


def test_of_two_odometries_one_must_be_chosen_but_tracking_goes_on(run, tmp_path):
    path = bag(tmp_path, odometry=("/wheels", "/fused"))
    row, said = last_row(run, tmp_path, path)
    assert (row["over_ground"], "--odometry-topic" in said) == (0, True)
    assert last_row(run, tmp_path, path, "--odometry-topic", "fused")[0]["over_ground"] == 1


def test_another_cameras_calibration_is_not_used_but_a_file_is(run, tmp_path):
    path = bag(tmp_path, info="/rear/camera_info")
    assert math.isnan(last_row(run, tmp_path, path)[0]["distance"])
    assert last_row(run, tmp_path, path, "--camera", write_yaml(tmp_path / "a.yaml"))[0]["distance"] > 15


def test_a_file_alone_asks_for_the_cameras_place(run, tmp_path):
    folder = write_kitti(tmp_path).rename(tmp_path / "pictures")
    given = (
        folder,
        "--fps",
        10,
        "--detections",
        tmp_path / "det_02/0000.txt",
        "--camera",
        write_yaml(tmp_path / "a.yaml"),
    )
    assert "camera_z" in last_row(run, tmp_path, *given)[1]
    row, _ = last_row(run, tmp_path, *given, "--set", "camera_z=1.55")
    assert (row["distance"], row["over_ground"]) == pytest.approx(
        (drive()[-1].objects[0].distance, 0), rel=0.1
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"camera_matrix": {"data": [0] * 9}}, "not been calibrated"),
        ({"camera_matrix": {"data": [1, 2]}}, "camera_matrix must have 9 numbers"),
        ({"image_width": "wide"}, "image_width must be a whole number"),
        ({"distortion_model": "omni"}, "one of plumb_bob"),
    ],
)
def test_a_wrong_file_is_named(run, tmp_path, change, cause):
    said = run(
        "track", write_kitti(tmp_path), "--camera", write_yaml(tmp_path / "a.yaml", **change), code=1
    ).err
    assert "a.yaml" in said
    assert cause in said


def test_kittis_files_are_read_and_a_bad_one_costs_only_itself(run, tmp_path):
    folder = write_kitti(tmp_path)
    write_vehicle(tmp_path, drive())
    assert last_row(run, tmp_path, folder)[0]["over_ground"] == 1
    (tmp_path / "oxts/0000.txt").write_text("1 2 3\n")
    row, said = last_row(run, tmp_path, folder)
    assert (row["over_ground"], "line 1: it must have 30" in said) == (0, True)


@pytest.mark.parametrize(("labelled_left", "false", "missed"), [(0, 0, 0), (5, 1, None)])
def test_evaluate_scores_metres_and_warnings(run, tmp_path, labelled_left, false, missed):
    """Labels that put the car in another lane make the same warning a false one."""
    frames = list(render_drive("standing", rate=10))
    folder = write_kitti(tmp_path, frames=frames, left=labelled_left)
    write_vehicle(tmp_path, frames)
    figures = evaluated(run, tmp_path / "figures.json", folder, "--set", "camera_z=1.55")
    assert (figures["false_warnings"], figures.get("missed_warnings")) == (false, missed)
    assert figures["across_error"] == pytest.approx(labelled_left, abs=0.1)
    assert figures["distance_error"] < 0.05
    assert figures["parked_speed_error"] < 0.5


def test_evaluate_takes_the_camera_from_a_file(run, tmp_path):
    folder, report = write_kitti(tmp_path), tmp_path / "figures.json"
    assert "distance_error" not in evaluated(run, report, folder)
    given = "--camera", write_yaml(tmp_path / "a.yaml"), "--set", "camera_z=1.55"
    assert evaluated(run, report, folder, *given)["distance_error"] < 0.1


@pytest.mark.parametrize(("closes", "false", "missed"), [(True, 0, 0), (False, 1, None)])
def test_evaluate_scores_warnings_against_a_series_of_distances(run, tmp_path, closes, false, missed):
    frames = list(render_drive("standing", rate=10))
    metres = [frame.objects[0].distance if closes else 30 for frame in frames]
    np.savetxt(tmp_path / "distances.csv", list(enumerate(metres)), "%g", ",")
    box = ",".join(map(str, frames[0].objects[0].box))
    given = "--box", box, "--distances", tmp_path / "distances.csv"
    figures = evaluated(run, tmp_path / "figures.json", write_kitti(tmp_path, frames=frames), *given)
    assert (figures["false_warnings"], figures.get("missed_warnings")) == (false, missed)


def test_evaluate_names_numbered_classes_before_it_chooses_among_them(run, tmp_path):
    folder = write_kitti(tmp_path)
    rows = tmp_path / "det_02/0000.txt"
    rows.write_text(rows.read_text().replace("Car", "2"))
    assert evaluated(run, tmp_path / "figures.json", folder, "--set", "class_names=coco")["hota"] > 70
