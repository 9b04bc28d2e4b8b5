"""Synthesise a swatch: new paint, from noise, with the statistics of a sample (after Gatys et al. 2015)."""

import time

import numpy as np
import torch
from torch import Tensor

from impasto.pretrained.vgg import VGG
from impasto.raster.planes import LUMA_CHROMA, Pixels, Planes, to_pixels
from impasto.training.hardware import Hardware

LAYERS = ("relu1_1", "relu2_1", "relu3_1")
ROUND = 5  # Iterations between looks at the clock.
CHROMA_STEP = 0.4


def _noise_like(sample: Tensor, random: np.random.Generator) -> Tensor:
    """The sample's spectrum with random phases. That keeps a weave regular, and nothing of the drawing."""
    side = sample.shape[-1]
    fade = 10 * torch.hann_window(side, device=sample.device).clamp(max=0.1)
    phases = torch.fft.rfft2(sample.new_tensor(random.normal(size=(side, side)))).sgn()
    return torch.fft.irfft2(torch.fft.rfft2(sample * fade * fade[:, None]) * phases)


def synthesise(
    planes: Planes,
    vgg: VGG,
    hardware: Hardware,
    iterations: int,
    deadline: float,
    random: np.random.Generator,
) -> Pixels:
    def statistics(image: Tensor) -> list[tuple[Tensor, Tensor]]:
        with hardware.autocast():
            levels = vgg(image.contiguous(memory_format=torch.channels_last), LAYERS).values()
            rows = [maps[0, :, 2:-2, 2:-2].permute(1, 2, 0).flatten(0, 1) for maps in levels]
            means = [each.mean(0, dtype=torch.float32) for each in rows]
            centred = [each - mean.to(each.dtype) for each, mean in zip(rows, means, strict=True)]
            return [
                (mean, (each.T @ each).float() / len(each)) for mean, each in zip(means, centred, strict=True)
            ]

    sample = hardware.put(planes[None])
    colour = sample.mean((2, 3), keepdim=True)
    start, targets = colour + _noise_like(sample - colour, random), statistics(sample)

    # Steps are taken in a space where paint is about white noise, which L-BFGS crosses quickly.
    side = sample.shape[-1]
    frequencies = torch.hypot(torch.fft.fftfreq(side)[:, None], torch.fft.rfftfreq(side)).to(sample.device)
    reach = 0.1 * (sample - colour).std() / (frequencies + 0.02)
    to_rgb = sample.new_tensor(np.linalg.inv(LUMA_CHROMA) * (1, CHROMA_STEP, CHROMA_STEP))
    change = torch.zeros(sample.shape, device=sample.device, requires_grad=True)

    def swatch() -> Tensor:
        return start + torch.einsum(
            "dc,bcyx->bdyx", to_rgb, torch.fft.irfft2(torch.fft.rfft2(change) * reach)
        )

    def distance() -> Tensor:
        loss = start.new_zeros(())
        for (mean, spread), (wanted_mean, wanted) in zip(statistics(swatch()), targets, strict=True):
            size = wanted.trace() + 1e-6
            loss += (
                1e4 * ((mean - wanted_mean).square().sum() + (spread - wanted).square().sum() / size) / size
            )
        (change.grad,) = torch.autograd.grad(loss, change)
        return loss

    optimiser = torch.optim.LBFGS([change], max_iter=ROUND, max_eval=2 * ROUND, history_size=20)
    for _ in range(iterations // ROUND):
        if time.monotonic() < deadline:
            optimiser.step(distance)
    return to_pixels(swatch()[0].detach().nan_to_num().cpu().numpy())
