"""Writes a trunk as an ONNX graph."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from ..geometry.boxes import Array
from .trunks import IMAGENET_MEAN, IMAGENET_STD, NORM_EPSILON, NORM_PARTS, TRUNKS, Convolution, Weights

OPSET, IR_VERSION = 13, 7  # which load in the old ONNX Runtime that Humble's NumPy allows


def onnx_model(name: str, weights: Weights) -> ModelProto:
    """Raises KeyError for a weight that is missing."""
    net = _Graph(weights)
    features = TRUNKS[name](net, "pictures")
    graph = helper.make_graph(
        net.nodes,
        name,
        [helper.make_tensor_value_info("pictures", TensorProto.FLOAT, ["batch", 3, "height", "width"])],
        [helper.make_tensor_value_info(features, TensorProto.FLOAT, ["batch", None, "rows", "columns"])],
        net.constants,
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)


class _Graph:
    """`Layers` whose maps are the names of values in the graph."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def standardise(self, pictures: str) -> str:
        centred = self._node("Sub", pictures, self._constant(IMAGENET_MEAN))
        return self._node("Div", centred, self._constant(IMAGENET_STD))

    def convolve(self, maps: str, layer: Convolution) -> str:
        filters = self._weights[f"{layer.name}.weight"]
        if layer.norm:  # folded into the filters
            mean, variance, gain, shift = (self._weights[f"{layer.norm}.{part}"] for part in NORM_PARTS)
            scale = gain / np.sqrt(variance + NORM_EPSILON)
            filters, bias = filters * scale[:, None, None, None], shift - mean * scale
        else:
            bias = self._weights[f"{layer.name}.bias"]
        groups = len(filters) if layer.depthwise else 1
        window = _window(filters.shape[-1], layer.stride)
        return self._node("Conv", maps, self._constant(filters), self._constant(bias), group=groups, **window)

    def relu(self, maps: str) -> str:
        return self._node("Relu", maps)

    def hard_sigmoid(self, maps: str) -> str:
        return self._node("HardSigmoid", maps, alpha=1 / 6)  # ONNX's own slope is 0.2

    def add(self, first: str, second: str) -> str:
        return self._node("Add", first, second)

    def multiply(self, first: str, second: str) -> str:
        return self._node("Mul", first, second)

    def global_mean(self, maps: str) -> str:
        return self._node("GlobalAveragePool", maps)

    def max_pool(self, maps: str, kernel: int, stride: int) -> str:
        return self._node("MaxPool", maps, **_window(kernel, stride))

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, values: Array) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def _window(kernel: int, stride: int) -> dict[str, list[int]]:
    return {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "pads": [kernel // 2] * 4}
