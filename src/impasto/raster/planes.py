"""The two layouts of image data, and the way between them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from impasto.raster.opencv import cv2
from impasto.raster.region import Region, Size

Pixels = NDArray[np.unsignedinteger[Any]]
"""(height, width, channels) in 8 or 16 bits, as files hold them."""

Planes = NDArray[np.float32]
"""(channels, height, width) in floats, as the methods compute. Colours run from 0 to 1."""

Plane = NDArray[np.float32]
"""One of those channels."""

Reader = Callable[[Region], Planes]
"""An image that gives any region when asked, whether it holds it or must compute it."""

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
LUMA_CHROMA = np.array([LUMA, [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)


def size_of(planes: Planes) -> Size:
    return Size(planes.shape[-1], planes.shape[-2])


def pixel_size(pixels: Pixels) -> Size:
    return Size(pixels.shape[1], pixels.shape[0])


def to_planes(pixels: Pixels) -> Planes:
    planes = pixels.transpose(2, 0, 1).astype(np.float32, order="C")
    planes /= np.iinfo(pixels.dtype).max
    return planes


def read_planes(pixels: Pixels, region: Region) -> Planes:
    return to_planes(pixels[region.slices])


def to_pixels(planes: Planes, out: Pixels | None = None) -> Pixels:
    """Round to 8 bits, or to the type of `out`."""
    pixels = np.empty((*planes.shape[1:], len(planes)), np.uint8) if out is None else out
    white, depth = np.iinfo(pixels.dtype).max, cv2.CV_8U if pixels.itemsize == 1 else cv2.CV_16U
    # OpenCV scales, rounds and clips in one pass.
    levels = [cv2.addWeighted(plane, white, plane, 0, 0, dtype=depth) for plane in planes]
    cv2.merge(levels, dst=pixels)
    return pixels


def as_rgb(planes: Planes) -> Planes:
    return planes if len(planes) == 3 else planes.repeat(3, axis=0)


def as_luma_chroma(planes: Planes) -> Planes:
    return (LUMA_CHROMA @ planes.reshape(3, -1)).reshape(planes.shape)


def as_grey(planes: Planes) -> Planes:
    return planes if len(planes) == 1 else np.einsum("c,cyx->yx", LUMA, planes)[None]
