"""A picture's smooth part and its high band, and patches of them."""

import math

import numpy as np
from numpy.typing import NDArray

from impasto.raster.opencv import cv2
from impasto.raster.planes import Plane
from impasto.raster.resample import REACH, cubic

Patches = NDArray[np.float32]
"""(side, side, count): each pixel of all patches lies together, which suits NumPy's loops."""

CONTRAST_FLOOR = 1.5 / 255


def smoothing_kernel(factor: float) -> Plane:
    """The mean effect of shrinking by a factor and enlarging again, both by bicubic interpolation."""
    fine, reach = 8, math.ceil(2 * REACH * factor)
    once = cubic(np.arange(-reach * fine, reach * fine + 1) / (fine * factor))
    twice = np.convolve(once, once, mode="same")[fine:-fine:fine]
    return (twice / twice.sum()).astype(np.float32)


def smoothed(plane: Plane, kernel: Plane) -> Plane:
    """Y' in the paper."""
    return np.asarray(cv2.sepFilter2D(plane, -1, kernel, kernel, borderType=cv2.BORDER_REPLICATE), np.float32)


def cut(plane: Plane, tops: NDArray[np.intp], lefts: NDArray[np.intp], side: int) -> Patches:
    """The patch at every pairing of a top with a left, row by row."""
    offsets, first = np.arange(side)[:, None], tops.min()
    # Columns first, since patches share rows, and whole rows are quick to copy.
    columns = plane[first : tops.max() + side].take(lefts + offsets, axis=1)
    return columns[(tops - first + offsets)[:, None], offsets].reshape(side, side, -1)


def listed(patches: Patches) -> Plane:
    """(count, side²), which suits matrix products."""
    return transposed(patches.reshape(-1, patches.shape[-1]))


def transposed(matrix: Plane) -> Plane:
    """As a copy. OpenCV makes it several times faster than NumPy."""
    return np.asarray(cv2.transpose(matrix), np.float32)


def dot(first: Patches, second: Patches) -> Plane:
    return np.einsum("ijn,ijn->n", first, second)


def normalised(patches: Patches) -> tuple[Patches, Plane]:
    """Without their means and at about unit contrast, and the contrast that they had."""
    centred = patches - patches.mean(axis=(0, 1))
    contrast = np.sqrt(dot(centred, centred) / len(patches) ** 2 + CONTRAST_FLOOR**2)
    return centred / contrast, contrast
