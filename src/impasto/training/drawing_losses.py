"""The losses of the drawing network and of the wear estimator."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from impasto.training.losses import blur, luma

BLOCK = 8  # The side of JPEG's blocks.


def chroma(result: Tensor, truth: Tensor) -> Tensor:
    """The error in colour alone. Compression spares it least, and where it bleeds the eye sees blur."""
    error = result - truth
    return (error - luma(error)).abs().mean()


def repair(result: Tensor, truth: Tensor, factor: int) -> Tensor:
    """The error and its slopes at the input's size, where lost grain does not drown blocks and rings."""
    error = functional.avg_pool2d(result - truth, factor)
    return error.abs().mean() + error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()


def blocks(result: Tensor, truth: Tensor, factor: int) -> Tensor:
    """How unevenly slopes are shared among the rows and columns of JPEG's blocks, wherever those lie.

    A faint step adds little to the plain error, but the eye follows a row of them.
    """
    pair = functional.avg_pool2d(torch.cat([result, truth]), factor)
    errors = []
    for images in (pair, pair.mT):
        slopes = images.diff().abs().mean((1, 2))
        phases = torch.stack([slopes[:, start::BLOCK].mean(1) for start in range(BLOCK)], 1)
        usual = phases.mean(1, keepdim=True).detach() + 1e-3
        ours, theirs = ((phases - phases.mean(1, keepdim=True)) / usual).chunk(2)
        errors.append(torch.mean(usual[: len(ours)] * (ours - theirs) ** 2))
    return torch.stack(errors).sum()


def _without_direction(band: Tensor, sigma: float) -> Tensor:
    """From 0 along a line to 1 where slopes run every way, by the structure tensor."""
    down, across = torch.gradient(band, dim=(2, 3))
    first, second, both = blur(torch.cat([down**2, across**2, down * across], 1), sigma).split(1, dim=1)
    return 1 - torch.hypot(first - second, 2 * both) / (first + second + 1e-12)


def even_grain(plane: Tensor) -> Tensor:
    """The detail with no direction that a picture has all over, by a Wiener filter on two bands.

    It belongs to the surface. An inventor that is asked for it draws chalk and stipple as curling lines.
    """
    smoother = blur(plane, 1)
    grains = []
    for band, reach, share in ((plane - smoother, 2, 1), (smoother - blur(plane, 2), 4, 0.5)):
        energy = blur(band.square(), reach)
        usual = (energy * _without_direction(band, reach)).flatten(1).median(1).values.view(-1, 1, 1, 1)
        grains.append(share * band * (1.5 * usual / (energy + 1e-9)).clamp(max=1))
    return torch.stack(grains).sum(0)


def restraint(invented: Tensor, faithful: Tensor, truth: Tensor) -> Tensor:
    """The error in units of the faithful drawing's, so that nothing is invented where that is right."""
    return torch.mean((invented - truth).abs() / (blur((faithful - truth).abs(), 2) + 1 / 255))


def mesh(error: Tensor, factor: int) -> Tensor:
    """What repeats from one input pixel to the next. It is a network's cheapest imitation of texture."""
    phases = functional.pixel_unshuffle(error - blur(error, factor / 2), factor)
    return functional.avg_pool2d(phases, 8, 4).square().mean(1).add(1e-9).sqrt().mean()


def perceptual(levels: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    """At each place, the distance between features as a share of their size, so that blur does not pay."""
    errors = []
    for maps, target in zip(levels, targets, strict=True):
        error, ours, theirs = (
            each.square().sum(1, dtype=torch.float32) for each in (maps - target, maps, target)
        )
        errors.append(torch.mean(error / (ours + theirs + theirs.mean((1, 2), keepdim=True) / 2 + 1e-6)))
    return torch.stack(errors).mean()


def outscored(scores: Sequence[Tensor], rivals: Sequence[Tensor]) -> Tensor:
    """How far each patch is judged less real than its rival in the same place (Jolicoeur-Martineau 2019)."""
    pairs = zip(scores, rivals, strict=True)
    return torch.stack([functional.softplus(rival - score).mean() for score, rival in pairs]).mean()


def wear(estimate: Tensor, truth: Tensor) -> Tensor:
    """Of the log-odds that a picture is worn and, if it is, of each measure."""
    measures, odds = estimate.split([truth.shape[1], 1], dim=1)
    is_worn = truth.any(1, keepdim=True).float()
    error = functional.smooth_l1_loss(measures, truth, reduction="none", beta=0.2)
    return torch.mean(is_worn * error) + 0.1 * functional.binary_cross_entropy_with_logits(odds, is_worn)
