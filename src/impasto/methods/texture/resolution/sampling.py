"""Sample a picture on a coarser grid, with the kernel that suits what was done to it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import Pixels, pixel_size, read_planes, to_pixels
from impasto.raster.region import Region
from impasto.raster.resample import Filter, apply, cubic

Floats = NDArray[np.float64]
Kernel = Callable[[Floats, float], Floats]
"""The weights at distances in pixels, for a grid with this step."""

REACH = 4  # In steps.
STRIP_PIXELS = 2**21
SNAP = 0.15  # In steps. A grid this close to the picture's edges is taken to meet them.


class Axis(NamedTuple):
    """Where a grid's cells lie along one side of a picture."""

    step: float
    start: float
    """The edge of the first one whose centre is inside."""
    cells: int

    @classmethod
    def filling(cls, length: int, cells: int) -> "Axis":
        return cls(length / cells, 0, cells)

    @classmethod
    def through(cls, length: int, edge: float, step: float) -> "Axis":
        start = math.remainder(edge, step)
        cells = round((length - start) / step)
        if max(abs(start), abs(start + cells * step - length)) < SNAP * step:
            return cls.filling(length, cells)
        # Rounded, so that processors which differ in their last bits agree on the result.
        return cls(round(step, 6), round(start, 2), cells)

    @property
    def centres(self) -> Floats:
        return self.start + (np.arange(self.cells) + 0.5) * self.step


def _lanczos(x: Floats) -> Floats:
    return np.asarray(np.sinc(x) * np.sinc(x / 3) * (np.abs(x) < 3))


def at_centres(distances: Floats, _step: float) -> Floats:
    """This undoes any interpolation, since every usual kernel passes through the original's pixels."""
    return cubic(distances)


def within_cells(distances: Floats, step: float) -> Floats:
    return (step / 2 - np.abs(distances)).clip(0, 1)


def shrinking(distances: Floats, step: float, softness: float = 0) -> Floats:
    """Bicubic. For a picture that is already soft at this step, it is narrower and sharpens a little."""
    x = distances / step
    before, middle, after = (_lanczos((x + shift) / 0.85) / 0.85 for shift in (-1, 0, 1))
    return (1 - softness) * cubic(x) + softness * (1.1 * middle - 0.05 * (before + after))


def _filter(length: int, centres: Floats, kernel: Kernel, step: float) -> Filter:
    reach = math.ceil(REACH * step)
    taps = centres.astype(np.intp)[:, None] + np.arange(-reach, reach + 1)
    weights = kernel(taps + 0.5 - centres[:, None], step)
    return Filter(taps.clip(0, length - 1), (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32))


def _aligner(length: int, axis: Axis) -> Filter:
    """From a grid that a crop has cut, to one with as many cells that meets the picture's edges."""
    centres = (Axis.filling(length, axis.cells).centres - axis.start) / axis.step
    return _filter(axis.cells, centres, lambda distances, _: _lanczos(distances), 1)


def _filtered(pixels: Pixels, across: Filter, down: Filter) -> Pixels:
    """In strips, so that a large scan is never held as floats."""
    result = np.empty((len(down), len(across), pixels.shape[2]), pixels.dtype)
    rows = max(STRIP_PIXELS * len(down) // pixel_size(pixels).area, 2 * REACH)
    for top in range(0, len(down), rows):
        strip = Filter(down.taps[top : top + rows], down.weights[top : top + rows])
        planes = read_planes(pixels, Region.spanning(strip.source, across.source))
        to_pixels(apply(strip, across, planes), out=result[top : top + rows])
    return result


def sampled(pixels: Pixels, axes: tuple[Axis, Axis], kernel: Kernel) -> Pixels:
    """A pixel for each cell, across and down. The result covers exactly what `pixels` cover."""
    sides = list(zip(pixel_size(pixels), axes, strict=True))
    result = _filtered(pixels, *(_filter(length, axis.centres, kernel, axis.step) for length, axis in sides))
    if all(axis == Axis.filling(length, axis.cells) for length, axis in sides):
        return result
    return _filtered(result, *(_aligner(*side) for side in sides))
