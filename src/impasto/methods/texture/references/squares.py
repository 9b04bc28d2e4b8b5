"""Cut thousands of small squares from a grey picture at once, at any size and turn, to compare them."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from impasto.raster.geometry import Matrix, stretch
from impasto.raster.opencv import cv2
from impasto.raster.planes import Plane, Planes
from impasto.raster.region import Size

SIZE_STEP = 1.18
LEVELS_APART = 8  # A level is shrunk from one that is about four times as wide, which aliases little.
FINE, COARSE = 0.55, 1.0  # In samples. A wider band lets the few largest forms decide a match.
REACH = 2  # Over which the band's strength is evened.
FAINTEST = 0.01  # A variance, in levels from 0 to 255.

Places = NDArray[np.float32]
"""(n, 2, 3): each leads to an image's pixels from a square whose centre is 0 and whose side is 1."""


def similarities(centres: NDArray[Any], sides: NDArray[Any]) -> Places:
    """From complex numbers, so that a side has both a length and a direction."""
    rows = [[sides.real, -sides.imag, centres.real], [sides.imag, sides.real, centres.imag]]
    return np.array(rows, np.float32).transpose(2, 0, 1)


def moved(places: Places, stretching: Matrix) -> Places:
    """The same places in a resized copy of their image."""
    factors, offsets = np.diag(stretching)[:2, None], stretching[:2] * (0, 0, 1)
    return (places * factors + offsets).astype(np.float32)


@cache
def grid(side: int) -> Plane:
    """(3, side²): a square's samples, as homogeneous points."""
    rows, columns = (np.indices((side, side)).reshape(2, -1) - (side - 1) / 2) / side
    return np.array([columns, rows, np.ones_like(rows)], np.float32)


def sampled(image: Plane, places: Places, side: int, kernel: int = cv2.INTER_LINEAR) -> Planes:
    columns, rows = (places[:, axis] @ grid(side) for axis in (0, 1))
    samples = cv2.remap(image, columns, rows, kernel, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(samples, np.float32).reshape(-1, side, side)


def resized(plane: NDArray[Any], size: Size) -> Plane:
    samples = cv2.resize(plane.astype(np.float32, copy=False), size, interpolation=cv2.INTER_AREA)
    return np.asarray(samples, np.float32)


@cache
def _gaussian(side: int, sigma: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(np.eye(side, dtype=np.float32), (0, 1), sigma), np.float32)


def _blurred(grey: Planes, sigma: float) -> Planes:
    if grey.ndim == 2:
        return np.asarray(cv2.GaussianBlur(grey, (0, 0), sigma), np.float32)
    matrix = _gaussian(grey.shape[1], sigma)  # One product serves a whole stack of squares.
    return matrix.T @ (grey.reshape(-1, len(matrix)) @ matrix).reshape(grey.shape)


def evened(grey: Planes) -> Planes:
    """Fine detail at one strength everywhere, so that neither light nor a single edge decides a match.

    `grey` is one image, or a stack of squares.
    """
    band = _blurred(grey, FINE) - _blurred(grey, COARSE)
    return band / np.sqrt(_blurred(band * band, REACH) + FAINTEST)


class Pyramid:
    """A picture at sizes that lie `SIZE_STEP` apart."""

    def __init__(self, grey: Plane) -> None:
        self.size, self.levels = Size(*grey.shape[::-1]), [grey]
        while min(self.levels[-1].shape) > 8:
            larger = self.levels[max(len(self.levels) - LEVELS_APART, 0)]
            self.levels.append(resized(larger, self.size.shrunk(SIZE_STEP ** len(self.levels))))

    def squares(self, places: Places, side: int) -> Planes:
        """Each comes from a level that is a little finer than its samples, since interpolation blurs."""
        gaps = np.hypot(*places[..., 0].T).clip(min=1) / side
        numbers = (np.log(gaps) / math.log(SIZE_STEP) - 1).round().clip(0, len(self.levels) - 1).astype(int)
        squares = np.empty((len(places), side, side), np.float32)
        for number in set(numbers.tolist()):
            level, own = self.levels[number], numbers == number
            to_level = stretch(self.size, Size(*level.shape[::-1]))
            squares[own] = sampled(level, moved(places[own], to_level), side)
        return squares
