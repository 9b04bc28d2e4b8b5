import numpy as np
import torch

from impasto.methods.texture import bands
from impasto.training.band_networks import Fuser, compose


def test_the_fuser_cannot_paint_a_pattern():
    fuser = Fuser(8, 1)
    for parameter in fuser.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    flat, fine, chroma = torch.full((1, 3, 32, 32), 0.4), torch.zeros(1, 1, 64, 64), torch.zeros(1, 2, 32, 32)
    settings = torch.tensor([1.0, 3, 0, 0, 0.01]).view(1, 5, 1, 1)
    assert (compose(fuser(flat, fine, chroma, settings), fine) - 0.4).abs().max() < 1e-4


def test_training_composes_as_rendering_does():
    fused, fine = torch.rand(1, 4, 12, 20), torch.rand(1, 1, 24, 40)
    trained = compose(fused, fine)[0].numpy()
    rendered = bands.compose(fused[0].numpy(), fine[0].numpy())
    np.testing.assert_allclose(trained[:, 4:-4, 4:-4], rendered[:, 4:-4, 4:-4], atol=1e-5)
