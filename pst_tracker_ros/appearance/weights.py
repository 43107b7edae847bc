"""Where a backbone's files are kept. `fetch_weights` is the only code that touches the network."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..config import Config
from ..errors import WeightsError, needing
from .trunks import Weights

HUB = "https://huggingface.co"
TIMEOUT = 120  # seconds of silence


class Published(NamedTuple):
    repository: str
    revision: str
    sha256: str


PUBLISHED = {
    "mobilenetv3": Published(
        "timm/mobilenetv3_large_100.ra_in1k",
        "96f46a1c52932f27492dff66c72378eb99b443a7",
        "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85",
    ),
    "resnet18": Published(
        "timm/resnet18.tv_in1k",
        "bbd144b3e5565108aad885f145491d11bc6ce807",
        "694f673df6520a3158624e8a89af086f59923ee4cd7436fe5bc3bc71d295ad81",
    ),
}


def weights_folder(config: Config) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "pst_tracker_ros"
    return Path(config.weights or os.environ.get("PST_TRACKER_WEIGHTS") or cache).expanduser()


def fetch_weights(config: Config) -> Path:
    """Download the backbone and export it, unless that has been done. Returns the export."""
    if config.backbone in PUBLISHED:
        export_needs_them = not _export_path(config).exists()
        if (export_needs_them or config.device == "cuda") and not _weights_path(config).exists():
            _download(config)
    return exported_trunk(config)


def exported_trunk(config: Config) -> Path:
    """The ONNX file to run, exported now if only the weights are there."""
    if config.backbone not in PUBLISHED:
        path = Path(config.backbone).expanduser()
        if not path.is_file():
            raise WeightsError(f"setting 'backbone' names the ONNX trunk {path}, which does not exist")
        return path
    path = _export_path(config)
    if not path.exists():
        with stored_weights(config) as weights:
            from .onnx_trunk import onnx_model

            model = onnx_model(config.backbone, weights)
        with _replacing(path) as partial:
            partial.write_bytes(model.SerializeToString())
    return path


@contextmanager
def stored_weights(config: Config) -> Iterator[Weights]:
    """For making a trunk of. One that it turns out to lack is the file's fault."""
    path = _weights_path(config)
    if not path.exists():
        options = "" if config.backbone == Config().backbone else f" --backbone {config.backbone}"
        options += f" --weights '{config.weights}'" if config.weights else ""
        raise WeightsError(
            f"the weights of {config.backbone} are not in {path.parent}. With a network at hand, run "
            f"`pst-tracker fetch-weights{options}` (in a colcon workspace: "
            f"`ros2 run pst_tracker_ros pst-tracker fetch-weights{options}`)"
        )
    with needing("reading the weights", WeightsError):
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        try:
            yield load_file(path)
        except (SafetensorError, KeyError) as error:
            raise WeightsError(
                f"{path} does not hold the weights of {config.backbone}; delete it and run "
                f"`pst-tracker fetch-weights`. The cause: {repr(error)[:200]}"
            ) from error


def _export_path(config: Config) -> Path:
    return weights_folder(config) / f"{config.backbone}.onnx"


def _weights_path(config: Config) -> Path:
    return weights_folder(config) / f"{config.backbone}.safetensors"


def _download(config: Config) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    source, path = PUBLISHED[config.backbone], _weights_path(config)
    hub = (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")
    address = f"{hub}/{source.repository}/resolve/{source.revision}/model.safetensors"
    try:
        with urlopen(address, timeout=TIMEOUT) as response:
            content = response.read()
    except (OSError, HTTPException, ValueError) as error:
        raise WeightsError(
            f"could not download {address}: {error}. Without a network, copy that file to {path} and run "
            "this again"
        ) from error
    if (checksum := hashlib.sha256(content).hexdigest()) != source.sha256:
        raise WeightsError(
            f"{address} is not the published file, and was not kept: its SHA-256 is {checksum}, "
            f"not {source.sha256}. A proxy may have answered in its place"
        )
    with _replacing(path) as partial:
        partial.write_bytes(content)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A name to write to, so that neither a power cut nor a second node sees half a file at `path`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch) / path.name
            yield partial
            partial.replace(path)
    except OSError as error:
        raise WeightsError(f"cannot write {path}: {error.strerror}") from error


def weight_files(config: Config) -> list[Path]:
    """Those that a tracker with these settings may read."""
    return [Path(config.backbone), *sorted(weights_folder(config).glob("*.onnx"))]
