"""The losses of the drawing network and of the wear estimator."""

import torch
from torch import Tensor
from torch.nn import functional

from impasto.training.losses import blur, luma


def chroma(result: Tensor, truth: Tensor) -> Tensor:
    """The error in colour alone. Compression spares it least, and where it bleeds the eye sees blur."""
    error = result - truth
    return (error - luma(error)).abs().mean()


def repair(result: Tensor, truth: Tensor, factor: int) -> Tensor:
    """The error and its slopes at the input's size, where lost grain does not drown blocks and rings."""
    error = functional.avg_pool2d(result - truth, factor)
    return error.abs().mean() + error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()


def _bends(plane: Tensor, gap: int) -> Tensor:
    """The local strength of a plane's curvature in four directions, between pixels `gap` apart."""
    kernels = plane.new_zeros(4, 9)
    kernels[:, 4] = 0.5
    for direction in range(4):
        kernels[direction, [direction, 8 - direction]] = -0.25
    bends = functional.conv2d(plane, kernels.view(4, 1, 3, 3), dilation=gap)
    return (functional.avg_pool2d(functional.avg_pool2d(bends.square(), 4), 2, stride=1) + 1e-6).sqrt()


def lines(plane: Tensor, truth: Tensor) -> Tensor:
    """Asks for lines and edges as strong as the truth's and running the same way, wherever exactly they lie.

    What the truth has in all directions alike is grain, and is left out, or it would be answered with dots.
    """
    errors = []
    for gap in (1, 2, 4):
        if gap > 1:
            plane, truth = (blur(each, 0.35 * gap) for each in (plane, truth))
        ours, theirs = _bends(plane, gap), _bends(truth, gap)
        grain, own_grain = (each.amin(1, keepdim=True) for each in (theirs, ours.detach()))
        wanted = (theirs**2 - (grain**2 - own_grain**2).clamp(min=0)).clamp(min=0).sqrt()
        errors.append((ours - wanted).abs().mean())
    return torch.stack(errors).sum()


def wear(estimate: Tensor, truth: Tensor) -> Tensor:
    """Of the log-odds that a picture is worn and, if it is, of each measure."""
    measures, odds = estimate.split([truth.shape[1], 1], dim=1)
    is_worn = truth.any(1, keepdim=True).float()
    error = functional.smooth_l1_loss(measures, truth, reduction="none", beta=0.2)
    return torch.mean(is_worn * error) + 0.1 * functional.binary_cross_entropy_with_logits(odds, is_worn)
