"""Homographies between images, with pixels' centres at whole numbers as in OpenCV."""

import math
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from impasto.raster.opencv import cv2
from impasto.raster.region import Region, Size

Matrix = NDArray[Any]


def stretch(source: Size, target: Size) -> Matrix:
    """From an image's pixels to those of its resized copy."""
    across, down = target.width / source.width, target.height / source.height
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def from_cells(cells: Region, side: int) -> Matrix:
    """From the samples of an array that holds `cells` to the pixels that they stand for."""
    return stretch(Size(1, 1), Size(side, side)) @ shift(cells.left, cells.top)


def magnification(matrix: Matrix) -> float:
    return math.sqrt(abs(np.linalg.det(matrix[:2, :2] / matrix[2, 2])))


def shift(right: float, down: float) -> Matrix:
    return np.array([[1, 0, right], [0, 1, down], [0, 0, 1]], np.float64)


def footprint(matrix: Matrix, region: Region) -> Region:
    """The rectangle around where a region lands."""
    corners = matrix @ np.array([(*corner, 1) for corner in product(region[::2], region[1::2])]).T
    places = corners[:2] / corners[2]
    return Region(*map(math.floor, places.min(axis=1)), *map(math.ceil, places.max(axis=1)))


def warp(
    image: NDArray[np.float32],
    to_image: Matrix,
    size: Size,
    kernel: int = cv2.INTER_LINEAR,
    border: int = cv2.BORDER_REPLICATE,
) -> NDArray[Any]:
    return cv2.warpPerspective(image, to_image, size, flags=kernel | cv2.WARP_INVERSE_MAP, borderMode=border)
