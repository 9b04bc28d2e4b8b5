"""The network that judges how worn a picture is."""

import torch
from torch import Tensor, nn

from impasto.raster.wear import Wear
from impasto.training.layers import LEAK, Cues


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
            nn.Conv2d(4 * width, 4 * width, 1), nn.LeakyReLU(LEAK), nn.Conv2d(4 * width, len(Wear()) + 1, 1)
        )

    def forward(self, small: Tensor) -> Tensor:
        cues = self.cues(small)
        detail = cues[:, 3:]
        # Compression shows in differences of a level or two, so those are magnified further.
        features = self.body(torch.cat([cues, (8 * detail).tanh(), (40 * detail).tanh().abs() - 0.5], 1))
        means, energies = (each.float().mean((2, 3), keepdim=True) for each in (features.relu(), features**2))
        return self.tail(torch.cat([means, (energies + 1e-3).log() / 2 + 1], 1))
