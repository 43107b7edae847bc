"""Other projects' detectors in bags that define their messages. test/ros/foreign has them over DDS."""

import pytest
from recording_samples import EPOCH, camera, detector, write_bag
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from pst_tracker_ros import Detection
from pst_tracker_ros.recordings.bags.definitions import standard_types
from pst_tracker_ros.recordings.events import Boxes
from pst_tracker_ros.recordings.recording import Recording

AUTOWARE = "tier4_perception_msgs/msg/DetectedObjectsWithFeature"


def autoware_bag(folder, existence, guesses, region="roi", others=(), **options):
    fields = {
        "Guess": "uint8 label\nfloat32 probability",
        "Object": "float32 existence_probability\nGuess[] classification",
        "Feature": f"sensor_msgs/RegionOfInterest {region}",
        "Found": "Object object\nFeature feature",
        "DetectedObjectsWithFeature": "std_msgs/Header header\nFound[] feature_objects",
    }
    store = get_typestore(Stores.EMPTY)
    store.register(standard_types().fielddefs)
    for name, text in fields.items():
        store.register(get_types_from_msg(text, f"tier4_perception_msgs/msg/{name}"))

    def make(name, *values):
        return store.types[f"tier4_perception_msgs/msg/{name}"](*values)

    feature = make("Feature", store.types["sensor_msgs/msg/RegionOfInterest"](10, 12, 16, 20, False))
    found = make("Found", make("Object", existence, [make("Guess", *one) for one in guesses]), feature)
    frames = camera(1)
    message = store.types[AUTOWARE](frames[0][2].header, [found])
    return Recording(
        write_bag(folder / "bag", [*frames, ("/rois0", EPOCH + 1, message), *others], types=store), **options
    )


@pytest.mark.parametrize(
    ("existence", "guesses", "score", "label"),
    [
        (0.75, [(7, 1.0)], 0.75, "pedestrian"),
        (0.0, [(1, 0.25), (2, 0.5)], 0.5, "truck"),
        (0.5, [], 0.5, ""),
        (0.5, [(200, 1.0)], 0.5, "200"),
    ],
)
def test_autowares_score_and_class(tmp_path, existence, guesses, score, label):
    (event,) = (one for one in autoware_bag(tmp_path, existence, guesses) if isinstance(one, Boxes))
    assert (event.detections, event.stamp_ns) == ([Detection((10, 12, 20, 16), score, label)], EPOCH)


def test_a_version_with_other_fields_is_named_and_gives_no_empty_road(tmp_path):
    recording = autoware_bag(tmp_path, 1.0, [], region="area")
    assert ["other fields" in one.refusal for one in recording if isinstance(one, Boxes)] == [True]
    assert f"this version of {AUTOWARE} has other fields" in recording.warnings[0]


@pytest.mark.parametrize(("wanted", "label"), [(None, "car"), ("rois0", "bus")])
def test_beside_the_standard_type_it_is_read_only_when_named(tmp_path, wanted, label):
    recording = autoware_bag(tmp_path, 1.0, [(3, 1.0)], others=detector(1), detection_topic=wanted)
    assert [one.detections[0].label for one in recording if isinstance(one, Boxes)] == [label]
