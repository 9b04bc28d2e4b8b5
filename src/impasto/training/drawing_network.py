"""The network that draws a picture of any wear at a larger size."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.raster.planes import LUMA
from impasto.raster.wear import Wear
from impasto.training.colour_fit import ColourFit
from impasto.training.layers import (
    LEAK,
    BicubicPhases,
    Cues,
    ResidualBlock,
    convolution,
    full_precision,
    mixed,
    pixel_shuffle,
)

DETAIL = 0.05  # The size of what is added to bicubic, against that of the features.
BEND = 0.02  # The same for the fine detail of the faithful drawing.
ROUNDING = 0.2  # A step that harms the features as much as all layers in integers do together.


class LeakyBlock(nn.Module):
    """A residual block that starts almost silent and leaks, since Muon soon kills whole layers of ReLUs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = convolution(width, width, gain=2)
        self.second = convolution(width, width, gain=0.2)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.second(functional.leaky_relu(self.first(features), LEAK))


class CoarseLevel(nn.Module):
    """One level of a U-Net: it adds to its input what some layers make of that at half the size."""

    def __init__(self, outer_width: int, width: int, *layers: nn.Module) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(outer_width, width, 2, stride=2), *layers)
        self.up = nn.Conv2d(width, outer_width, 1, bias=False)
        nn.init.normal_(self.up.weight, std=0.01)

    def forward(self, features: Tensor) -> Tensor:
        return features + functional.interpolate(
            self.up(self.body(features)), scale_factor=2, mode="bilinear"
        )


class Inventor(nn.Module):
    """Luma that makes the faithful drawing look sharp: thin lines, firm edges and the marks of a brush.

    It looks at that drawing at twice the input's size. At the input's own, it learns stairs and a mesh.
    """

    luma: Tensor

    def __init__(self, factor: int, width: int) -> None:
        super().__init__()
        self.step = step = factor // 2
        self.register_buffer("luma", torch.from_numpy(LUMA)[None] / BEND, persistent=False)
        self.context = nn.Sequential(convolution(width, width // 2), nn.Upsample(None, 2, "bilinear"))
        self.body = nn.Sequential(
            convolution(step**2 + width // 2, width, gain=2),
            nn.LeakyReLU(LEAK),
            convolution(width, width // 2, gain=2.5),
            nn.LeakyReLU(LEAK),
            convolution(width // 2, width // 2, gain=2.5),
            nn.LeakyReLU(LEAK),
        )
        self.tail = nn.Conv2d(width // 2, step**2, 3, bias=False)
        nn.init.zeros_(self.tail.weight)

    def forward(self, features: Tensor, drawing: Tensor) -> Tensor:
        context = self.context(features)
        with full_precision(drawing):
            phases = functional.pixel_unshuffle(mixed(self.luma, drawing), self.step)
            around = functional.avg_pool2d(phases.mean(1, keepdim=True), 3, 1, 1, count_include_pad=False)
        cues = torch.cat([(phases - around).to(context.dtype), context], 1)
        hidden = self.body(cues.contiguous(memory_format=torch.channels_last))
        return pixel_shuffle(self._strided_tail(hidden).float(), 2 * self.step)

    def _strided_tail(self, hidden: Tensor) -> Tensor:
        """The tail at four places at once, since ONNX Runtime is slow to write fewer than 16 channels."""
        weight = DETAIL * self.tail.weight.unflatten(0, (self.step, self.step))
        rows = [torch.cat([functional.pad(weight, [x, 1 - x, y, 1 - y]) for x in (0, 1)], 1) for y in (0, 1)]
        return functional.conv2d(hidden, torch.cat(rows).flatten(0, 1), stride=2, padding=1)


class DrawingNetwork(nn.Module):
    """A U-Net of three levels that is told the picture's wear, and adds to its bicubic enlargement.

    It gives four planes. The first three are the faithful drawing, the one with the least error. The fourth
    is invented luma, which makes that drawing look like a sharp one.
    """

    def __init__(self, factor: int, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = 12  # It sees further, by about an 8-bit level.
        self.factor = factor
        self.cues, self.colour_fit, self.bicubic = Cues(), ColourFit(), BicubicPhases(factor)
        self.head = convolution(10 + len(Wear()), width)
        self.blocks = nn.Sequential(*(ResidualBlock(width) for _ in range(blocks)))
        quarter = CoarseLevel(2 * width, 3 * width, *(LeakyBlock(3 * width) for _ in range(4)))
        before, *after = (LeakyBlock(2 * width) for _ in range(4))
        self.coarse = CoarseLevel(width, 2 * width, before, quarter, *after)
        self.tail = convolution(width, 3 * factor**2, gain=0)
        self.luma_tail = convolution(width, factor**2, gain=0)
        self.inventor = Inventor(factor, width)

    def forward(self, small: Tensor, wear: Tensor) -> Tensor:
        faithful, features = self.faithful(small, wear)
        return torch.cat([faithful, self.inventor(features, faithful)], 1)

    def faithful(self, small: Tensor, wear: Tensor) -> tuple[Tensor, Tensor]:
        """With the features that it was drawn from."""
        tint, colour_cues = self.colour_fit(small)
        cues = torch.cat([self.cues(small), wear.expand(-1, -1, *small.shape[2:]), colour_cues], 1)
        middle = len(self.blocks) // 2
        features = self.blocks[middle:](self.coarse(self.blocks[:middle](self.head(cues))))
        if self.training:  # So that what follows learns to ignore the rounding of 8-bit integers.
            features = features + (ROUNDING * (features / ROUNDING).round() - features).detach()
        plain, tinted = (tail(features).float() for tail in (self.tail, self.luma_tail))
        with full_precision(small):
            # A line takes the colour that goes with its luma nearby, which convolutions are slow to learn.
            detail = plain + (tint[:, :, None] * tinted[:, None]).flatten(1, 2)
            phases = self.bicubic(small) + DETAIL * detail
        return pixel_shuffle(phases, self.factor), features

    @torch.no_grad()
    def start_from(self, upscaler: Mapping[str, Tensor]) -> None:
        """Take the weights of a `StructureUpscaler`, which has the shape of this network's finest level."""
        self.blocks.load_state_dict(
            {
                f"{number}.{name}": upscaler[f"body.{number + 1}.{name}"]
                for number, block in enumerate(self.blocks)
                for name in block.state_dict()
            }
        )
        from_cues = 4 * self.cues.kernels[:3, :, 1, 1].inverse().cpu()
        self.head.weight.zero_()[:, :3] = torch.einsum("oryx,rc->ocyx", upscaler["body.0.weight"], from_cues)
        self.head.get_parameter("bias").copy_(upscaler["body.0.bias"])
        self.tail.load_state_dict({"weight": upscaler["tail.weight"], "bias": upscaler["tail.bias"] / DETAIL})
