"""The RViz configuration and the Foxglove layout show topics that the node has."""

import json
import re
from pathlib import Path

import yaml

CONFIG = Path(__file__).parents[2] / "config"


def published(rig):
    topics = rig.node.get_publisher_names_and_types_by_node("pst_tracker", rig.node.get_namespace())
    return {name.rpartition("/")[2]: kind.rpartition("/")[2] for name, (kind,) in topics}


def test_each_rviz_display_has_a_topic_of_its_type(start):
    displays = yaml.safe_load((CONFIG / "tracker.rviz").read_text())["Visualization Manager"]["Displays"]
    shown = {one["Topic"]["Value"]: one["Class"].rpartition("/")[2] for one in displays if "Topic" in one}
    rig = start()
    rig.report()
    assert len(shown) == 2
    assert shown.items() <= published(rig).items()


def test_each_foxglove_panel_is_placed_and_has_a_topic(start):
    layout, rig = json.loads((CONFIG / "foxglove.json").read_text()), start()
    rig.report()
    assert set(re.findall(r"\w+!\w+", json.dumps(layout["layout"]))) == layout["configById"].keys()
    for panel in layout["configById"].values():
        (topic,) = re.findall(r'"/(\w+)', json.dumps(panel))
        assert topic in published(rig)
