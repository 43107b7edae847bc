"""Records by track id."""

import numpy as np

from pst_tracker_ros.appearance.table import ROOM, Table


def test_records_keep_their_values_while_others_come_and_go(rng):
    table, live = Table([("pair", float, 2), ("name", object)]), set()
    for first in range(1, 4 * ROOM, 20):
        ids = np.arange(first, first + 20)
        slots = table.add(ids)
        assert not table["pair"][slots].any()
        table["pair"][slots], table["name"][slots] = ids[:, None], ids.astype(str)
        live = {key for key in live | set(ids.tolist()) if rng.random() < 0.9}
        table.keep(live)
    ids = np.array(sorted(live))
    assert len(table) == len(live) > ROOM
    assert table["pair"][table.slots(ids), 1].tolist() == ids.tolist()
    assert table["name"][table.slots(ids)].tolist() == list(map(str, ids))
