"""Antialiased bicubic resampling of any window of an image, at any factor.

The weights are Pillow's (and so, but for the border, MATLAB's). They are applied as short runs of a
banded matrix, which puts the work in BLAS and keeps a window in phase with the whole image.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Planes, Reader, pixel_size, read_planes, size_of
from impasto.raster.region import Region, Size

RUN = 32  # Samples per matrix product: longer runs multiply more zeros, shorter ones make more calls.
REACH = 2  # The kernel's radius, in pixels of the coarser image.


def cubic(distance: NDArray[np.float64]) -> NDArray[np.float64]:
    x = np.abs(distance)
    return np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, np.where(x < 2, ((2.5 - 0.5 * x) * x - 4) * x + 2, 0))


def _scattered(weights: NDArray[np.float32], columns: NDArray[np.intp]) -> NDArray[np.float32]:
    """A matrix with each row's weights in its `columns`. Those that share one add up."""
    dense = np.zeros((len(weights), columns.max() + 1), np.float32)
    places = columns + np.arange(0, dense.size, dense.shape[1])[:, None]
    np.add.at(dense.ravel(), places.ravel(), weights.ravel())
    return dense


@dataclass(frozen=True, eq=False)
class Filter:
    """A linear map along one axis: sample i is `weights[i]` times the source samples at `taps[i]`."""

    taps: NDArray[np.intp]
    weights: NDArray[np.float32]

    @cached_property
    def source(self) -> range:
        return range(int(self.taps.min()), int(self.taps.max()) + 1)

    def __len__(self) -> int:
        return len(self.taps)

    def matrix(self) -> NDArray[np.float32]:
        """The map as a dense matrix over `source`."""
        return _scattered(self.weights, self.taps - self.source.start)

    @cached_property
    def _runs(self) -> list[tuple[slice, slice, NDArray[np.float32]]]:
        length = max(8, RUN * len(self) // max(len(self), len(self.source)))
        starts = np.arange(0, len(self), length)
        taps = self.taps - self.source.start
        firsts = np.minimum.reduceat(taps, starts).min(axis=1)
        ends = np.maximum.reduceat(taps, starts).max(axis=1) + 1
        stack = _scattered(self.weights, taps - firsts.repeat(length)[: len(self), None])
        return [
            (slice(start, start + length), slice(first, end), stack[start : start + length, : end - first])
            for start, first, end in np.column_stack([starts, firsts, ends]).tolist()
        ]

    def down_columns(self, planes: Planes) -> Planes:
        result = np.empty((len(planes), len(self), planes.shape[2]), np.float32)
        for target, source, matrix in self._runs:
            np.matmul(matrix, planes[:, source], out=result[:, target])
        return result

    def add_down_columns(self, planes: Planes, total: Planes) -> None:
        """Add the result to `total`, a run at a time while that is in the processor's cache."""
        for target, source, matrix in self._runs:
            total[:, target] += matrix @ planes[:, source]

    def along_rows(self, planes: Planes) -> Planes:
        result = np.empty((*planes.shape[:2], len(self)), np.float32)
        for target, source, matrix in self._runs:
            np.matmul(planes[..., source], matrix.T, out=result[..., target])
        return result


@lru_cache(maxsize=512)
def bicubic_filter(length: int, step: float, targets: range) -> Filter:
    """Samples `targets` of a grid with spacing `step`, from a line of `length` pixels.

    Targets beyond either end repeat the edge.
    """
    stretch = max(step, 1.0)
    inset = min(step, length) / 2
    centres = ((np.array(targets) + 0.5) * step).clip(inset, length - inset)[:, None]
    first = np.floor(centres - REACH * stretch + 0.5).astype(np.intp)
    taps = first + np.arange(math.ceil(2 * REACH * stretch))
    weights = cubic((taps + 0.5 - centres) / stretch) * ((taps >= 0) & (taps < length))
    weights /= weights.sum(axis=1, keepdims=True)
    return Filter(taps.clip(0, length - 1), weights.astype(np.float32))


def apply(vertical: Filter, horizontal: Filter, planes: Planes) -> Planes:
    """Filter both axes of `planes`, which hold exactly the filters' sources."""
    # The pass along rows is the slower one, so it gets the image with fewer rows.
    if len(vertical) < planes.shape[1]:
        return horizontal.along_rows(vertical.down_columns(planes))
    return vertical.down_columns(horizontal.along_rows(planes))


def _filters(size: Size, target: Size, region: Region, cell: int) -> tuple[Filter, Filter]:
    vertical = bicubic_filter(size.height, cell * size.height / target.height, region.rows)
    return vertical, bicubic_filter(size.width, cell * size.width / target.width, region.columns)


def source_of(size: Size, target: Size, region: Region, cell: int = 1) -> Region:
    """The pixels that `resample` reads."""
    return Region.spanning(*(each.source for each in _filters(size, target, region, cell)))


def resample(read: Reader, size: Size, target: Size, region: Region, cell: int = 1) -> Planes:
    """One region of an image resized from `size` to `target`, reading only what it needs.

    With `cell`, one sample stands for that many target pixels a side, and `region` counts such cells.
    """
    if size.region.scaled(cell).size == target and region & size.region == region:
        return np.require(read(region), requirements=["OWNDATA"])
    return apply(*_filters(size, target, region, cell), read(source_of(size, target, region, cell)))


def shrink_cells(
    planes: Planes, cells: Region, cell: int, size: Size, target: Size, region: Region
) -> Planes:
    """A region of an image that is shrunk from `size` to `target`, from a sample for each of its `cells`."""
    width, height = size.region.cells(cell).size
    down = bicubic_filter(height, size.height / target.height / cell, region.rows)
    across = bicubic_filter(width, size.width / target.width / cell, region.columns)
    return apply(down, across, planes[:, *Region.spanning(down.source, across.source).within(cells)])


def resample_pixels(pixels: Pixels, target: Size, region: Region) -> Planes:
    return resample(partial(read_planes, pixels), pixel_size(pixels), target, region)


def doubled(planes: Planes) -> Planes:
    """`resize` to twice the size, in half of its time. Beyond the border it repeats the edge."""
    kernels = cubic(np.arange(-2, 3) + np.array([[0.25], [-0.25]])).astype(np.float32)
    count, height, width = planes.shape
    result = np.empty((count, height, 2, 2 * width), np.float32)
    filtered = partial(cv2.filter2D, ddepth=-1, borderType=cv2.BORDER_REPLICATE)
    for plane, phases in zip(planes, result, strict=True):
        wide = cv2.merge([filtered(plane, kernel=kernel[None]) for kernel in kernels]).reshape(height, -1)
        for phase, kernel in enumerate(kernels):
            filtered(wide, kernel=kernel[:, None], dst=phases[:, phase])
    return result.reshape(count, 2 * height, 2 * width)


def resize(planes: Planes, target: Size) -> Planes:
    return resample(lambda part: planes[:, *part.slices], size_of(planes), target, target.region)
