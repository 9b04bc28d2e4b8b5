"""The default model's networks. Neither convolves at more than a quarter of the output size."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.imaging.planes import LUMA
from impasto.texture.render import POOLING
from impasto.training.layers import BicubicPhases, convolution, full_precision, residual_blocks


class StructureUpscaler(nn.Module):
    """Bicubic enlargement, plus what the input says for certain about edges."""

    def __init__(self, factor: int, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = 2 + 2 * blocks
        self.factor = factor
        self.bicubic = BicubicPhases(factor)
        self.body = residual_blocks(3, width, blocks)
        self.tail = convolution(width, 3 * factor**2, gain=0)

    def forward(self, small: Tensor) -> Tensor:
        detail = self.tail(0.05 * self.body(4 * small - 2))
        return functional.pixel_shuffle(self.bicubic(small) + detail, self.factor)


class GainFuser(nn.Module):
    """Sets how strongly the texture is laid, and apart from that its coarse band, which can fray contours.

    It can only scale the texture by smooth gains, so it cannot paint a pattern of its own.
    """

    pooled_luma: Tensor

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = POOLING * (4 + 2 * blocks)
        # As one convolution, it reads the full-size maps once.
        kernel = torch.tensor(LUMA)[None, :, None, None].repeat(1, 1, POOLING, POOLING) / POOLING**2
        self.register_buffer("pooled_luma", kernel, persistent=False)
        self.body = residual_blocks(6, width, blocks)
        self.tail = convolution(width, 2, gain=0)

    def forward(self, structure: Tensor, texture: Tensor, strength: Tensor) -> Tensor:
        with full_precision(structure):
            tone, coarse = (
                functional.conv2d(maps, self.pooled_luma, stride=POOLING) for maps in (structure, texture)
            )
            cues = _cues(tone, coarse, functional.avg_pool2d(texture[:, 1:2].abs(), POOLING))
        gains = 2 * strength * self.tail(self.body(cues).relu()).float().sigmoid()
        fine_gain, coarse_gain = gains.split(1, dim=1)
        return structure + _enlarged(fine_gain) * texture + _enlarged((coarse_gain - fine_gain) * coarse)


def _cues(tone: Tensor, coarse: Tensor, energy: Tensor) -> Tensor:
    """Edges and texture on a log scale, where a small network can take their ratios. Each spans about ±2."""
    padded = functional.pad(tone, [1] * 4, mode="replicate")
    down, across = (
        padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1],
        padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2],
    )
    bend = tone - functional.avg_pool2d(padded, 3, stride=1)
    sizes = torch.cat([(down**2 + across**2).sqrt(), 8 * bend.abs(), 2 * coarse.abs(), 2 * energy], dim=1)
    return torch.cat([(sizes + 0.004).log() + 3.5, 4 * tone - 2, (50 * bend).tanh()], dim=1)


def _enlarged(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=POOLING, mode="bilinear")
