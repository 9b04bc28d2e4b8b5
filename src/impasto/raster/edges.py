"""Make edges steeper, without the rings that an unsharp mask leaves beside them."""

import math

import numpy as np

from impasto.raster.opencv import cv2
from impasto.raster.planes import Planes, Reader
from impasto.raster.region import Region

FAINT = 0.08  # A step of this height gets half of the effect, so that soft forms stay soft.


def _ranges(planes: Planes, reach: int) -> tuple[Planes, Planes]:
    """The lowest and highest values around each pixel. They are wrong within `reach` of the border."""
    stacked, around = planes.reshape(-1, planes.shape[2]), np.ones((2 * reach + 1,) * 2, np.uint8)
    lowest, highest = (
        np.asarray(extreme(stacked, around), np.float32) for extreme in (cv2.erode, cv2.dilate)
    )
    return lowest.reshape(planes.shape), highest.reshape(planes.shape)


def steepened(
    read: Reader, region: Region, sigma: float, amount: float, added: float = 0, slack: float = 0
) -> Planes:
    """A region in RGB after an unsharp mask, in which no value leaves the range of those around it.

    `sigma` is about half the width of an edge, in pixels. If `read` gives a fourth plane, `added` times that
    is added as luma. It may take a value out of the range by `slack` in faint detail, and less at an edge.
    """
    if not amount and not added:
        return read(region)[:3]
    margin = math.ceil(2.5 * sigma)
    window = region.grown(margin)
    planes = read(window)
    colours = planes[:3]
    lowest, highest = _ranges(colours, max(round(1.5 * sigma), 1))
    height = np.square((highest - lowest).max(axis=0))
    is_edge = height / (height + FAINT**2)
    blurred = cv2.GaussianBlur(colours.reshape(-1, colours.shape[2]), (2 * margin + 1,) * 2, sigma)
    result = colours - blurred.reshape(colours.shape)
    result *= amount * is_edge
    result += colours
    if added and len(planes) == 4:
        result += added * planes[3]
        room = added * slack * (1 - is_edge)
        lowest -= room
        highest += room
    return np.minimum(np.maximum(result, lowest, out=result), highest, out=result)[:, *region.within(window)]
