"""JPEG's marks on a picture: measuring them from its pixels, and making them."""

import io
from itertools import product

import numpy as np
import PIL.Image
import PIL.ImageFilter
from numpy.typing import NDArray

from impasto.raster.planes import Pixels, as_grey, pixel_size, to_planes

SIDE = 8
MAX_BLOCKS = 32  # A side of the grid of blocks that is sampled.
MIN_WITNESSES = 2
ROUNDING = 2.6  # Rounding a smooth block to whole levels makes coefficients up to this size.
CAREFUL = 90  # A JPEG above this quality is taken at its word on sharpness.
MAX_QUALITY = 96  # Above it, the damage is no larger than rounding to 8 bits.

# The slowest cosines' steps at quality 50 (ITU T.81, table K.1), evened out so that a turn changes nothing.
_TABLE = np.array(
    [
        [16, 11, 10, 16, 24],
        [12, 12, 14, 19, 26],
        [14, 13, 16, 24, 40],
        [14, 17, 22, 29, 51],
        [18, 22, 37, 56, 68],
    ]
)
STANDARD_STEPS = np.sqrt(_TABLE * _TABLE.T).ravel()

_COSINES = np.cos(np.outer(np.arange(len(_TABLE)), np.arange(SIDE) + 0.5) * np.pi / SIDE) / 2
_COSINES[0] /= np.sqrt(2)
_PLAIN_SUMS = (np.indices(_TABLE.shape) % 4 == 0).all(axis=0).ravel()  # These come in steps in any line art.
_BINS_PER_LEVEL = 4
_LEVELS = np.arange(256 * _BINS_PER_LEVEL) / _BINS_PER_LEVEL
_STEPS = np.arange(2, 128)


def coarseness(quality: int) -> float:
    """How many times the standard steps are scaled at one of libjpeg's qualities."""
    return 2 - quality / 50 if quality >= 50 else 50 / quality


def _lines(start: int, length: int) -> list[int]:
    firsts = range(start, length - SIDE + 1, SIDE * -(-length // (SIDE * MAX_BLOCKS)))
    return [first + line for first in firsts for line in range(SIDE)]


def _coefficients(pixels: Pixels, top: int, left: int) -> NDArray[np.float64]:
    """(frequencies, blocks) for distinct blocks spread over the grid that starts at a corner."""
    rows, columns = (_lines(start, length) for start, length in zip((top, left), pixels.shape, strict=False))
    luma = 255 * as_grey(to_planes(pixels[np.ix_(rows, columns)]))[0] - 128
    blocks = luma.reshape(-1, SIDE, len(columns) // SIDE, SIDE).swapaxes(1, 2).reshape(-1, SIDE, SIDE)
    # Flat areas and patterns repeat a few values, which any step would seem to explain.
    _, distinct = np.unique(np.abs(np.diff(blocks)).sum(axis=1).round(1) @ _COSINES[1, 1:], return_index=True)
    return (_COSINES @ blocks[distinct] @ _COSINES.T).reshape(-1, len(STANDARD_STEPS)).T


def _witnesses(coefficients: NDArray[np.float64]) -> NDArray[np.float64]:
    """The coarseness that each frequency shows, for those whose values crowd at multiples of one step."""
    bins = np.rint(np.abs(coefficients) * _BINS_PER_LEVEL).astype(np.intp)
    counts = np.array([np.bincount(each, minlength=len(_LEVELS))[: len(_LEVELS)] for each in bins])
    multiples = _LEVELS[:, None] / _STEPS
    telling = (multiples > 0.5) & (_LEVELS[:, None] > ROUNDING)  # Values near zero fit every step.
    seen = (counts @ telling.astype(np.float32)).clip(min=1)
    fit = counts @ (telling * np.cos(2 * np.pi * multiples.astype(np.float32))) / seen
    sigmas = np.where(fit > 0.35, fit * np.sqrt(2 * seen), 0)
    return (_STEPS[sigmas.argmax(axis=1)] / STANDARD_STEPS)[(sigmas.max(axis=1) > 4.5) & ~_PLAIN_SUMS]


def jpeg_quality(pixels: Pixels) -> int | None:
    """The quality at which a picture went through JPEG, whatever holds it now, if that left marks."""
    width, height = pixel_size(pixels)
    if min(width, height) < 2 * SIDE:
        return None
    corners = product({0, height % SIDE}, {0, width % SIDE})  # Turning it upright may have moved the grid.
    grids = [_witnesses(_coefficients(pixels, *corner)) for corner in corners]
    # On a wrong grid, the blocks' edges can show steps too, but only smaller ones.
    typical = max((np.median(found) for found in grids if len(found) >= MIN_WITNESSES), default=0)
    quality = min(range(1, 101), key=lambda quality: abs(coarseness(quality) - typical))
    return quality if quality <= MAX_QUALITY else None


def compressed(pixels: Pixels, quality: int, *, subsampled: bool = True) -> Pixels:
    """8-bit RGB after a round trip through JPEG."""
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, "JPEG", quality=quality, subsampling=2 * subsampled)
    return np.asarray(PIL.Image.open(file))


def as_on_the_web(pixels: Pixels, quality: int) -> Pixels:
    """8-bit RGB, sharpened as much as is usual at a quality, and compressed."""
    sharpening = PIL.ImageFilter.UnsharpMask(0.7, 80 if quality <= CAREFUL else 0, 0)
    return compressed(np.asarray(PIL.Image.fromarray(pixels).filter(sharpening)), quality)
