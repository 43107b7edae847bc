"""The first stages of two ImageNet networks, as layers that `onnx_trunk` and `torch_trunk` each carry out.

Layers are named by the keys of the published weight files, so that those load unchanged.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..geometry.boxes import Array

Maps = Any
"""Batch × channels × rows × columns, in whatever form the `Layers` keep them."""
Weights = Mapping[str, Array]

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(1, 3, 1, 1)
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32).reshape(1, 3, 1, 1)
NORM_EPSILON = 1e-5
NORM_PARTS = "running_mean", "running_var", "weight", "bias"


class Convolution(NamedTuple):
    """Padded so that the stride alone shrinks the map."""

    name: str
    norm: str | None = None
    """The batch normalisation that follows. Without one it has a bias."""
    stride: int = 1
    depthwise: bool = False


class Layers(Protocol):
    def standardise(self, pictures: Maps) -> Maps: ...
    def convolve(self, maps: Maps, layer: Convolution) -> Maps: ...
    def relu(self, maps: Maps) -> Maps: ...
    def hard_sigmoid(self, maps: Maps) -> Maps: ...
    def add(self, first: Maps, second: Maps) -> Maps: ...
    def multiply(self, first: Maps, second: Maps) -> Maps: ...
    def global_mean(self, maps: Maps) -> Maps: ...
    def max_pool(self, maps: Maps, kernel: int, stride: int) -> Maps: ...


def mobilenetv3(net: Layers, pictures: Maps) -> Maps:
    """MobileNetV3-Large down to stride 8: 40 channels."""
    stem = net.convolve(net.standardise(pictures), Convolution("conv_stem", "bn1", 2))
    maps = _separable(net, net.multiply(stem, net.hard_sigmoid(stem)), "blocks.0.0")
    for stage, blocks, excited in ((1, 2, False), (2, 3, True)):
        for block in range(blocks):
            maps = _inverted_residual(net, maps, f"blocks.{stage}.{block}", 1 if block else 2, excited)
    return maps


def resnet18(net: Layers, pictures: Maps) -> Maps:
    """ResNet-18 down to stride 8: 128 channels."""
    stem = net.relu(net.convolve(net.standardise(pictures), Convolution("conv1", "bn1", 2)))
    maps = net.max_pool(stem, 3, 2)
    for block, stride in (("layer1.0", 1), ("layer1.1", 1), ("layer2.0", 2), ("layer2.1", 1)):
        maps = _residual(net, maps, block, stride)
    return maps


TRUNKS: Mapping[str, Callable[[Layers, Maps], Maps]] = {"mobilenetv3": mobilenetv3, "resnet18": resnet18}


def _separable(net: Layers, maps: Maps, block: str) -> Maps:
    filtered = net.relu(net.convolve(maps, Convolution(f"{block}.conv_dw", f"{block}.bn1", depthwise=True)))
    return net.add(maps, net.convolve(filtered, Convolution(f"{block}.conv_pw", f"{block}.bn2")))


def _inverted_residual(net: Layers, maps: Maps, block: str, stride: int, excited: bool) -> Maps:
    wide = net.relu(net.convolve(maps, Convolution(f"{block}.conv_pw", f"{block}.bn1")))
    wide = net.relu(net.convolve(wide, Convolution(f"{block}.conv_dw", f"{block}.bn2", stride, True)))
    if excited:
        squeezed = net.relu(net.convolve(net.global_mean(wide), Convolution(f"{block}.se.conv_reduce")))
        gates = net.hard_sigmoid(net.convolve(squeezed, Convolution(f"{block}.se.conv_expand")))
        wide = net.multiply(wide, gates)
    narrow = net.convolve(wide, Convolution(f"{block}.conv_pwl", f"{block}.bn3"))
    return net.add(maps, narrow) if stride == 1 else narrow


def _residual(net: Layers, maps: Maps, block: str, stride: int) -> Maps:
    inner = net.relu(net.convolve(maps, Convolution(f"{block}.conv1", f"{block}.bn1", stride)))
    inner = net.convolve(inner, Convolution(f"{block}.conv2", f"{block}.bn2"))
    if stride > 1:
        maps = net.convolve(maps, Convolution(f"{block}.downsample.0", f"{block}.downsample.1", stride))
    return net.relu(net.add(maps, inner))
