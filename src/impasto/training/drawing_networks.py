"""The networks that judge a picture's wear and draw it at a larger size. They work at the input's size."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.raster.planes import LUMA, LUMA_CHROMA
from impasto.raster.wear import Wear
from impasto.training.layers import (
    BicubicPhases,
    ResidualBlock,
    convolution,
    full_precision,
    mixed,
    pixel_shuffle,
)

MEASURES = len(Wear())
LEAK = 0.15
REACH = 4  # Of the inventor's filters, in output pixels.
GAIN = 2
WINDOWS = 5, 11  # Of the colourist, in input pixels.
DETAIL = 0.05  # The size of what is added to bicubic, against that of the features.


def _curvatures(sigma: float) -> Tensor:
    """A Gaussian's Laplacian, and the two filters that turn it to any one direction."""
    down, across = torch.meshgrid(*[torch.arange(-REACH, REACH + 1) / sigma] * 2, indexing="ij")
    bell = (-(down**2 + across**2) / 2).flatten().softmax(0).view_as(down)
    shapes = torch.stack([-(down**2) - across**2, down**2 - across**2, 2 * down * across])
    return (bell * (shapes - (bell * shapes).sum((1, 2), keepdim=True)))[:, None]


def _mean(maps: Tensor, side: int) -> Tensor:
    return functional.avg_pool2d(maps, side, 1, side // 2, count_include_pad=False)


def _fit(luma: Tensor, chroma: Tensor, side: int) -> Tensor:
    """The slopes and offsets that best give chroma from luma in each window, and a plane of ones."""
    means = _mean(torch.cat([luma, chroma, luma * luma, luma * chroma], 1), side)
    mean_luma, mean_chroma, squares, products = means.split([1, 2, 1, 2], dim=1)
    slope = (products - mean_luma * mean_chroma) / (squares - mean_luma**2 + 3e-4)
    return torch.cat(
        [_mean(torch.cat([slope, mean_chroma - slope * mean_luma], 1), 3), torch.ones_like(luma)], 1
    )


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


class WearEstimator(nn.Module):
    """Gives a picture's `Wear`, and then the log-odds that it is worn at all."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cues = Cues()
        self.body = nn.Sequential(
            nn.Conv2d(12, width // 2, 3),
            nn.LeakyReLU(LEAK),
            nn.Conv2d(width // 2, width, 4, stride=2),
            nn.LeakyReLU(LEAK),
            nn.Conv2d(width, width, 3),
            nn.LeakyReLU(LEAK),
            nn.Conv2d(width, 2 * width, 2, stride=2),
        )
        self.tail = nn.Sequential(
            nn.Conv2d(4 * width, 4 * width, 1), nn.LeakyReLU(LEAK), nn.Conv2d(4 * width, MEASURES + 1, 1)
        )

    def forward(self, small: Tensor) -> Tensor:
        cues = self.cues(small)
        detail = cues[:, 3:]
        # Compression shows in differences of a level or two, so those are magnified further.
        features = self.body(torch.cat([cues, (8 * detail).tanh(), (40 * detail).tanh().abs() - 0.5], 1))
        means, energies = (each.float().mean((2, 3), keepdim=True) for each in (features.relu(), features**2))
        return self.tail(torch.cat([means, (energies + 1e-3).log() / 2 + 1], 1))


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
        gains = GAIN * self.tail(self.body(features)).float()
        with full_precision(drawing):
            luma = mixed(self.luma, drawing)
            bends = functional.conv2d(functional.pad(luma, [REACH] * 4, mode="replicate"), self.kernels)
            return (bends * functional.interpolate(gains, scale_factor=self.factor, mode="bilinear")).sum(
                1, keepdim=True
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
        self.head = convolution(6 + MEASURES, width)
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
        """Draw as a `StructureUpscaler` with these weights does. It is this network's finest level."""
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
