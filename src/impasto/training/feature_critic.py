"""A critic of VGG's features, which learns far sooner than a critic of pixels (Sauer et al. 2021)."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from impasto.training.layers import LEAK

WIDTH = 48


def _head(inputs: int, stride: int) -> nn.Sequential:
    return nn.Sequential(
        spectral_norm(nn.Conv2d(inputs, WIDTH, stride, stride)),
        nn.LeakyReLU(LEAK),
        spectral_norm(nn.Conv2d(WIDTH, WIDTH, 3)),
        nn.LeakyReLU(LEAK),
        spectral_norm(nn.Conv2d(WIDTH, 1, 1)),
    )


class FeatureCritic(nn.Module):
    """For each level of features, a map of how real each patch looks."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.heads = nn.ModuleList(_head(width, max(4 >> level, 1)) for level, width in enumerate(widths))

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        return [head(maps).float() for head, maps in zip(self.heads, levels, strict=True)]
