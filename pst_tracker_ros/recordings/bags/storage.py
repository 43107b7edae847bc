"""A bag's files as one stream of serialised messages: whole, split, compressed or cut short."""

import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import yaml
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat

from ...errors import InputError
from ..events import Problems
from ..layouts import bag_files
from .definitions import Topic
from .salvage import Message, scan_mcap, scan_ros1, scan_sqlite, write_ahead_log

MAX_MESSAGE_BYTES = 2**29  # above the largest image that the decoder takes
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SCANS = {".mcap": scan_mcap, ".db3": scan_sqlite, ".bag": scan_ros1, ".active": scan_ros1}


class Storage:
    def __init__(self, path: Path, problems: Problems) -> None:
        self._problems = problems
        self.files = bag_files(path) if path.is_dir() else [path]
        self.counts: Counter[tuple[str, str]] = Counter()
        """Messages by topic and type."""
        if not self._read_metadata(path / "metadata.yaml"):
            for file in self.files:
                self._count(file)
        if not self.files:
            raise InputError(f"{path} has no .mcap or .db3 file")

    def messages(self, names: Collection[str]) -> Iterator[Message]:
        """In the order in which they reached the recorder."""
        for file in self.files:
            with _unpacked(file) as plain, _indexed(plain) as reader:
                stream = _read(reader, names) if reader else _SCANS[plain.suffix.lower()](plain)
                for topic, logged, data in self._until_damage(file, stream):
                    if topic.name in names:
                        yield topic, logged, data

    def _read_metadata(self, path: Path) -> bool:
        """Spares opening, and perhaps unpacking, every file just to list the topics."""
        try:
            facts = yaml.safe_load(path.read_bytes())["rosbag2_bagfile_information"]
            listed = [path.parent / PurePosixPath(name).name for name in facts["relative_file_paths"]]
            counts = {
                (entry["topic_metadata"]["name"], entry["topic_metadata"]["type"]): int(
                    entry["message_count"]
                )
                for entry in facts["topics_with_message_count"]
            }
        except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
            return False
        present = [file for file in listed if file in self.files]
        if not present:  # renamed, or unpacked by hand
            return False
        for file in listed:
            if file not in present:
                self._problems.once("cut_short", f"{file} is missing, and its frames with it")
        self.files = present
        self.counts.update(counts)
        return True

    def _count(self, file: Path) -> None:
        with _unpacked(file) as plain, _indexed(plain) as reader:
            if reader:
                for connection in reader.connections:
                    self.counts[connection.topic, connection.msgtype] += connection.msgcount
            else:
                stream = self._until_damage(file, _SCANS[plain.suffix.lower()](plain))
                self.counts.update((topic.name, topic.type) for topic, _, _ in stream)

    def _until_damage(self, file: Path, stream: Iterator[Message]) -> Iterator[Message]:
        try:
            yield from stream
        except OSError as error:
            if error.errno:  # the disk's fault, not the bag's
                raise
            self._report_damage(file)
        except Exception:  # each parser and decompressor has its own errors for damaged bytes
            self._report_damage(file)

    def _report_damage(self, file: Path) -> None:
        self._problems.once(
            "cut_short", f"{file} is cut short or damaged; only what comes before that is read"
        )


def inflated(topic: Topic, data: bytes) -> bytes:
    """Undoes rosbag2's compression of single messages. No CDR message begins as a zstd frame does."""
    if topic.ros1 or data[:4] != _ZSTD_MAGIC:
        return data
    try:
        if zstandard.frame_content_size(data) > MAX_MESSAGE_BYTES:
            raise InputError(f"a message on {topic.name} unpacks to over {MAX_MESSAGE_BYTES >> 20} MiB")
        return zstandard.decompress(data, MAX_MESSAGE_BYTES)
    except zstandard.ZstdError as error:
        raise InputError(f"a compressed message on {topic.name} is damaged: {error}") from None


@contextmanager
def _unpacked(file: Path) -> Iterator[Path]:
    """One file at a time, so that a split bag needs room for only one part."""
    if file.suffix.lower() != ".zstd":
        yield file
        return
    with TemporaryDirectory() as scratch:
        plain = Path(scratch, file.stem)
        # What came out before an error is a file cut short, and is reported as one.
        with file.open("rb") as source, plain.open("wb") as target, suppress(zstandard.ZstdError):
            unpacker = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=True)
            shutil.copyfileobj(unpacker, target)
        yield plain


@contextmanager
def _indexed(file: Path) -> Iterator[Any]:
    """The open rosbags reader, or None for a file that needs a scan."""
    is_ros1 = _SCANS[file.suffix.lower()] is scan_ros1
    # rosbags ignores the log, and puts the path into a URI without escaping it.
    misread = file.suffix == ".db3" and (write_ahead_log(file).exists() or set(str(file)) & set("?#%"))
    with ExitStack() as stack:
        reader = None
        if not misread:
            with suppress(Exception):
                reader = stack.enter_context(rosbag1.Reader(file) if is_ros1 else rosbag2.Reader(file))
        yield reader


def _read(reader: Any, names: Collection[str]) -> Iterator[Message]:
    chosen = [connection for connection in reader.connections if connection.topic in names]
    topics = {connection.id: _topic(connection, isinstance(reader, rosbag1.Reader)) for connection in chosen}
    for connection, logged, data in reader.messages(chosen) if chosen else ():
        yield topics[connection.id], logged, data


def _topic(connection: Connection, ros1: bool) -> Topic:
    is_msg = connection.msgdef.format == MessageDefinitionFormat.MSG
    return Topic(connection.topic, connection.msgtype, connection.msgdef.data if is_msg else "", ros1)
