"""Metres, against rendered drives and a real lens."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pst_tracker_ros import Camera, Config, ConfigError, Detection, Tracker
from pst_tracker_ros.class_sizes import UNKNOWN_SIZE, USUAL_SIZES, class_sizes, voted_size
from pst_tracker_ros.geometry.boxes import overlap
from pst_tracker_ros.recordings.calibration import read_calibration_file
from pst_tracker_ros.recordings.events import Boxes
from pst_tracker_ros.recordings.recording import open_recording
from pst_tracker_ros.rendering import render_drive


def errors(answers, since=1.0):
    """Of the one target's distance: as a share, and in its standard deviations."""
    pairs = [(frame.objects[0], tracks[0].body) for frame, tracks in answers if frame.stamp >= since]
    misses = np.array(
        [(body.distance - 1.5 - truth.distance, truth.distance, body.distance_std) for truth, body in pairs]
    )
    return np.abs(misses[:, 0] / misses[:, 1]), np.abs(misses[:, 0] / misses[:, 2])


@pytest.mark.parametrize("options", [{}, {"curvature": -1 / 100}, {"lens": "wide"}, {"nod": 0.03}], ids=str)
def test_a_parked_car_stays_parked_where_it_is(drive, options):
    for frame, (track,) in drive("standing-miss", duration=3.8, **options)[20:]:
        (truth,), body = frame.objects, track.body
        assert body.position[0] == pytest.approx(truth.position[0], rel=0.15)
        assert abs(body.position[0] - truth.position[0]) < 2 * body.covariance[0, 0] ** 0.5
        assert body.position[1] == pytest.approx(truth.position[1], rel=0.15, abs=0.2)
        assert np.hypot(*body.velocity[:2]) < 0.7
        assert body.over_ground
        assert np.linalg.eigvalsh(body.covariance).min() > 0
    assert body.standing > 0.5
    assert body.size == pytest.approx(truth.size, rel=0.15)


@pytest.mark.parametrize("scene", ["slower", "crossing"])
def test_a_moving_target_has_its_velocity_over_the_ground(drive, scene):
    frame, (track,) = drive(scene)[-8]
    assert track.body.velocity[:2] == pytest.approx(frame.objects[0].velocity, rel=0.2, abs=0.6)
    assert track.body.standing < 0.2


@pytest.mark.parametrize("seed", [0, 3])
def test_a_crossing_lorry_goes_across_and_points_that_way(drive, seed):
    """From when all of it is in the picture. Until then flow may follow the tree that it passes behind."""
    for frame, tracks in drive("hiding", duration=2.0, config=Config(threads=1, seed=seed))[12:]:
        (body,) = (track.body for track in tracks if track.label == "truck")
        assert body.velocity[:2] == pytest.approx(frame.objects[-1].velocity, rel=0.25, abs=0.5)
    assert abs(np.sin(body.heading)) > 0.9


def test_a_nodding_camera_hardly_disturbs_the_looming(drive):
    answers = drive("standing", nod=0.035)[15:]
    assert (
        np.median(
            [abs(tracks[0].inverse_ttc / frame.objects[0].inverse_ttc - 1) for frame, tracks in answers]
        )
        < 0.08
    )


def test_the_horizon_takes_up_a_mount_that_is_two_degrees_out(drive):
    shares, deviations = errors(
        drive("braking", camera=lambda true: replace(true, orientation=(0, 0.035, 0)))
    )
    assert np.median(shares) < 0.08
    assert deviations.max() < 2


def test_an_unknown_class_gets_a_wider_doubt_and_no_wrong_place(drive):
    known, unknown = (drive("braking", label=label) for label in ("CAR", "17"))
    assert errors(unknown, since=0)[1].max() < 2
    assert unknown[10][1][0].body.distance_std > 1.5 * known[10][1][0].body.distance_std


def test_a_class_can_be_given_its_size(drive):
    config = Config(class_sizes=["17 4.0 1.76 1.5 0.02"])
    assert errors(drive("braking", label="17", config=config, duration=2.0))[0].max() < 0.03


def first_body(box, label="car", others=()):
    (frame,) = render_drive("braking", duration=0.01)
    tracker = Tracker()
    tracker.set_camera(frame.camera)
    tracks = tracker.update(frame.image, 0, [Detection(box, label=label), *others])
    return max(tracks, key=lambda track: overlap(np.array(track.box), np.array(box))).body


