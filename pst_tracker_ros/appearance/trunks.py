"""The first stages of two ImageNet networks, in PyTorch. Only export and CUDA import this file.

Attribute names are the keys of the published weight files, so that those load unchanged.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import hardsigmoid, hardswish, max_pool2d, relu


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)


def _standardised(pictures: Tensor) -> Tensor:
    """RGB from 0 to 1, as ImageNet networks expect it."""
    mean = pictures.new_tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1)
    deviation = pictures.new_tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)
    return (pictures - mean) / deviation


class _Separable(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv_dw, self.bn1 = _conv(channels, channels, 3, groups=channels), nn.BatchNorm2d(channels)
        self.conv_pw, self.bn2 = _conv(channels, channels, 1), nn.BatchNorm2d(channels)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.bn2(self.conv_pw(relu(self.bn1(self.conv_dw(maps)))))


class _SqueezeExcite(nn.Module):
    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.conv_reduce = nn.Conv2d(channels, squeezed, 1)
        self.conv_expand = nn.Conv2d(squeezed, channels, 1)

    def forward(self, maps: Tensor) -> Tensor:
        summary = nn.functional.adaptive_avg_pool2d(maps, 1)
        return maps * hardsigmoid(self.conv_expand(relu(self.conv_reduce(summary))))


class _InvertedResidual(nn.Module):
    def __init__(
        self, inputs: int, wide: int, outputs: int, kernel: int, stride: int, squeezed: int = 0
    ) -> None:
        super().__init__()
        self.conv_pw, self.bn1 = _conv(inputs, wide, 1), nn.BatchNorm2d(wide)
        self.conv_dw, self.bn2 = _conv(wide, wide, kernel, stride, groups=wide), nn.BatchNorm2d(wide)
        self.se = _SqueezeExcite(wide, squeezed) if squeezed else nn.Identity()
        self.conv_pwl, self.bn3 = _conv(wide, outputs, 1), nn.BatchNorm2d(outputs)
        self.residual = stride == 1

    def forward(self, maps: Tensor) -> Tensor:
        wide = relu(self.bn2(self.conv_dw(relu(self.bn1(self.conv_pw(maps))))))
        result = self.bn3(self.conv_pwl(self.se(wide)))
        return maps + result if self.residual else result


class MobileNetV3(nn.Module):
    """MobileNetV3-Large down to stride 8: 40 channels."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem, self.bn1 = _conv(3, 16, 3, 2), nn.BatchNorm2d(16)
        self.blocks = nn.Sequential(
            nn.Sequential(_Separable(16)),
            nn.Sequential(_InvertedResidual(16, 64, 24, 3, 2), _InvertedResidual(24, 72, 24, 3, 1)),
            nn.Sequential(
                _InvertedResidual(24, 72, 40, 5, 2, squeezed=24),
                _InvertedResidual(40, 120, 40, 5, 1, squeezed=32),
                _InvertedResidual(40, 120, 40, 5, 1, squeezed=32),
            ),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.blocks(hardswish(self.bn1(self.conv_stem(_standardised(pictures)))))


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(inputs, outputs, 3, stride), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = _conv(outputs, outputs, 3), nn.BatchNorm2d(outputs)
        shortcut = [_conv(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)] if stride > 1 else []
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, maps: Tensor) -> Tensor:
        return relu(self.downsample(maps) + self.bn2(self.conv2(relu(self.bn1(self.conv1(maps))))))


class ResNet18(nn.Module):
    """ResNet-18 down to stride 8: 128 channels."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(3, 64, 7, 2), nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Residual(64, 64), _Residual(64, 64))
        self.layer2 = nn.Sequential(_Residual(64, 128, 2), _Residual(128, 128))

    def forward(self, pictures: Tensor) -> Tensor:
        stem = max_pool2d(relu(self.bn1(self.conv1(_standardised(pictures)))), 3, 2, 1)
        return self.layer2(self.layer1(stem))


def load_trunk(name: str, weights: Path) -> nn.Module:
    """The named trunk with every one of its weights from the file; the deeper stages' are left."""
    trunk = MobileNetV3() if name == "mobilenetv3" else ResNet18()
    stored = load_file(weights)
    trunk.load_state_dict({key: stored[key] for key in trunk.state_dict() if key in stored})
    return trunk.eval().requires_grad_(False)


def export_trunk(trunk: nn.Module, path: Path) -> None:
    # Opset 13 loads in the old ONNX Runtime that Humble's NumPy allows.
    torch.onnx.export(
        trunk,
        (torch.zeros(1, 3, 128, 128),),
        str(path),
        input_names=["pictures"],
        output_names=["features"],
        dynamic_axes={"pictures": {0: "batch", 2: "height", 3: "width"}},
        opset_version=13,
        dynamo=False,
    )
