"""Building blocks that several networks use."""

from contextlib import AbstractContextManager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.raster.planes import LUMA_CHROMA
from impasto.raster.resample import REACH, bicubic_filter

LEAK = 0.15


def convolution(inputs: int, outputs: int, *, gain: float = 1) -> nn.Conv2d:
    """3×3, keeping the size. A small `gain` makes it start close to silent."""
    layer = nn.Conv2d(inputs, outputs, 3, padding=1)
    with torch.no_grad():
        for parameter in layer.parameters():
            parameter.mul_(gain)
    return layer


def full_precision(tensor: Tensor) -> AbstractContextManager[Any]:
    """For arithmetic on the colours themselves, which bfloat16 would round to less than 8 bits."""
    return torch.autocast(tensor.device.type, enabled=False)


def mixed(matrix: Tensor, maps: Tensor) -> Tensor:
    """Each row of the matrix gives one channel, as a weighted sum of the maps'."""
    return (matrix @ maps.flatten(2)).unflatten(2, maps.shape[2:])


def pixel_shuffle(phases: Tensor, factor: int) -> Tensor:
    """PyTorch's, as two swaps of neighbouring axes, which ONNX Runtime does three times as fast."""
    batch, channels, height, width = phases.shape
    rows = phases.reshape(-1, factor, height * width).mT.reshape(-1, factor, height, width * factor)
    return rows.transpose(1, 2).reshape(batch, channels // factor**2, height * factor, width * factor)


class ResidualBlock(nn.Module):
    """Without batch normalisation (§3.1)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = convolution(width, width)
        self.second = convolution(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.second(self.first(features).relu())


def residual_blocks(inputs: int, width: int, count: int) -> nn.Sequential:
    """A convolution to `width` channels, then `count` blocks. It sees 1 + 2 × `count` pixels around."""
    return nn.Sequential(convolution(inputs, width), *(ResidualBlock(width) for _ in range(count)))


class BicubicPhases(nn.Module):
    """Bicubic enlargement of RGB as a fixed convolution, ready for a pixel shuffle."""

    kernels: Tensor

    def __init__(self, factor: int) -> None:
        super().__init__()
        taps = 2 * REACH + 1
        line = torch.from_numpy(
            bicubic_filter(taps, 1 / factor, range(REACH * factor, (REACH + 1) * factor)).matrix()
        )
        kernels = torch.einsum("cd,iy,jx->cijdyx", torch.eye(3), line, line)
        self.register_buffer("kernels", kernels.reshape(-1, 3, taps, taps), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        with full_precision(images):
            return functional.conv2d(functional.pad(images, [REACH] * 4, mode="replicate"), self.kernels)


class Cues(nn.Module):
    """A picture's colours, and its finest detail in luma and chroma, magnified so that faint lines count."""

    kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        centre = functional.pad(torch.ones(1, 1), [1] * 4)
        mixing = torch.from_numpy(LUMA_CHROMA)[..., None, None] * torch.tensor([1, 2, 2]).view(3, 1, 1, 1)
        kernels = torch.cat([2 * mixing * centre, 12 * mixing * (centre - 1 / 9)])
        self.register_buffer("kernels", kernels, persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        with full_precision(images):
            return functional.conv2d(functional.pad(images - 0.5, [1] * 4, mode="replicate"), self.kernels)
