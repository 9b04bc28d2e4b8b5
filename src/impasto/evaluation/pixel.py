"""PSNR and SSIM on BT.601 luma, as super-resolution papers report them."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.raster.planes import LUMA, Planes

Doubles = NDArray[np.float64]

MAX_PSNR = 100.0  # Identical pictures would score infinity, which neither JSON nor a mean can hold.
SSIM_WINDOW = 11
STRIP_PIXELS = 2**20  # Large pictures are measured in strips, to bound the float64 copies.


def studio_luma(planes: Planes) -> Doubles:
    """Y from 16 to 235, as MATLAB's `rgb2ycbcr` gives it."""
    return 16 + 219 * np.einsum("c,cyx->yx", LUMA, planes, dtype=np.float64)


def gaussian(size: int, sigma: float) -> Doubles:
    taps = np.exp(-0.5 * ((np.arange(size) - size // 2) / sigma) ** 2)
    return taps / taps.sum()


def smooth(plane: Doubles, taps: Doubles) -> Doubles:
    """Filter both axes, keeping only the positions where the whole window fits."""
    for axis in (0, 1):
        plane = sliding_window_view(plane, len(taps), axis=axis) @ taps
    return plane


def _strips(planes: Planes, overlap: int = 0) -> Iterator[Doubles]:
    height, width = planes.shape[1:]
    rows = max(STRIP_PIXELS // width, 64)
    return (studio_luma(planes[:, top : top + rows + overlap]) for top in range(0, height - overlap, rows))


def psnr(result: Planes, truth: Planes) -> float:
    """In decibels."""
    error = sum(np.square(a - b).sum() for a, b in zip(_strips(result), _strips(truth), strict=True))
    return min(10 * math.log10(255**2 * truth[0].size / error), MAX_PSNR) if error else MAX_PSNR


def ssim(result: Planes, truth: Planes) -> float:
    """Wang et al. (2004), with that paper's settings: an 11×11 Gaussian window of σ = 1.5."""
    taps = gaussian(SSIM_WINDOW, 1.5)
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    total, count = 0.0, 0
    for a, b in zip(_strips(result, SSIM_WINDOW - 1), _strips(truth, SSIM_WINDOW - 1), strict=True):
        mean_a, mean_b = smooth(a, taps), smooth(b, taps)
        product, power = mean_a * mean_b, mean_a**2 + mean_b**2
        covariance, variances = smooth(a * b, taps) - product, smooth(a * a + b * b, taps) - power
        total += float(((2 * product + c1) * (2 * covariance + c2) / ((power + c1) * (variances + c2))).sum())
        count += product.size
    return total / count
