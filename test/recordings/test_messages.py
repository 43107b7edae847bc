import math
from dataclasses import replace

import numpy as np
import pytest
from recording_samples import BOX, EPOCH, boxes_message

from pst_tracker_ros import Detection, InputError, Track
from pst_tracker_ros.drawing import caption, draw_tracks
from pst_tracker_ros.recordings.bags.definitions import DETECTIONS, standard_types
from pst_tracker_ros.recordings.bags.writer import make_header, make_message
from pst_tracker_ros.recordings.kinematics import read_kinematics
from pst_tracker_ros.recordings.messages import kinematics_message, read_detections, tracks_message

CAR = Track(7, (10, 20, 30, 40), "car", 0.5, "tracking", (1.0, -2.0), 0.25, 0.125, 3.0)
HIDDEN = replace(CAR, id=9, state="coasting", inverse_ttc=-0.5)


def over_the_wire(convert, tracks):
    message, types = convert(make_message, make_header(EPOCH, "front"), tracks), standard_types()
    return types.deserialize_cdr(types.serialize_cdr(message, message.__msgtype__), message.__msgtype__)


def test_the_definitions_keep_the_published_type_hash():
    expected = "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
    assert standard_types().hash_rihs01(DETECTIONS) == expected


def test_tracks_follow_the_specification():
    message = over_the_wire(tracks_message, [CAR])
    (found,) = message.detections
    assert found.header == message.header == make_header(EPOCH, "front")
    assert (found.id, found.bbox.center.position.x, found.bbox.center.position.y) == ("7", 25, 40)
    assert read_detections(message) == [Detection(CAR.box, 0.5, "car")]


def test_kinematics_go_row_for_row():
    records = read_kinematics(over_the_wire(kinematics_message, [CAR, HIDDEN]))
    assert " ".join(records.dtype.names) == "id state age u v width height du dv inverse_ttc inverse_ttc_std"
    assert records[0].tolist() == (7, 0, 3, 25, 40, 30, 40, 1, -2, 0.25, 0.125)
    assert (records.id[1], records.state[1], records.inverse_ttc[1]) == (9, 1, -0.5)
    assert len(read_kinematics(over_the_wire(kinematics_message, []))) == 0


def test_another_point_cloud_is_not_taken_for_kinematics():
    cloud = over_the_wire(kinematics_message, [CAR])
    with pytest.raises(InputError, match="no field 'id'"):
        read_kinematics(replace(cloud, fields=cloud.fields[1:]))
    with pytest.raises(InputError, match="does not match"):
        read_kinematics(replace(cloud, width=2))


def test_a_turned_box_becomes_the_upright_one_round_it():
    message = boxes_message(EPOCH)
    message.detections[0].bbox.center.theta = math.pi / 2
    assert read_detections(message)[0].box == pytest.approx((12, 10, 16, 20))
    message.detections[0].bbox.center.theta = math.inf
    assert math.isnan(read_detections(message)[0].box[2])


def test_the_best_result_names_the_class():
    guesses = [Detection(BOX, math.nan, "?"), Detection(BOX, 0.2, "bus"), Detection(BOX, 0.7, "van")]
    message = boxes_message(EPOCH, guesses)
    message.detections[0].results = [found.results[0] for found in message.detections]
    message.detections[1].results = []
    assert read_detections(message)[:2] == [Detection(BOX, 0.7, "van"), Detection(BOX)]


def test_too_many_detections_are_refused():
    with pytest.raises(InputError, match="1001 detections; the limit is 1000"):
        read_detections(boxes_message(EPOCH, [Detection(BOX)] * 1001))


@pytest.mark.parametrize("shape", [(80, 120), (80, 120, 3)])
def test_drawing_marks_the_box_on_a_copy(shape):
    image = np.zeros(shape, np.uint8)
    drawn = draw_tracks(image, [CAR])
    assert drawn[40, 10].any()
    assert not drawn[40, 25].any()
    assert not image.any()
    assert [caption(CAR), caption(HIDDEN)] == ["7 car TTC 4.0 s", "9 car coasting"]
