"""Where a backbone's files are kept. `fetch_weights` is the only code that touches the network."""

import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..config import Config
from ..errors import WeightsError

if TYPE_CHECKING:
    from torch import nn

HUB_REPOSITORIES = {"mobilenetv3": "timm/mobilenetv3_large_100.ra_in1k", "resnet18": "timm/resnet18.tv_in1k"}
HUB_FILE = "model.safetensors"


def weights_folder(config: Config) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "pst_tracker_ros"
    return Path(config.weights or os.environ.get("PST_TRACKER_WEIGHTS") or cache).expanduser()


def fetch_weights(config: Config) -> Path:
    """Download the backbone and export it, unless that has been done. Returns the export."""
    if config.backbone in HUB_REPOSITORIES:
        export_needs_them = not _export_path(config).exists()
        if (export_needs_them or config.device == "cuda") and not _weights_path(config).exists():
            _download(config)
    return exported_trunk(config)


def exported_trunk(config: Config) -> Path:
    """The ONNX file to run, exported now if only the weights are there."""
    if config.backbone not in HUB_REPOSITORIES:
        path = Path(config.backbone).expanduser()
        if not path.is_file():
            raise WeightsError(f"setting 'backbone' names the ONNX trunk {path}, which does not exist")
        return path
    path = _export_path(config)
    if not path.exists():
        trunk = torch_trunk(config)
        with _needing_pytorch(), _replacing(path) as partial, warnings.catch_warnings():
            from .trunks import export_trunk

            warnings.simplefilter("ignore", DeprecationWarning)
            export_trunk(trunk, partial)
    return path


def torch_trunk(config: Config) -> "nn.Module":
    path = _weights_path(config)
    if not path.exists():
        options = "" if config.backbone == Config().backbone else f" --backbone {config.backbone}"
        options += f" --weights '{config.weights}'" if config.weights else ""
        raise WeightsError(
            f"the weights of {config.backbone} are not in {path.parent}. With a network at hand, run "
            f"`pst-tracker fetch-weights{options}` (in a colcon workspace: "
            f"`ros2 run pst_tracker_ros pst-tracker fetch-weights{options}`)"
        )
    with _needing_pytorch():
        from safetensors import SafetensorError

        from .trunks import load_trunk
    try:
        return load_trunk(config.backbone, path)
    except (SafetensorError, RuntimeError) as error:
        raise WeightsError(
            f"{path} does not hold the weights of {config.backbone}; delete it and run "
            f"`pst-tracker fetch-weights`. The cause: {str(error)[:200]}"
        ) from error


def _export_path(config: Config) -> Path:
    return weights_folder(config) / f"{config.backbone}.onnx"


def _weights_path(config: Config) -> Path:
    return weights_folder(config) / f"{config.backbone}.safetensors"


def _download(config: Config) -> None:
    with _needing_pytorch():
        from huggingface_hub import hf_hub_download
    repository, path = HUB_REPOSITORIES[config.backbone], _weights_path(config)
    try:
        downloaded = hf_hub_download(repository, HUB_FILE)
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        raise WeightsError(
            f"could not download {HUB_FILE} of {repository} from huggingface.co: {error}. "
            f"Without a network, copy that file to {path} and run this again"
        ) from error
    with _replacing(path) as partial:
        shutil.copyfile(downloaded, partial)


@contextmanager
def _needing_pytorch() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise WeightsError(
            f"preparing the backbone needs torch, onnx, safetensors and huggingface_hub ({error}). Install "
            "them, or run `pst-tracker fetch-weights --weights FOLDER` elsewhere and copy that folder here"
        ) from error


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
