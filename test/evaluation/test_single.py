"""The figures, for trackers so simple that the right answer can be worked out on paper."""

import math

import pytest

from pst_tracker_ros import InputError, Track
from pst_tracker_ros.evaluation import OpenCvPeer, Plan, evaluate
from pst_tracker_ros.evaluation.truth import read_distances

BOX = (100, 50, 40, 40)


class Still:
    """Reports its first box, for as long as it is told to."""

    def __init__(self, seconds=math.inf, inverse_ttc=lambda stamp: 0.0):
        self.seconds, self.inverse_ttc = seconds, inverse_ttc

    def update(self, image, stamp, detections):
        if detections:
            self.box = detections[0].box
        track = Track(1, self.box, "", 1.0, "tracking", (0, 0), self.inverse_ttc(stamp), 0.0, stamp)
        return [track] if stamp <= self.seconds else []


def figures(path, tracker=Still, **plan):
    return evaluate(path, {"it": tracker}, Plan(**plan)).figures("it")


def sliding(step, frames):
    return [(100 + step * i, 50, 40, 40) for i in range(frames)]


def test_overlap_and_centre_error_count_the_first_frame_as_otb_does(write):
    found = figures(write.otb(sliding(10, 5)))
    assert found["overlap"] == pytest.approx((1 + 3 / 5 + 2 / 6 + 1 / 7 + 0) / 5)
    assert found["centre_error"] == pytest.approx(20)
    assert (found["success"], found["precision"], found["reported"]) == pytest.approx((2 / 5, 3 / 5, 1))
    assert found["ms"] > 0


def test_every_target_weighs_the_same_however_long_its_clip(write):
    write.otb(sliding(0, 8), name="long")
    write.otb(sliding(40, 2), name="short")
    assert figures(write.root)["overlap"] == pytest.approx((1 + 0.5) / 2)


def test_the_last_box_stands_while_none_is_reported(write):
    found = figures(write.otb(sliding(0, 5)), lambda: Still(seconds=0.04))
    assert (found["overlap"], found["reported"]) == pytest.approx((1, 1 / 4))


def test_frames_on_which_otb_has_no_target_are_not_scored(write):
    clip = write.otb([BOX, (-1, -1, 0, 0), (math.nan,) * 4, BOX])
    assert figures(clip)["overlap"] == pytest.approx(1)


def test_an_unreadable_frame_costs_only_itself(write):
    clip = write.otb(sliding(0, 5))
    (clip / "img/000002.jpg").write_bytes(b"not a picture")
    result = evaluate(clip, {"it": Still})
    assert result.figures("it")["reported"] == 3 / 4
    assert "frame 2" in result.as_json()["recordings"][0]["notes"][0]


def test_kitti_targets_start_when_clear_and_may_become_ghosts(write):
    leaving = [(i, 0, BOX, "Car", 0 if i < 11 else 2, 20) for i in range(13)]
    late = [(i, 1, (200, 50, 40, 20 if i < 4 else 40), "Cyclist", 0, 20) for i in range(20)]
    brief = [(i, 2, BOX, "Car", 0, 20) for i in range(9)]
    tram = [(i, 3, BOX, "Tram", 0, 20) for i in range(20)]
    drive = write.kitti(leaving + late + brief + tram, [], 20)
    found = figures(drive)
    assert (found["targets"], found["overlap"], found["ghosts"], found["left"]) == pytest.approx((2, 1, 1, 1))
    assert figures(drive, lambda: Still(seconds=1.65))["ghosts"] == 0
    assert figures(drive, only_class="tram")["targets"] == 1


def test_time_to_collision_is_to_the_tail_of_a_kitti_label(write):
    drive = write.kitti([(i, 0, BOX, "Car", 0, 10 * math.exp(-0.05 * i)) for i in range(15)], [], 15)
    assert figures(drive, lambda: Still(inverse_ttc=lambda _: 0.4))["ttc_error"] == pytest.approx(0.25)


