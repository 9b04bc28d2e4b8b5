"""How colour goes with luma from place to place. Compression keeps colour at half size, and blotches it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.raster.planes import LUMA_CHROMA
from impasto.training.layers import full_precision, mixed

WINDOW = 7  # Input pixels.
LEAST_VARIANCE = 3e-4  # Luma that varies less than this says little about colour.


def _mean(maps: Tensor, side: int) -> Tensor:
    return functional.avg_pool2d(maps, side, 1, side // 2, count_include_pad=False)


class ColourFit(nn.Module):
    """A guided filter (He et al. 2013), which fits chroma as a straight line of luma in each window."""

    mixing: Tensor
    unmixing: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mixing", torch.from_numpy(LUMA_CHROMA), persistent=False)
        self.register_buffer("unmixing", self.mixing.inverse()[:, 1:], persistent=False)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The RGB that goes with a step of luma, and four cues: the fit's slopes, and what it corrects."""
        with full_precision(images):
            sharp, chroma = mixed(self.mixing, images).split([1, 2], dim=1)
            luma = _mean(sharp, 3)  # As blurred as compression leaves chroma.
            means = _mean(torch.cat([luma, chroma, luma * luma, luma * chroma], 1), WINDOW)
            mean_luma, mean_chroma, squares, products = means.split([1, 2, 1, 2], dim=1)
            slope = (products - mean_luma * mean_chroma) / (squares - mean_luma**2 + LEAST_VARIANCE)
            slope, offset = _mean(torch.cat([slope, mean_chroma - slope * mean_luma], 1), 3).split(2, dim=1)
            return mixed(self.unmixing, slope), torch.cat([slope, 16 * (slope * sharp + offset - chroma)], 1)