def test_a_box_that_is_cut_or_hidden_has_a_wider_doubt():
    whole, short = first_body((560, 178, 106, 90)), first_body((560, 178, 106, 45))
    hidden = first_body((560, 178, 106, 45), others=[Detection((520, 215, 200, 120), label="car")])
    assert abs(hidden.distance - whole.distance) < 2 * hidden.distance_std
    assert abs(short.distance - whole.distance) > 3 * short.distance_std
    assert hidden.distance_std / hidden.distance > short.distance_std / short.distance
    cut, inside = first_body((1100, 178, 142, 130)), first_body((900, 178, 260, 130))
    assert cut.covariance[0, 0] > inside.covariance[0, 0]


def test_an_unknown_thing_above_the_horizon_is_not_put_on_the_road():
    assert first_body((600, 40, 20, 50), "traffic light").position[2] > 2.5


def test_when_odometry_stops_the_velocity_becomes_relative_and_says_so(drive):
    answers = drive("standing", odometry=lambda stamp: not 1.0 < stamp < 3.0)
    for index, over_ground in ((14, True), (25, False), (36, False), (46, True)):
        frame, (track,) = answers[index]
        assert track.body.over_ground == over_ground
        assert track.body.velocity[0] == pytest.approx(0 if over_ground else -frame.speed, abs=2)


@pytest.mark.parametrize(
    "entry", ["Traffic cone 0.4 0.4 0.7", "traffic cone: .4 x .4 x .7 m", "traffic cone=0.4×0.4×0.7"]
)
def test_sizes_as_people_type_them(entry):
    assert class_sizes((entry,))["traffic cone"][:3] == (0.4, 0.4, 0.7)


@pytest.mark.parametrize(
    "entry", ["car", "car 4.2 1.8", "car 4200 1800 1500", "car 4,2 1,8 1,5", "car 4 2 1 10"]
)
def test_a_wrong_size_is_refused(entry):
    with pytest.raises(ConfigError, match="class_sizes"):
        Config(class_sizes=[entry])


def test_votes_for_two_classes_give_a_size_between_them_and_less_sure():
    van, car = voted_size((("car", 3), ("Truck", 2)), ()), USUAL_SIZES["car"]
    assert car.height < van.height < USUAL_SIZES["truck"].height
    assert van.spread > car.spread
    assert voted_size((), ()) == voted_size((("kite", 2), ("car", 1)), ()) == UNKNOWN_SIZE


def test_an_unrectified_clip_gives_the_distances_of_the_rectified_one(data):
    """The boxes of the rectified drive are taken through the lens by OpenCV."""
    calibration = read_calibration_file(data / "lens/camera.yaml", rectified=False)
    k, r, p = (np.reshape(matrix, (3, -1)) for matrix in (calibration.k, calibration.r, calibration.p))
    maps = cv2.initUndistortRectifyMap(k, np.array(calibration.d), r, p[:, :3], (1225, 371), cv2.CV_32FC1)

    def through_lens(box):
        left, top, right, bottom = np.round([*box[:2], box[0] + box[2], box[1] + box[3]]).clip(0).astype(int)
        x, y = (part[top : bottom + 1, left : right + 1] for part in maps)
        return x.min(), y.min(), np.ptp(x), np.ptp(y)

    drive = open_recording(data / "kitti/image_02/0017", detections=data / "kitti/det_nano", min_score=0.5)
    boxes = [event.detections for event in drive if isinstance(event, Boxes)]
    flat, raw, ratios = Tracker(), Tracker(), []
    raw.set_camera(replace(calibration.camera(rectified=False), position=(1.08, 0, 1.65)))
    for frame, seen, found in zip(
        drive.frames(), open_recording(data / "lens/video.mp4").frames(), boxes, strict=True
    ):
        flat.set_camera(frame.camera)
        found = None if frame.index % 3 else found
        bent = found and [replace(one, box=through_lens(one.box)) for one in found]
        others = raw.update(seen.image, frame.stamp, bent)
        for track in flat.update(frame.image, frame.stamp, found):
            box = np.array(through_lens(track.box))
            twins = [other for other in others if overlap(np.array(other.box), box) > 0.7]
            ratios += [twin.body.distance / track.body.distance for twin in twins]
    assert len(ratios) > 500
    assert np.median(np.abs(np.subtract(ratios, 1))) < 0.05


def test_the_settings_place_a_camera_that_has_no_place():
    tracker, camera = (
        Tracker(Config(camera_x=2, camera_z=1.2, camera_pitch=0.1)),
        Camera((64, 48), np.diag([60, 60, 1])),
    )
    tracker.set_camera(camera)
    assert (*tracker.camera.position, *tracker.camera.orientation) == pytest.approx((2, 0, 1.2, 0, 0.1, 0))
    tracker.set_camera(replace(camera, position=(0, 0, 3)))
    assert tracker.camera.position == (0, 0, 3)
    with pytest.raises(ConfigError, match="camera_z"):
        Config(camera_x=2)
