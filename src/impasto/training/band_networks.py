"""The default model's networks. None convolves at more than a quarter of the output size."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.imaging.planes import LUMA
from impasto.texture.render import POOLING
from impasto.training.layers import BicubicPhases, ResidualBlock, convolution, full_precision, residual_blocks

CELL = POOLING // 2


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
        return self._enlarged(small, self.body(4 * small - 2))

    def _enlarged(self, small: Tensor, features: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.bicubic(small) + self.tail(0.05 * features), self.factor)


class Restorer(StructureUpscaler):
    """The same for a JPEG, which may have been sharpened. It is told how coarsely that was compressed."""

    def __init__(self, factor: int, width: int, blocks: int) -> None:
        super().__init__(factor, width, blocks)
        self.tuning = nn.Parameter(torch.zeros(2, width, 1, 1))

    def forward(self, small: Tensor, damage: Tensor) -> Tensor:  # type: ignore[override]
        gain, offset = (self.tuning * (damage[:, None] - 0.7)).unbind(1)
        first = self.body[0](4 * small - 2)
        return self._enlarged(
            small, self.body[1:](first * (1 + gain).to(first.dtype) + offset.to(first.dtype))
        )


def _cell_kernel() -> Tensor:
    """From RGB to a cell's luma, and then to that of each of its quarters."""
    luma = torch.from_numpy(LUMA)
    halves = torch.eye(2).repeat_interleave(CELL // 2, dim=1) / (CELL // 2)
    quarters = torch.einsum("c,iy,jx->ijcyx", luma, halves, halves).flatten(0, 1)
    return torch.cat([quarters.mean(0, keepdim=True), quarters])


class Fuser(nn.Module):
    """Sets gains on the texture, on its coarse luma, and on two filters that sharpen the drawing.

    All that it adds is a smooth gain times the texture or the drawing, so it cannot paint a pattern.
    """

    cell_kernel: Tensor
    slope_kernel: Tensor

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = POOLING * (2 + 2 * blocks)  # It sees a little further, by less than an 8-bit level.
        sobel = torch.outer(torch.tensor([-1.0, 0, 1]), torch.tensor([0.25, 0.5, 0.25]))
        self.register_buffer("cell_kernel", _cell_kernel(), persistent=False)
        self.register_buffer("slope_kernel", torch.stack([sobel, sobel.T])[:, None], persistent=False)
        self.sharpener = nn.Parameter(functional.pad(torch.full((1, 1, 3, 3), 1 / 9), [1] * 4))
        self.head = convolution(16, width)
        self.near = convolution(width, width)
        self.far = nn.Sequential(
            nn.Conv2d(width, 2 * width, 2, stride=2),
            nn.ReLU(),
            *(ResidualBlock(2 * width) for _ in range(blocks)),
            nn.ReLU(),
            nn.Conv2d(2 * width, width, 1),
            nn.Upsample(scale_factor=2, mode="bilinear"),
        )
        self.tail = nn.Conv2d(width, 4, 1)
        nn.init.normal_(self.tail.weight, std=0.01)
        nn.init.zeros_(self.tail.get_parameter("bias"))

    def forward(self, structure: Tensor, texture: Tensor, settings: Tensor) -> Tensor:
        """`settings` are those of `fuser_settings`."""
        strength, told, steep = settings.split([1, 3, 1], dim=1)
        with full_precision(structure):
            # As one convolution each, these read the full-size maps once.
            drawing, grain = (
                functional.conv2d(maps, self.cell_kernel, stride=CELL) for maps in (structure, texture)
            )
            padded = functional.pad(drawing, [1] * 4, mode="replicate")
            tone, coarse = drawing[:, :1], grain[:, :1]
            bend = tone - functional.avg_pool2d(padded[:, :1], 3, stride=1)
            slopes = functional.conv2d(padded[:, :1], self.slope_kernel)
            slope = (slopes * slopes).sum(1, keepdim=True).sqrt()
            contour = (6 * (slope / (2 * CELL * steep) + 1e-3).log()).sigmoid()

            # Sizes go on a log scale, where a small network can take their ratios. Each cue spans about ±2.
            finest = functional.avg_pool2d(texture[:, 1:2].abs(), CELL)
            sizes = torch.cat(
                [slope, 8 * bend, 2 * coarse, grain[:, 1:].abs().sum(1, keepdim=True) / 2, 2 * finest], 1
            )
            signs = torch.cat([50 * bend, 200 * bend, 40 * coarse, 2 * slopes / (slope + 0.01)], 1)
            shape = [(sizes.abs() + 0.004).log() + 3.5, signs.tanh(), 4 * tone - 2, 2 * contour]
            job = (2 * told - told.new_tensor([6.6, 0, 0])[:, None, None]).expand(-1, -1, *tone.shape[2:])
            cues = torch.cat([*shape, job, torch.ones_like(tone)], 1)

            # At half size, not on the quarters as channels: each quarter's own filter would make a mesh.
            kernel = 4 * (self.sharpener - self.sharpener.mean())
            sharpened = functional.conv2d(functional.pixel_shuffle(padded[:, 1:], 2), kernel)
        features = self.head(cues).relu()
        answers = self.tail((self.near(features) + self.far(features)).relu()).float()

        fine_gain, coarse_gain = (2 * strength * answers[:, :2].sigmoid()).split(1, dim=1)
        bend_gain, sharp_gain = (strength * answers[:, 2:]).split(1, dim=1)
        by_cell = (coarse_gain * (1 - contour) - fine_gain) * coarse + 2 * bend_gain * bend
        by_half = _enlarged(by_cell, 2) + _enlarged(sharp_gain, 2) * sharpened
        return structure + _enlarged(fine_gain, CELL) * texture + _enlarged(by_half, CELL // 2)


def _enlarged(maps: Tensor, factor: int) -> Tensor:
    return functional.interpolate(maps, scale_factor=factor, mode="bilinear")
