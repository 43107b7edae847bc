"""Runs a trunk in PyTorch: on CUDA, and as the tests' reference for the ONNX graph."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from ..geometry.boxes import Array
from .trunks import IMAGENET_MEAN, IMAGENET_STD, NORM_EPSILON, NORM_PARTS, TRUNKS, Convolution, Weights


def torch_trunk(name: str, weights: Weights, device: str) -> Callable[[Array], Array]:
    """Raises KeyError for a weight that is missing."""
    net = _Tensors(weights, device)

    def network(pictures: Array) -> Array:
        return TRUNKS[name](net, torch.from_numpy(pictures).to(device)).cpu().numpy()

    network(IMAGENET_MEAN)  # a picture of one pixel takes the trunk's weights to the device
    return network


class _Tensors:
    """`Layers` that compute at once."""

    relu = staticmethod(functional.relu)
    hard_sigmoid = staticmethod(functional.hardsigmoid)
    add = staticmethod(torch.add)
    multiply = staticmethod(torch.mul)

    def __init__(self, weights: Weights, device: str) -> None:
        self._weight = cache(lambda key: torch.tensor(weights[key], device=device))
        self._mean, self._std = (torch.tensor(part, device=device) for part in (IMAGENET_MEAN, IMAGENET_STD))

    def standardise(self, pictures: Tensor) -> Tensor:
        return (pictures - self._mean) / self._std

    def convolve(self, maps: Tensor, layer: Convolution) -> Tensor:
        filters = self._weight(f"{layer.name}.weight")
        bias = None if layer.norm else self._weight(f"{layer.name}.bias")
        groups = len(filters) if layer.depthwise else 1
        sums = functional.conv2d(maps, filters, bias, layer.stride, filters.shape[-1] // 2, groups=groups)
        if not layer.norm:
            return sums
        parts = (self._weight(f"{layer.norm}.{part}") for part in NORM_PARTS)
        return functional.batch_norm(sums, *parts, eps=NORM_EPSILON)

    def global_mean(self, maps: Tensor) -> Tensor:
        return maps.mean((2, 3), keepdim=True)

    def max_pool(self, maps: Tensor, kernel: int, stride: int) -> Tensor:
        return functional.max_pool2d(maps, kernel, stride, kernel // 2)
