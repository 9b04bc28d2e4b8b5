"""The last two steps of the drawing network. Each applies fixed filters, and learns only how strongly."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.raster.planes import LUMA, LUMA_CHROMA
from impasto.training.layers import (
    LEAK,
    convolution,
    full_precision,
    mixed,
)

WINDOWS = 5, 11  # Of the colourist, in input pixels.
LEAST_VARIANCE = 3e-4  # Luma that varies less than this says little about colour.
REACH = 4  # Of the inventor's filters, in output pixels.


def _mean(maps: Tensor, side: int) -> Tensor:
    return functional.avg_pool2d(maps, side, 1, side // 2, count_include_pad=False)


def _fit(luma: Tensor, chroma: Tensor, side: int) -> Tensor:
    """The slopes and offsets that best give chroma from luma in each window, and a plane of ones."""
    means = _mean(torch.cat([luma, chroma, luma * luma, luma * chroma], 1), side)
    mean_luma, mean_chroma, squares, products = means.split([1, 2, 1, 2], dim=1)
    slope = (products - mean_luma * mean_chroma) / (squares - mean_luma**2 + LEAST_VARIANCE)
    return torch.cat(
        [_mean(torch.cat([slope, mean_chroma - slope * mean_luma], 1), 3), torch.ones_like(luma)], 1
    )


class Colourist(nn.Module):
    """Makes colour follow the lines that luma draws. Compression keeps colour at half size, and blotches it.

    A guided filter (He et al. 2013) fits chroma as a line of luma in each window. This learns where to
    trust that fit, for windows of two sizes.
    """

    mixing: Tensor
    unmixing: Tensor

    def __init__(self, factor: int, width: int) -> None:
        super().__init__()
        self.factor = factor
        self.register_buffer("mixing", torch.from_numpy(LUMA_CHROMA), persistent=False)
        self.register_buffer("unmixing", self.mixing.inverse()[:, 1:], persistent=False)
        self.tail = convolution(width, len(WINDOWS), gain=0)

    def forward(self, features: Tensor, small: Tensor, drawing: Tensor) -> Tensor:
        trusts = (2 * self.tail(features).float() - 1.5).sigmoid().split(1, dim=1)
        with full_precision(drawing):
            luma, chroma = mixed(self.mixing, small).split([1, 2], dim=1)
            luma = _mean(luma, 3)  # As blurred as compression leaves chroma.
            fits = [trust * _fit(luma, chroma, side) for trust, side in zip(trusts, WINDOWS, strict=True)]
            fit = functional.interpolate(torch.stack(fits).sum(0), scale_factor=self.factor, mode="bilinear")
            slope, offset, trust = fit.split([2, 2, 1], dim=1)
            luma, chroma = mixed(self.mixing, drawing).split([1, 2], dim=1)
            return drawing + mixed(self.unmixing, slope * luma + offset - trust * chroma)


def _curvatures(sigma: float) -> Tensor:
    """A Gaussian's Laplacian, and the two filters that turn it to any one direction."""
    down, across = torch.meshgrid(*[torch.arange(-REACH, REACH + 1) / sigma] * 2, indexing="ij")
    bell = (-(down**2 + across**2) / 2).flatten().softmax(0).view_as(down)
    shapes = torch.stack([-(down**2) - across**2, down**2 - across**2, 2 * down * across])
    return (bell * (shapes - (bell * shapes).sum((1, 2), keepdim=True)))[:, None]


class Inventor(nn.Module):
    """Brings lines and strokes up to the strength that they have in paint, each in its own direction.

    It only sets smooth gains on the drawing's curvature. A free output would learn a mesh on the pixel grid.
    """

    kernels: Tensor
    luma: Tensor

    def __init__(self, factor: int, width: int) -> None:
        super().__init__()
        self.factor = factor
        self.register_buffer(
            "kernels", torch.cat([_curvatures(sigma) for sigma in (0.7, 1.6)]), persistent=False
        )
        self.register_buffer("luma", torch.from_numpy(LUMA)[None], persistent=False)
        self.body = nn.Sequential(convolution(width, width, gain=4), nn.LeakyReLU(LEAK))
        self.tail = convolution(width, len(self.kernels), gain=0)

    def forward(self, features: Tensor, drawing: Tensor) -> Tensor:
        gains = 2 * self.tail(self.body(features)).float()
        with full_precision(drawing):
            luma = mixed(self.luma, drawing)
            bends = functional.conv2d(functional.pad(luma, [REACH] * 4, mode="replicate"), self.kernels)
            return (bends * functional.interpolate(gains, scale_factor=self.factor, mode="bilinear")).sum(
                1, keepdim=True
            )
