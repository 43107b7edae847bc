"""Runs the trunk on square windows: through ONNX Runtime on a CPU, and through PyTorch on CUDA."""

import os
import sys
from collections.abc import Callable
from functools import cache

import numpy as np

from ..config import Config
from ..errors import ConfigError, WeightsError, needing
from ..geometry.boxes import Array
from ..threads import ALONE, Workers
from .weights import PUBLISHED, exported_trunk, stored_weights

STRIDE = 8
PROBED_SIDES = (105, 313)  # far enough apart to tell a trunk's stride
MOST_CHANNELS = 128  # that OpenCV 5 can pool in one call
CPU_BATCH = 2  # windows: it spreads the cost of a call, and lets threads share as few as three targets
LARGEST_FEATURE = 1e15  # whose square, summed over a window, a float32 still holds

Network = Callable[[Array], Array]
"""Batch × RGB × height × width, from 0 to 1, to batch × channels × rows × columns."""


class BackboneError(Exception):
    """The network failed on a window, which is no fault of the track that the window was cut for."""


def window_side(cells: int) -> int:
    """The window whose first and last pixels lie under the centres of the first and last cells."""
    return STRIDE * (cells - 1) + 1


class Backbone:
    def __init__(self, network: Network, batch: int = sys.maxsize) -> None:
        """`batch` is the most windows that the network takes at once."""
        self._network, self._batch, side = network, batch, PROBED_SIDES[0]
        self.channels = min(network(np.zeros((1, 3, side, side), np.float32)).shape[1], MOST_CHANNELS)

    def begin(self, windows: Array, workers: Workers = ALONE) -> Callable[[], Array]:
        """Starts on BGR windows. The result gives their `features`."""
        batches = [windows[first : first + self._batch] for first in range(0, len(windows), self._batch)]
        results = workers.begin(self._maps, batches)

        def features() -> Array:
            try:
                maps = np.concatenate(results())
            except Exception as error:  # the runtimes' errors share no base class
                raise BackboneError(repr(error)) from error
            if not -LARGEST_FEATURE < maps.min() <= maps.max() < LARGEST_FEATURE:
                raise BackboneError(f"its features are not finite, or are over {LARGEST_FEATURE:g}")
            return np.ascontiguousarray(narrowed(maps.transpose(0, 2, 3, 1), MOST_CHANNELS))

        return features

    def features(self, windows: Array) -> Array:
        """Windows × cells × cells × channels. Raises BackboneError."""
        return self.begin(windows)()

    def _maps(self, windows: Array) -> Array:
        pictures = windows[..., ::-1].transpose(0, 3, 1, 2).astype(np.float32, order="C")
        return self._network(np.multiply(pictures, np.float32(1 / 255), out=pictures))


def narrowed(features: Array, most: int) -> Array:
    """With at most this many channels, on the last axis."""
    return features @ _narrower(features.shape[-1], most) if features.shape[-1] > most else features


def load_backbone(config: Config) -> Backbone:
    if config.device == "cuda":
        return Backbone(torch_network(config, "cuda"))
    # A user's own trunk need take only one picture.
    return Backbone(_onnx_network(config), CPU_BATCH if config.backbone in PUBLISHED else 1)


def torch_network(config: Config, device: str) -> Network:
    try:
        import torch
    except ImportError as error:
        raise ConfigError(
            f"setting 'device' is 'cuda', which needs PyTorch ({error}); install your platform's build, "
            "or use 'cpu'"
        ) from error
    from .torch_trunk import torch_trunk

    if device == "cuda" and not torch.cuda.is_available():
        raise ConfigError("setting 'device' is 'cuda', but PyTorch finds no CUDA device; use 'cpu'")
    with stored_weights(config) as weights:
        return torch_trunk(config.backbone, weights, device)


def _onnx_network(config: Config) -> Network:
    path = exported_trunk(config)
    # Without this, importing ONNX Runtime writes a device id and tries the network.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with needing("the backbone", WeightsError):
        import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # windows share out the cores
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        name = session.get_inputs()[0].name
        shapes = [
            session.run(None, {name: np.zeros((1, 3, side, side), np.float32)})[0].shape
            for side in PROBED_SIDES
        ]
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise WeightsError(
            f"{path} is not an ONNX trunk that takes float32 pictures of 1 × 3 × any height × any width. "
            f"If `pst-tracker fetch-weights` made it, delete it and run that again. The cause: {error}"
        ) from error
    if any(len(shape) != 4 or shape[2] != shape[3] or shape[2] < 2 for shape in shapes):
        raise WeightsError(f"{path} must give a map of 1 × channels × rows × columns, not {shapes[-1]}")
    if shapes[1][2] <= shapes[0][2]:
        raise WeightsError(f"{path} must give a map that grows with the picture, not always {shapes[1]}")
    stride = max(round((PROBED_SIDES[1] - PROBED_SIDES[0]) / (shapes[1][2] - shapes[0][2])), 1)

    def network(pictures: Array) -> Array:
        maps, side = session.run(None, {name: pictures})[0], pictures.shape[-1]
        if stride == STRIDE and window_side(maps.shape[-1]) == side:
            return maps
        resample = _resampler(maps.shape[-1], stride, side)
        return resample @ maps @ resample.T

    return network


@cache
def _resampler(cells: int, stride: int, side: int) -> Array:
    """Takes a row of a user's trunk to our stride. A trunk without padding loses as much at either end."""
    missing = (side - 1) // stride + 1 - cells
    given = (np.arange(cells) + missing / 2) * stride
    wanted = np.arange(0, side, STRIDE).clip(given[0], given[-1])
    weights = np.maximum(1 - np.abs(wanted[:, None] - given) / max(stride, STRIDE), 0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


@cache
def _narrower(channels: int, kept: int) -> Array:
    """A random orthogonal projection, which keeps distances nearly as they were."""
    return np.linalg.qr(np.random.default_rng(0).normal(size=(channels, kept)))[0].astype(np.float32)
