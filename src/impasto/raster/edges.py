"""Make edges steeper, without the rings that an unsharp mask leaves beside them."""

import math

import numpy as np

from impasto.raster.opencv import cv2
from impasto.raster.planes import Planes, Reader
from impasto.raster.region import Region


def _ranges(planes: Planes, reach: int) -> tuple[Planes, Planes]:
    """The lowest and highest values around each pixel. They are wrong within `reach` of the border."""
    stacked, around = planes.reshape(-1, planes.shape[2]), np.ones((2 * reach + 1,) * 2, np.uint8)
    lowest, highest = (
        np.asarray(extreme(stacked, around), np.float32) for extreme in (cv2.erode, cv2.dilate)
    )
    return lowest.reshape(planes.shape), highest.reshape(planes.shape)


def steepened(read: Reader, region: Region, sigma: float, amount: float, faint: float) -> Planes:
    """A region after an unsharp mask, in which no value leaves the range of those around it.

    `sigma` is about half the width of an edge, in pixels. A step whose height is `faint` gets half of the
    effect, so that soft forms stay soft.
    """
    if not amount:
        return read(region)
    margin = math.ceil(2.5 * sigma)
    window = region.grown(margin)
    planes = read(window)
    lowest, highest = _ranges(planes, max(round(1.5 * sigma), 1))
    height = np.square((highest - lowest).max(axis=0))
    blurred = cv2.GaussianBlur(planes.reshape(-1, planes.shape[2]), (2 * margin + 1,) * 2, sigma)
    result = planes - blurred.reshape(planes.shape)
    result *= amount * height / (height + faint**2)
    result += planes
    return np.minimum(np.maximum(result, lowest, out=result), highest, out=result)[:, *region.within(window)]
