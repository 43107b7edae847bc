"""What a path holds, by its name and what lies beside it."""

import configparser
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..errors import InputError
from .folders import PICTURE_SUFFIXES, listing, numbered_series

Kind = Literal["bag", "video", "images", "otb", "kitti", "mot"]

BAG_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag", ".bag.active")
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".wmv"),
    *(".flv", ".ogv", ".3gp", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpg", ".mjpeg", ".y4m"),
)
_KITTI_RATE = 10.0
_SEARCH_DEPTH = 6
# NAME_3.mcap from rosbag2, and NAME_2024-01-31-12-00-00_3.bag from ROS 1
_SPLIT_NAME = re.compile(r"(.*?)(?:_?\d{4}(?:-\d\d){5})?_(\d+)\.(?:mcap|db3|bag)(?:\.\w+)?", re.IGNORECASE)
_WHAT_IS_READ = "a bag (.mcap, .db3, .bag), a video, a folder of pictures, or an OTB, KITTI or MOT sequence"


@dataclass(frozen=True)
class Layout:
    kind: Kind
    footage: Path
    """The bag, the video file or the folder of pictures."""
    rate: float | None = None
    label_files: tuple[Path, ...] = ()
    detection_files: tuple[Path, ...] = ()
    calibration: Path | None = None
    odometry: Path | None = None
    benchmark: str = ""
    """Such as MOT20, for a sequence that is named after one."""

    @property
    def texts(self) -> list[Path]:
        return [*self.label_files, *self.detection_files, *filter(None, (self.calibration, self.odometry))]


def find_recordings(path: Path) -> list[Path]:
    """The recording at this path, or all those under it, such as the sequences of a data set."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if found := _search(path, _SEARCH_DEPTH):
        return found
    raise InputError(f"{path} is not a recording, which is {_WHAT_IS_READ}")


def recording_name(path: Path) -> str:
    path = path.resolve() if path.name in ("", "..") else path
    if path.is_dir():
        return path.absolute().parent.name if path.name in ("img", "img1") else path.name
    return Path(re.sub(r"\.(zstd|active)$", "", path.name)).stem


def identify(path: Path) -> Layout:
    """For a path that `find_recordings` gave."""
    return _recognise(path) or Layout("images", path)


def own_files(path: Path) -> list[Path]:
    """The files and folders of a recording, found without opening it."""
    with suppress(InputError, OSError):  # opening the recording will say what is wrong with it
        layout = identify(path)
        return [layout.footage, path / "seqinfo.ini", *layout.texts]
    return [path]


def bag_files(folder: Path) -> list[Path]:
    """In order. A file that the recorder was still compressing is there twice, and the plain one is whole."""
    files = [path for path in listing(folder, BAG_SUFFIXES) if path.is_file()]
    return [path for path in files if path.suffix != ".zstd" or not path.with_suffix("").exists()]


def _search(path: Path, depth: int) -> list[Path]:
    if _recognise(path):
        return [path]
    if not path.is_dir() or not depth:
        return []
    # KITTI's labels are for the left colour camera.
    children = [path / "image_02"] if (path / "image_02").is_dir() else listing(path)
    found = [recording for child in children for recording in _search(child, depth - 1)]
    return found or ([path] if depth == _SEARCH_DEPTH and listing(path, PICTURE_SUFFIXES) else [])


def _recognise(path: Path) -> Layout | None:
    if path.is_file():
        name = path.name.lower()
        if name.endswith(BAG_SUFFIXES):
            return Layout("bag", path)
        return Layout("video", path) if name.endswith(VIDEO_SUFFIXES) else None
    if not path.is_dir():
        return None
    if path.name in ("img", "img1") and (sequence := _mot(path.parent) or _otb(path.parent)):
        return sequence
    return _bag_folder(path) or _mot(path) or _otb(path) or _kitti(path) or _pictures(path)


def _bag_folder(folder: Path) -> Layout | None:
    """Without metadata.yaml, files are parts of one bag if they share a name and are numbered from 0."""
    files = bag_files(folder)
    parts = [match.groups() for file in files if (match := _SPLIT_NAME.fullmatch(file.name))]
    is_split = len(parts) == len(files) and len({name for name, _ in parts}) == 1
    is_split = is_split and [int(number) for _, number in parts] == list(range(len(parts)))
    return Layout("bag", folder) if files and (is_split or (folder / "metadata.yaml").exists()) else None


def _mot(folder: Path) -> Layout | None:
    info = _sequence_info(folder / "seqinfo.ini")
    pictures = folder / info.get("imdir", "img1")
    if not pictures.is_dir():
        return None
    try:
        rate = float(info["framerate"]) if "framerate" in info else None
    except ValueError:
        raise InputError(
            f"{folder / 'seqinfo.ini'}: frameRate must be a number, not {info['framerate']!r}"
        ) from None
    files = _existing(folder / "gt/gt.txt"), _existing(folder / "det/det.txt")
    named = re.match(r"MOT\d\d", info.get("name", folder.resolve().name).upper())
    return Layout("mot", pictures, rate, *files, benchmark=named[0] if named else "")


def _sequence_info(path: Path) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        parser.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise InputError(f"{path} is not an INI file in UTF-8: {error}") from None
    return {key: value.strip("\"'") for name in parser.sections() for key, value in parser[name].items()}


def _otb(folder: Path) -> Layout | None:
    """A sequence with two targets has groundtruth_rect.1.txt and .2.txt, of which one may be empty."""
    texts = listing(folder, (".txt",))
    pattern = re.compile(r"groundtruth(_rect)?(\.\d+)?\.txt", re.IGNORECASE)
    labels = tuple(path for path in texts if pattern.fullmatch(path.name) and path.stat().st_size)
    if not labels:
        return None
    layout = Layout("otb", folder / "img", None, labels)
    if layout.footage.is_dir():
        return layout
    if _pictures(folder):
        return replace(layout, footage=folder)
    videos = listing(folder, VIDEO_SUFFIXES)
    if len(videos) > 1:
        raise InputError(f"{folder} has labels and several videos: {', '.join(path.name for path in videos)}")
    return replace(layout, footage=videos[0]) if videos else None


def _kitti(folder: Path) -> Layout | None:
    place = folder.resolve() if folder.parent.name != "image_02" else folder
    if not re.fullmatch(r"image_0[0-3]", place.parent.name) or not listing(folder, PICTURE_SUFFIXES):
        return None
    root, name = place.parent.parent, f"{place.name}.txt"
    labels = _existing(root / place.parent.name.replace("image", "label") / name)
    detections = _existing(*(other / name for other in listing(root) if other.name.startswith("det")))
    calibration, odometry = (next(iter(_existing(root / kind / name)), None) for kind in ("calib", "oxts"))
    return Layout("kitti", folder, _KITTI_RATE, labels, detections, calibration, odometry)


def _pictures(folder: Path) -> Layout | None:
    """A numbered series, as opposed to a few thumbnails among videos or bags."""
    series = numbered_series(listing(folder, PICTURE_SUFFIXES))
    others = len(listing(folder, VIDEO_SUFFIXES + BAG_SUFFIXES))
    return Layout("images", folder) if series and len(series[0]) > max(others, 1) else None


def _existing(*paths: Path) -> tuple[Path, ...]:
    return tuple(path for path in paths if path.is_file())
