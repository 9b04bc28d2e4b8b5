"""VGG's first layers for grey pictures, with half of the channels and so a quarter of the work.

Many of a layer's channels are nearly sums of the others. Those are left out, and the next layer takes the
sums in their place.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from impasto.pretrained.vgg import VGG
from impasto.raster.planes import as_grey, to_planes
from impasto.training.graphics import specimens

LAYERS = ("relu1_2", "relu2_2", "relu3_3", "relu4_1")
DEVIATION = 0.225  # Of the pictures that VGG learned from.


def telling_half(covariance: Tensor) -> list[int]:
    """Channels, each the one that best explains what those before it leave of all the others."""
    left = covariance.clone()
    chosen: list[int] = []
    for _ in range(max(len(left) // 2, 1)):
        explained = left.square().sum(0) / (left.diagonal() + 1e-9)
        explained[chosen] = -1
        chosen.append(best := int(explained.argmax()))
        left -= torch.outer(left[best], left[best]) / (left[best, best] + 1e-9)
    return chosen


class NarrowVGG(nn.Module):
    @torch.no_grad()
    def __init__(self, vgg: VGG) -> None:
        super().__init__()
        self.layers = nn.ModuleDict()
        greys = np.stack([as_grey(to_planes(each)) for each in specimens(16, 96)])
        features = (torch.from_numpy(greys) - 0.5) / DEVIATION
        sums, offsets = torch.ones(1, 3), torch.zeros(3)  # What the next layer expects, from what it gets.
        for name in list(vgg.layers)[: list(vgg.layers).index(LAYERS[-1]) + 1]:
            weight, bias = (vgg.get_parameter(f"layers.{name}.{part}").cpu() for part in ("weight", "bias"))
            weight, bias = torch.einsum("oiyx,ki->okyx", weight, sums), bias + weight.sum((2, 3)) @ offsets
            features = functional.conv2d(self._pooled(name, features), weight, bias, padding=1).relu()
            values = features.transpose(0, 1).flatten(1)
            covariance, mean = values.cov().double(), values.mean(1)
            kept = telling_half(covariance)
            sums = (torch.linalg.pinv(covariance[kept][:, kept]) @ covariance[kept]).float()
            offsets, unit = mean - mean[kept] @ sums, mean[kept].mean() + 1e-6
            features, sums = features[:, kept] / unit, sums * unit  # Responses are about 1 on average.
            self.layers[name] = nn.Conv2d(weight.shape[1], len(kept), 3, padding=1)
            self.layers[name].load_state_dict({"weight": weight[kept] / unit, "bias": bias[kept] / unit})
        self.widths = [len(self.get_parameter(f"layers.{name}.bias")) for name in LAYERS]
        self.requires_grad_(False)

    @staticmethod
    def _pooled(name: str, features: Tensor) -> Tensor:
        """By the mean, since the gradient of a maximum leaves a grid of dots."""
        return functional.avg_pool2d(features, 2) if name.endswith("_1") and name != "relu1_1" else features

    def forward(self, plane: Tensor) -> list[Tensor]:
        """The responses of `LAYERS` to luma whose mean is 0."""
        features, found = plane / DEVIATION, []
        for name, layer in self.layers.items():
            features = (
                layer(self._pooled(name, features)).contiguous(memory_format=torch.channels_last).relu_()
            )
            if name in LAYERS:
                found.append(features)
        return found
