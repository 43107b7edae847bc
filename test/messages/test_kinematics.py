import math
from dataclasses import replace

import pytest
from recording_samples import CAR, HIDDEN, over_the_wire

from pst_tracker_ros import InputError
from pst_tracker_ros.messages.kinematics import kinematics_message, read_kinematics
from pst_tracker_ros.recordings import kinematics as released


def test_kinematics_go_row_for_row():
    records = read_kinematics(over_the_wire(kinematics_message, [CAR, HIDDEN]))
    released_fields = "id state age u v width height du dv inverse_ttc inverse_ttc_std"
    assert " ".join(records.dtype.names).startswith(f"{released_fields} time_to_impact ")
    assert records[0].tolist()[:13] == (7, 0, 3, 25, 40, 30, 40, 1, -2, 0.25, 0.125, math.inf, 0)
    assert all(map(math.isnan, records[0].tolist()[13:]))
    assert (records.id[1], records.state[1], records.inverse_ttc[1]) == (9, 1, -0.5)
    assert len(read_kinematics(over_the_wire(kinematics_message, []))) == 0


def test_another_point_cloud_is_not_taken_for_kinematics():
    cloud = over_the_wire(kinematics_message, [CAR])
    with pytest.raises(InputError, match="no field 'id'"):
        read_kinematics(replace(cloud, fields=cloud.fields[1:]))
    with pytest.raises(InputError, match="does not match"):
        read_kinematics(replace(cloud, width=2))


def test_a_message_of_the_first_release_is_still_read():
    cloud = over_the_wire(kinematics_message, [CAR])
    old = replace(cloud, fields=cloud.fields[:11], point_step=44, row_step=44, data=cloud.data[:44])
    assert read_kinematics(old)[0].tolist() == (7, 0, 3, 25, 40, 30, 40, 1, -2, 0.25, 0.125)


def test_the_released_name_still_works():
    assert released.read_kinematics is read_kinematics
