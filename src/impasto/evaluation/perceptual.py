"""LPIPS (Zhang et al. 2018, VGG trunk) and DISTS (Ding et al. 2020), with their published weights."""

from collections.abc import Callable, Iterator
from importlib.metadata import distribution

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from impasto.errors import InputError, ModelError
from impasto.pretrained.vgg import load_vgg, max_pool
from impasto.raster.planes import Planes, size_of

LAYERS = ("relu1_2", "relu2_2", "relu3_3", "relu4_3", "relu5_3")
WIDTHS = (64, 128, 256, 512, 512)
TILE = 1024
MARGIN = 112  # More than relu5_3 sees, so a picture scores the same in tiles as whole.


def _published(path: str) -> dict[str, Tensor]:
    """A small file of weights from the torchmetrics package."""
    location = distribution("torchmetrics").locate_file(f"torchmetrics/functional/image/{path}")
    return torch.load(str(location), map_location="cpu", weights_only=True)


def _energy_pool(maps: Tensor) -> Tensor:
    """DISTS's stand-in for max pooling: the root of a Hann-weighted mean square."""
    hann = torch.hann_window(5, periodic=False)[1:-1] / 2
    kernels = (hann[:, None] * hann).repeat(maps.shape[1], 1, 1, 1)
    return torch.sqrt(
        functional.conv2d(maps.square(), kernels, stride=2, padding=1, groups=maps.shape[1]) + 1e-12
    )


class Perceptual:
    def __init__(self, vgg: str) -> None:
        self._vgg = load_vgg(vgg)
        if "relu3_4" in self._vgg.layers or len(self._vgg.get_parameter("layers.relu1_1.bias")) != WIDTHS[0]:
            raise ModelError(f"{vgg}: LPIPS and DISTS are defined on VGG16; give its weights")
        lpips, dists = _published("lpips_models/vgg.pth"), _published("dists_models/weights.pt")
        self._lpips = torch.cat(
            [lpips[f"lin{level}.model.1.weight"].flatten() for level in range(len(LAYERS))]
        ).double()
        self._dists = torch.stack([dists["alpha"].flatten(), dists["beta"].flatten()]).double()

    def _tiles(
        self, result: Planes, truth: Planes, pool: Callable[[Tensor], Tensor]
    ) -> Iterator[list[Tensor]]:
        """For each tile, the pixels and each layer's maps, as (2, channels, positions)."""
        whole = size_of(truth).region
        if min(whole.size) < 32:
            raise InputError("it needs 32 pixels a side")
        for square in whole.squares(TILE):
            window = square.grown(MARGIN) & whole
            pair = torch.from_numpy(np.stack([result[:, *window.slices], truth[:, *window.slices]]))
            maps = self._vgg(pair.contiguous(memory_format=torch.channels_last), LAYERS, pool)
            inner = square.shifted(-window.left, -window.top)
            levels = [(pair, 1), *((maps[name], 2**level) for level, name in enumerate(LAYERS))]
            yield [values[:, :, *inner.cells(step).slices].flatten(2) for values, step in levels]

    def _means(self, tiles: Iterator[list[Tensor]], terms: Callable[[Tensor], list[Tensor]]) -> Tensor:
        """(terms, channels of every level): each term's mean over all positions."""
        sums, counts = torch.zeros((), dtype=torch.float64), torch.zeros(())
        for levels in tiles:
            sums = sums + torch.cat(
                [torch.stack([term.sum(-1).double() for term in terms(pair)]) for pair in levels], dim=1
            )
            counts = counts + torch.cat([torch.full(pair.shape[1:2], pair.shape[2]) for pair in levels])
        return sums / counts

    @torch.inference_mode()
    def lpips(self, result: Planes, truth: Planes) -> float:
        def squared_gap(pair: Tensor) -> list[Tensor]:
            unit = pair / (pair.norm(dim=1, keepdim=True) + 1e-10)
            return [(unit[0] - unit[1]).square()]

        return float(self._means(self._tiles(result, truth, max_pool), squared_gap)[0, 3:] @ self._lpips)

    @torch.inference_mode()
    def dists(self, result: Planes, truth: Planes) -> float:
        def moments(pair: Tensor) -> list[Tensor]:
            x, y = pair.double()
            return [x, y, x * y, x * x + y * y]

        x, y, product, power = self._means(self._tiles(result, truth, _energy_pool), moments)
        texture = (2 * x * y + 1e-6) / (x**2 + y**2 + 1e-6)
        structure = (2 * (product - x * y) + 1e-6) / (power - x**2 - y**2 + 1e-6)
        return float(1 - (self._dists * torch.stack([texture, structure])).sum() / self._dists.sum())
