"""The paper's networks: the generator of Eq. 3, the shrinker of Eq. 6 and the critic of Eq. 9."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.pretrained.vgg import VGG
from impasto.training.layers import BicubicPhases, convolution, full_precision, residual_blocks

MATCH_LAYER = "relu3_1"  # Level L − 2
TRANSFER_LAYER = "relu1_1"  # Level L


def _doubling(width: int) -> nn.Sequential:
    layer = convolution(width, 4 * width)
    with torch.no_grad():  # The four phases start out equal, and so without a checkerboard.
        for parameter in layer.parameters():
            parameter.copy_(parameter[::4].repeat_interleave(4, dim=0))
    return nn.Sequential(nn.ReLU(), layer, nn.PixelShuffle(2))


class FeatureUpscaler(nn.Module):
    """H_FSR. Its first three features carry the bicubic enlargement, so colours are right from the start."""

    def __init__(self, factor: int, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = 3 + 2 * blocks
        self.factor = factor
        self.bicubic = BicubicPhases(factor)
        self.body = residual_blocks(3, width, blocks)
        self.levels = nn.Sequential(*(_doubling(width) for _ in range(factor.bit_length() - 1)))

    def forward(self, small: Tensor) -> Tensor:
        colours = functional.pixel_shuffle(self.bicubic(small), self.factor) - 0.5
        return torch.cat([colours, self.levels(self.body(4 * small - 2))[:, 3:].float()], dim=1)


class ResidualFuser(nn.Module):
    """Eq. 3: H_Rec(H_Res([F_SR, F_T]) + F_SR)."""

    def __init__(self, structure_width: int, texture_width: int, width: int, blocks: int) -> None:
        super().__init__()
        self.margin = 3 + 2 * blocks
        self.residual = residual_blocks(structure_width + texture_width, width, blocks)
        self.residual.append(convolution(width, structure_width, gain=0.05))
        self.reconstruct = convolution(structure_width, 3, gain=0)
        nn.init.dirac_(self.reconstruct.weight)

    def forward(self, structure: Tensor, texture: Tensor) -> Tensor:
        fused = self.residual(torch.cat([structure, texture], dim=1)) + structure
        with full_precision(fused):
            return self.reconstruct(fused) + 0.5


class VGGLayer(nn.Module):
    """φ at one level."""

    def __init__(self, vgg: VGG, name: str) -> None:
        super().__init__()
        self.vgg = vgg
        self.name = name

    def forward(self, images: Tensor) -> Tensor:
        return self.vgg(images, [self.name])[self.name]


class Shrinker(nn.Module):
    """H_D: the mean of each square, plus a correction learned by one strided convolution per halving."""

    def __init__(self, factor: int, width: int = 16) -> None:
        super().__init__()
        self.factor = factor
        self.body = nn.Sequential()
        for inputs, outputs in pairwise([3] + [width] * (factor.bit_length() - 1)):
            self.body.extend([nn.Conv2d(inputs, outputs, 4, stride=2, padding=1), nn.LeakyReLU(0.2)])
        self.body.append(convolution(width, 3, gain=0))

    def forward(self, images: Tensor) -> Tensor:
        return functional.avg_pool2d(images, self.factor) + 0.1 * self.body(4 * images - 2)


class Critic(nn.Module):
    """D. It has no normalisation, as the gradient penalty needs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential()
        for inputs, outputs in pairwise([3, width, 2 * width, 4 * width, 4 * width]):
            self.body.extend([nn.Conv2d(inputs, outputs, 4, stride=2, padding=1), nn.LeakyReLU(0.2)])
        self.body.append(convolution(4 * width, 1))

    def forward(self, images: Tensor) -> Tensor:
        return self.body(2 * images - 1).float().sum((1, 2, 3))
