"""Pure white and pure black areas, such as the margins around a scan, stay pure."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np
from numpy.typing import ArrayLike, NDArray

from impasto.raster.planes import Pixels, Planes, pixel_size
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample, source_of


def _neighbourhoods(padded: NDArray[np.bool], combine: np.ufunc) -> NDArray[np.bool]:
    rows = combine(combine(padded[:-2], padded[1:-1]), padded[2:])
    return combine(combine(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])


def _areas(pixels: Pixels, level: int, region: Region) -> Planes:
    """1 where a pixel belongs to a 3×3 square of exactly this level, and otherwise 0."""
    window = region.grown(2) & pixel_size(pixels).region
    exact = reduce(np.logical_and, (pixels[window.slices] == level).transpose(2, 0, 1))
    centres = _neighbourhoods(np.pad(exact, 1, mode="edge"), np.logical_and)
    return _neighbourhoods(np.pad(centres, 1), np.logical_or)[None, *region.within(window)].astype(np.float32)


def _touched(area: NDArray[np.bool], block: Region, seen: Region, source: Size, size: Size) -> Region:
    """The part of a block around an area, which is given for the pixels `seen`."""

    def span(marked: ArrayLike, start: int, factor: float) -> range:
        first, last = np.flatnonzero(marked)[[0, -1]] + start
        return range(int((first - 1) * factor), int((last + 2) * factor) + 1)

    rows = span(area.any(axis=1), seen.top, size.height / source.height)
    return Region.spanning(rows, span(area.any(axis=0), seen.left, size.width / source.width)) & block


def pure_areas(block: Region, pixels: Pixels, size: Size) -> Iterator[tuple[int, Region, Planes]]:
    """For black (0) and white (1), the part of a block that has any, and how pure it is there."""
    source = pixel_size(pixels)
    nearby = source_of(source, size, block)
    for colour, level in enumerate((0, np.iinfo(pixels.dtype).max)):
        if level not in pixels[*nearby.slices, 0]:  # Much quicker to rule out than an area.
            continue
        area = _areas(pixels, level, nearby)[0] > 0
        if area.any() and min((part := _touched(area, block, nearby, source, size)).size) > 0:
            # The enlarged mask passes ½ at the area's edge: purity starts there, after a short fade.
            yield (
                colour,
                part,
                (4 * resample(partial(_areas, pixels, level), source, size, part) - 1).clip(0, 1),
            )


def keep_margins_pure(planes: Planes, block: Region, pixels: Pixels, size: Size) -> None:
    """Correct `planes`, one block of `pixels` enlarged to `size`."""
    for colour, part, weight in pure_areas(block, pixels, size):
        colours = planes[:, *part.within(block)]
        colours *= 1 - weight
        colours += colour * weight