def test_time_to_collision_against_a_series_of_distances(write, tmp_path):
    pictures = write.otb([BOX] * 40) / "img"
    metres = [10 * math.exp(-0.02 * min(i, 20)) for i in range(40)]
    series = tmp_path / "distance.csv"
    series.write_text("frame,metres\n" + "".join(f"{i},{value}\n" for i, value in enumerate(metres)))
    plan = {"boxes": [BOX], "distances": series, "rate": 10}
    found = figures(pictures, lambda: Still(inverse_ttc=lambda stamp: 0.25 if stamp < 2.5 else -0.03), **plan)
    assert (found["ttc_error"], found["ttc_at_rest"]) == pytest.approx((0.2, 0.03))
    assert "overlap" not in found
    assert figures(pictures, lambda: Still(seconds=0.3), **plan)["ttc_error"] > 1000  # lost is not excused


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,5\n1,4,3\n", "line 2: a row must be two numbers"),
        ("1,5\n2,4\n3,3\n", "line 3: frames must be whole numbers from 0 to 2"),
        ("0,5\n0,4\n", "line 2: frames must be"),
        ("0,5\n1,0\n", "line 2: a distance must be above 0"),
        ("frame,metres\n", "holds no distances"),
    ],
)
def test_a_wrong_distance_file_is_named_with_its_line(write, tmp_path, text, cause):
    (tmp_path / "d.csv").write_text(text)
    [failure] = evaluate(write.otb([BOX] * 3), {"it": Still}, Plan(distances=tmp_path / "d.csv")).failures
    assert "d.csv" in failure.reason
    assert cause in failure.reason


def test_a_header_may_put_the_distances_in_any_column(tmp_path):
    (tmp_path / "d.csv").write_text("Distance (m);sensor;Frame\n7,5;lidar;0\nNaN;lidar;1\n7;lidar;2\n")
    assert read_distances(tmp_path / "d.csv", 3) == {0: 7.5, 2: 7.0}


def test_a_stored_result_is_used_only_while_nothing_has_changed(write, tmp_path):
    clip, starts = write.otb(sliding(0, 4)), []

    def tracker():
        starts.append(1)
        return Still()

    def run():
        starts.clear()
        overlap = evaluate(clip, {"it": tracker}, checkpoints=tmp_path / "kept").figures("it")["overlap"]
        return overlap, len(starts)

    (first, fresh), (second, resumed) = run(), run()
    assert (first, resumed) == (second, fresh - 1)
    (clip / "groundtruth_rect.txt").write_text("1,1,9,9\n" * 2 + "50,50,9,9\n" * 2)
    assert run() == (0.5, fresh)


def test_recordings_of_one_name_are_kept_apart(write):
    paths = [write.otb(sliding(0, 2), name="a/clip"), write.otb(sliding(40, 2), name="b/clip")]
    result = evaluate([*paths, paths[0]], {"it": Still})
    assert [result.figures("it", recording=str(path))["overlap"] for path in paths] == [1, 0.5]
    assert len(result.runs) == 2


def test_an_opencv_tracker_has_overlap_and_no_time_to_collision(drive):
    found = figures(drive, OpenCvPeer("mil"))
    assert 0.2 < found["overlap"] < 1
    assert "ttc_error" not in found


def test_what_would_fail_everywhere_fails_at_once(clips, tmp_path):
    with pytest.raises(InputError, match="nano"):
        figures(clips, OpenCvPeer("nano", tmp_path))
    with pytest.raises(InputError, match="cannot use detections"):
        figures(clips, OpenCvPeer("mil"), protocol="many")
    with pytest.raises(InputError, match="for one recording, but there are 6"):
        figures(clips, labels=clips / "clip0/groundtruth_rect.txt")
    with pytest.raises(InputError, match="--box starts the one target of --distances"):
        figures(clips, boxes=[BOX])


def test_the_real_kitti_drives_hold_68_targets_of_which_52_leave(data):
    found = figures(data / "kitti", protocol="single")
    assert (found["targets"], found["left"], found["ghosts"]) == (68, 52, 52)
