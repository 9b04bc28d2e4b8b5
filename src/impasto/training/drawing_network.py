"""The network that draws a picture of any wear at a larger size."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.raster.wear import Wear
from impasto.training.drawing_heads import Colourist, Inventor
from impasto.training.layers import (
    LEAK,
    BicubicPhases,
    Cues,
    ResidualBlock,
    convolution,
    pixel_shuffle,
)

DETAIL = 0.05  # The size of what is added to bicubic, against that of the features.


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


class DrawingNetwork(nn.Module):
    """A U-Net of three levels that is told the picture's wear, and adds to its bicubic enlargement.

    It gives four planes. The first three are the faithful drawing, the one with the least error. The fourth
    is the luma that the `Inventor` adds.
    """

    def __init__(self, factor: int, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = 12  # It sees further, by less than an 8-bit level.
        self.factor = factor
        self.cues, self.bicubic = Cues(), BicubicPhases(factor)
        self.head = convolution(6 + len(Wear()), width)
        self.blocks = nn.Sequential(*(ResidualBlock(width) for _ in range(blocks)))
        quarter = CoarseLevel(2 * width, 3 * width, LeakyBlock(3 * width), LeakyBlock(3 * width))
        self.coarse = CoarseLevel(width, 2 * width, quarter, LeakyBlock(2 * width))
        self.tail = convolution(width, 3 * factor**2, gain=0)
        self.colourist = Colourist(factor, width)
        self.inventor = Inventor(factor, width)

    def forward(self, small: Tensor, wear: Tensor, *, invents: bool = True) -> Tensor:
        features = self.head(torch.cat([self.cues(small), wear.expand(-1, -1, *small.shape[2:])], 1))
        middle = len(self.blocks) // 2
        features = self.blocks[middle:](self.coarse(self.blocks[:middle](features)))
        faithful = pixel_shuffle(self.bicubic(small) + DETAIL * self.tail(features), self.factor)
        faithful = self.colourist(features, small, faithful)
        if not invents:
            return faithful
        # What is invented must not teach the faithful drawing.
        return torch.cat([faithful, self.inventor(features.detach(), faithful.detach())], 1)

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
