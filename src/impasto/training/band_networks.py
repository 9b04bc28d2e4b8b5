"""The default model's networks. None convolves at more than a quarter of the output size."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.methods.texture.render import POOLING
from impasto.raster.planes import LUMA, LUMA_CHROMA
from impasto.training.layers import (
    BicubicPhases,
    ResidualBlock,
    convolution,
    full_precision,
    mixed,
    pixel_shuffle,
    residual_blocks,
)

CELL = POOLING // 2


class StructureUpscaler(nn.Module):
    """Bicubic enlargement, plus what the input says for certain about edges."""

    def __init__(self, factor: int, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = 2 + blocks  # It sees further, by less than an 8-bit level.
        self.factor = factor
        self.bicubic = BicubicPhases(factor)
        self.body = residual_blocks(3, width, blocks)
        self.tail = convolution(width, 3 * factor**2, gain=0)

    def forward(self, small: Tensor) -> Tensor:
        return self._enlarged(small, self.body(4 * small - 2))

    def _enlarged(self, small: Tensor, features: Tensor) -> Tensor:
        detail = functional.conv2d(features, 0.05 * self.tail.weight, self.tail.bias, padding=1)
        return pixel_shuffle(self.bicubic(small) + detail, self.factor)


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


class Fuser(nn.Module):
    """Sets gains on three bands of the texture, and if it `sharpens`, on two filters of the drawing.

    All that it adds is a smooth gain times the texture or the drawing, so it cannot paint a pattern.
    It works at half size, and leaves the one step at full size to `compose`.
    """

    luma: Tensor
    from_chroma: Tensor
    slope_kernel: Tensor

    def __init__(self, width: int, blocks: int, *, sharpens: bool = True) -> None:
        super().__init__()
        self.sharpens = sharpens
        self.margin = POOLING * (2 + 2 * blocks)  # It sees a little further, by less than an 8-bit level.
        sobel = torch.outer(torch.tensor([-1.0, 0, 1]), torch.tensor([0.25, 0.5, 0.25]))
        self.register_buffer("luma", torch.from_numpy(LUMA)[None], persistent=False)
        self.register_buffer("from_chroma", torch.from_numpy(LUMA_CHROMA).inverse()[:, 1:], persistent=False)
        self.register_buffer("slope_kernel", torch.stack([sobel, sobel.T])[:, None], persistent=False)
        self.sharpener = nn.Parameter(functional.pad(torch.full((1, 1, 3, 3), 1 / 9), [1] * 4))
        self.near = convolution(16, width)
        self.far = nn.Sequential(
            nn.Conv2d(width, width, 2, stride=2),
            nn.ReLU(),
            *(ResidualBlock(width) for _ in range(blocks)),
            nn.Upsample(scale_factor=2, mode="bilinear"),
        )
        self.tail = nn.Conv2d(width, 5, 1)
        nn.init.normal_(self.tail.weight, std=0.01)
        nn.init.zeros_(self.tail.get_parameter("bias"))

    def forward(self, structure: Tensor, fine: Tensor, chroma: Tensor, settings: Tensor) -> Tensor:
        """RGB without the finest luma, and the gain for that. `settings` are those of `fuser_settings`."""
        strength, told, steep = settings.split([1, 3, 1], dim=1)
        with full_precision(structure):
            drawing, middle = mixed(self.luma, structure), _halved(fine)
            tone, coarse = _halved(drawing), _halved(middle)
            padded = functional.pad(tone, [1] * 4, mode="replicate")
            bend = tone - functional.avg_pool2d(padded, 3, stride=1)
            slopes = functional.conv2d(padded, self.slope_kernel)
            slope = (slopes * slopes).sum(1, keepdim=True).sqrt()
            contour = 1 - 1 / (1 + (slope / (2 * CELL * steep)).square() ** 3)

            # Sizes go on a log scale, where a small network can take their ratios. Each cue spans about ±2.
            grains = [coarse, _halved(middle.abs()), functional.avg_pool2d(fine.abs(), CELL)]
            sizes = torch.cat([slope, 8 * bend, *(2 * grain for grain in grains)], 1)
            signs = torch.cat([50 * bend, 200 * bend, 40 * coarse, 2 * slopes / (slope + 0.01)], 1)
            shape = [(sizes.abs() + 0.004).log() + 3.5, signs.tanh(), 4 * tone - 2, 2 * contour]
            job = (2 * told - told.new_tensor([6.6, 0, 0])[:, None, None]).expand(-1, -1, *tone.shape[2:])
            cues = torch.cat([*shape, job, torch.ones_like(tone)], 1)
            tint = mixed(self.from_chroma, chroma)
        features = self.near(cues).relu()
        answers = self.tail((features + self.far(features)).relu()).float()

        gains = 2 * strength * answers[:, :3].sigmoid()
        middle_gain, coarse_gain = (gains[:, 1:] * (1 - contour)).split(1, dim=1)
        by_cell = (coarse_gain - middle_gain) * coarse
        fine_gain = gains[:, :1] * (1 - contour * (0.6 * told[:, 2:]).clamp(max=0.5))  # Eased off after JPEG.
        fine_gain, middle_gain = _doubled(fine_gain), _doubled(middle_gain)
        luma = (middle_gain - fine_gain) * middle
        if self.sharpens:
            bend_gain, sharp_gain = (strength * answers[:, 3:]).split(1, dim=1)
            by_cell = by_cell + 2 * bend_gain * bend
            with full_precision(drawing):
                luma = luma + _doubled(sharp_gain) * self._sharpened(drawing)
        luma = luma + _doubled(by_cell)
        # Chroma goes with the middle band, because at a contour another edge's colours would be a fringe.
        return torch.cat([structure + luma + middle_gain * tint, fine_gain], 1)

    def _sharpened(self, drawing: Tensor) -> Tensor:
        """One filter, run as four phases, since ONNX Runtime is slow to write a single channel."""
        kernel = 4 * (self.sharpener - self.sharpener.mean())
        phases = torch.cat([functional.pad(kernel, [x, 1 - x, y, 1 - y]) for y in (0, 1) for x in (0, 1)])
        padded = functional.pad(drawing, [2] * 4, mode="replicate")
        return pixel_shuffle(functional.conv2d(padded, phases, stride=2), 2)


def compose(fused: Tensor, fine: Tensor) -> Tensor:
    """`impasto.methods.texture.bands.compose`, with gradients."""
    colours, gain = fused.split([3, 1], dim=1)
    doubled = pixel_shuffle(BicubicPhases(2).to(fused.device)(colours), 2)
    return doubled + functional.interpolate(gain, scale_factor=2) * fine


def _halved(maps: Tensor) -> Tensor:
    return functional.avg_pool2d(maps, 2)


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2, mode="bilinear")
