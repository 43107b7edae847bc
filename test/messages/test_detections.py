import math

import pytest
from recording_samples import BOX, CAR, EPOCH, boxes_message, over_the_wire

from pst_tracker_ros import Detection, InputError
from pst_tracker_ros.messages.detections import tracks_message
from pst_tracker_ros.messages.detectors import DETECTIONS, read_detections
from pst_tracker_ros.recordings.bags.definitions import standard_types
from pst_tracker_ros.recordings.bags.messages import make_header


def test_the_definitions_keep_the_published_type_hash():
    expected = "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
    assert standard_types().hash_rihs01(DETECTIONS) == expected


def test_tracks_follow_the_specification():
    message = over_the_wire(tracks_message, [CAR])
    (found,) = message.detections
    assert found.header == message.header == make_header(EPOCH, "front")
    assert (found.id, found.bbox.center.position.x, found.bbox.center.position.y) == ("7", 25, 40)
    assert read_detections(message) == [Detection(CAR.box, 0.5, "car")]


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
