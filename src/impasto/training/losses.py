"""The paper's losses (Eq. 4–10), and four that the default model adds."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from impasto.raster.planes import LUMA

PENALTY_WEIGHT = 10  # WGAN-GP's λ (Gulrajani et al. 2017).

Network = Callable[[Tensor], Tensor]


def reconstruction(result: Tensor, truth: Tensor) -> Tensor:
    """Eq. 7, per value."""
    return functional.l1_loss(result, truth)


def haar_hh(maps: Tensor) -> Tensor:
    """The diagonal band of Eq. 4, at half the size."""
    return (maps[..., ::2, ::2] - maps[..., ::2, 1::2] - maps[..., 1::2, ::2] + maps[..., 1::2, 1::2]) / 2


def gram(maps: Tensor) -> Tensor:
    """Each pair of channels' mean product."""
    rows = maps.flatten(2)
    return rows @ rows.mT / rows.shape[-1]


def texture(levels: Sequence[Tensor], targets: Sequence[Tensor], *, wavelet: bool) -> Tensor:
    """Eq. 5, with the wavelet on the feature maps of both sides (§5.1), and λ_l = 1 / channels."""
    distances = []
    for maps, target in zip(levels, targets, strict=True):
        difference = gram(haar_hh(maps)) - gram(haar_hh(target)) if wavelet else gram(maps) - gram(target)
        distances.append(torch.linalg.matrix_norm(difference).mean() / maps.shape[1])
    return torch.stack(distances).sum()


def degradation(result: Tensor, small: Tensor, shrinker: Network) -> Tensor:
    """Eq. 6, per value."""
    return functional.l1_loss(shrinker(result), small)


def perceptual(maps: Tensor, truth_maps: Tensor) -> Tensor:
    """Eq. 8: the mean over channels of each map's Frobenius distance."""
    return torch.linalg.matrix_norm(maps - truth_maps).mean()


def adversarial(result: Tensor, critic: Network) -> Tensor:
    """Eq. 10."""
    return -critic(result).mean()


def critic_loss(result: Tensor, truth: Tensor, critic: Network, blend: Tensor) -> Tensor:
    """Eq. 9 negated, plus the gradient penalty at `blend` of the way from each result to its truth."""
    between = torch.lerp(result, truth, blend[:, None, None, None]).detach().requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    penalty = (slope.flatten(1).norm(dim=1) - 1).square().mean()
    return critic(result).mean() - critic(truth).mean() + PENALTY_WEIGHT * penalty


def luma(images: Tensor) -> Tensor:
    return (images * images.new_tensor(LUMA.tolist())[:, None, None]).sum(1, keepdim=True)


def blur(maps: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur, weighted anew at the borders."""

    def matrix(length: int) -> Tensor:
        position = torch.arange(length, device=maps.device)
        distance = (position[:, None] - position).abs() / sigma
        return (-0.5 * distance**2).masked_fill(distance > 4, -torch.inf).softmax(dim=1)

    return matrix(maps.shape[-2]) @ maps @ matrix(maps.shape[-1]).T


def _squared_slope(truth: Tensor) -> Tensor:
    down, across = torch.gradient(blur(luma(truth), 3), dim=(2, 3))
    return down**2 + across**2


def _drawing_error(result: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    """For each sample, the weighted mean square of luma with the grain blurred away."""
    error = blur(luma(result - truth), 1.5) ** 2
    return (weights * error).sum((1, 2, 3)) / weights.sum((1, 2, 3))


def contour(result: Tensor, truth: Tensor) -> Tensor:
    """The drawing's error, weighted to edges."""
    return (_drawing_error(result, truth, _squared_slope(truth) + 1e-7) + 1e-9).sqrt().mean()


def fraying(result: Tensor, plain: Tensor, truth: Tensor, steep: Tensor) -> Tensor:
    """For each sample, how much worse than `plain` its edges are drawn, times their share of its area."""
    edges = (_squared_slope(truth) > steep**2) + 1e-6
    after, before = (_drawing_error(each, truth, edges) + 1e-6 for each in (result, plain))
    return (after / before).log() * edges.mean((1, 2, 3))


def likeness(maps: Tensor, truth_maps: Tensor) -> Tensor:
    """For each sample, the distance between features as a share of their size, so that calm paint counts too.

    The size is that of both sides. With the truth's alone, too little texture would be the safe mistake.
    """
    error, ours, theirs = (
        (each * each).flatten(1).sum(1, dtype=torch.float32) for each in (maps - truth_maps, maps, truth_maps)
    )
    return (2 * error / (ours + theirs + 1e-6) + 1e-9).sqrt()


def style(maps: Tensor, truth_maps: Tensor) -> Tensor:
    """The same for their Gram matrices, which ignore where each feature lies."""
    return likeness(gram(maps).float(), gram(truth_maps).float())
