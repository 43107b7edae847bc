"""Reads a bag file from its first byte on, for those that rosbags refuses.

A recorder writes its index last, so a power loss leaves none. Each scan yields every whole message in
the order of writing, and raises where the damage begins.
"""

import bz2
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import lz4.frame
from mcap import records
from mcap.stream_reader import StreamReader

from .definitions import Topic

Message = tuple[Topic, int, bytes]
"""The topic, the recorder's time in nanoseconds, and the serialised message."""

_ROS1_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"
_DECOMPRESSORS = {b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}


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
    kind = _ros2_name(schema.name) if is_ros else schema.name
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


def _ros1_records(stream: BinaryIO, size: int, topics: dict[bytes, Topic]) -> Iterator[Message]:
    """A record is a block of fields, and then a block of data."""
    while stream.tell() < size:
        header = _fields(_block(stream, size))
        if header["op"] == _CHUNK and header["compression"] == b"none":
            stream.read(4)  # its records follow in place, even if the chunk was never finished
            continue
        data = _block(stream, size)
        if header["op"] == _CONNECTION:
            fields = _fields(data)
            kind, definition = _ros2_name(fields["type"].decode()), fields["message_definition"].decode()
            topics[header["conn"]] = Topic(header["topic"].decode(), kind, definition, ros1=True)
        elif header["op"] == _CHUNK:
            data = _DECOMPRESSORS[header["compression"]](data)
            yield from _ros1_records(BytesIO(data), len(data), topics)
        elif header["op"] == _MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header["time"])
            yield topics[header["conn"]], seconds * 10**9 + nanoseconds, data


def _block(stream: BinaryIO, size: int) -> bytes:
    (length,) = struct.unpack("<I", stream.read(4))
    if stream.tell() + length > size:
        raise EOFError("a record runs past the end")
    return stream.read(length)


def _fields(block: bytes) -> dict[str, bytes]:
    stream, fields = BytesIO(block), {}
    while stream.tell() < len(block):
        name, value = _block(stream, len(block)).split(b"=", 1)
        fields[name.decode()] = value
    return fields


def _ros2_name(kind: str) -> str:
    return kind if "/msg/" in kind else kind.replace("/", "/msg/")
