"""Reads a bag file from its first byte on, for those that rosbags refuses.

A recorder writes its index last, so a power loss leaves none. Each scan yields every whole message in
the order of writing, and raises where the damage begins.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.stream_reader import StreamReader
from rosbags.rosbag1 import reader as ros1
from rosbags.typesys.msg import normalize_msgtype

from .definitions import Topic

Message = tuple[Topic, int, bytes]
"""The topic, the recorder's time in nanoseconds, and the serialised message."""

_ROS1_MAGIC = b"#ROSBAG V2.0\n"


def scan_mcap(path: Path) -> Iterator[Message]:
    schemas: dict[int, records.Schema] = {}
    topics: dict[int, Topic] = {}
    with path.open("rb") as stream:
        for record in StreamReader(stream, record_size_limit=2**30).records:
            if isinstance(record, records.Schema):
                schemas[record.id] = record
            elif isinstance(record, records.Channel) and record.schema_id in schemas:
                topics[record.id] = _mcap_topic(record, schemas[record.schema_id])
            elif isinstance(record, records.Message) and record.channel_id in topics:
                yield topics[record.channel_id], record.log_time, record.data


def _mcap_topic(channel: records.Channel, schema: records.Schema) -> Topic:
    definition = schema.data.decode() if schema.encoding in ("ros1msg", "ros2msg") else ""
    is_ros = channel.message_encoding in ("ros1", "cdr")
    kind = normalize_msgtype(schema.name) if is_ros else schema.name
    return Topic(channel.topic, kind, definition, ros1=channel.message_encoding == "ros1")


def write_ahead_log(path: Path) -> Path:
    """Where rosbag2's resilient mode keeps the newest messages until it closes the bag."""
    return path.with_name(f"{path.name}-wal")


def scan_sqlite(path: Path) -> Iterator[Message]:
    mode = "mode=ro" if write_ahead_log(path).exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
        database.execute("PRAGMA writable_schema=ON")  # opens a file that is shorter than its header says
        topics = {key: Topic(*rest) for key, *rest in database.execute("SELECT id, name, type FROM topics")}
        # One row a query, because a cursor reads ahead and would lose the last whole row to the damage.
        query = "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
        last = -1
        while row := database.execute(query, (last,)).fetchone():
            last, key, logged, data = row
            yield topics[key], logged, data


def scan_ros1(path: Path) -> Iterator[Message]:
    with path.open("rb") as stream:
        if stream.read(len(_ROS1_MAGIC)) != _ROS1_MAGIC:
            raise ValueError("it does not begin as a ROS 1 bag of version 2.0 does")
        yield from _ros1_records(stream, path.stat().st_size, {})
    raise EOFError("it has no index")


def _ros1_records(stream: BinaryIO, size: int, topics: dict[int, Topic]) -> Iterator[Message]:
    while stream.tell() < size:
        header = ros1.Header.read(stream)
        kind = header.get_uint8("op")
        if kind == ros1.RecordType.CONNECTION:
            fields = ros1.Header.read(stream)
            name, definition = header.get_string("topic"), fields.get_string("message_definition")
            message_type = normalize_msgtype(fields.get_string("type"))
            topics[header.get_uint32("conn")] = Topic(name, message_type, definition, ros1=True)
            continue
        length = ros1.read_uint32(stream)
        if kind == ros1.RecordType.CHUNK and header.get_string("compression") == "none":
            continue  # its records follow in place, even if the chunk was never finished
        data = ros1.read_bytes(stream, length)
        if kind == ros1.RecordType.CHUNK:
            data = ros1.decompressors[header.get_string("compression")](data)
            yield from _ros1_records(BytesIO(data), len(data), topics)
        elif kind == ros1.RecordType.MSGDATA:
            yield topics[header.get_uint32("conn")], header.get_time("time"), data
