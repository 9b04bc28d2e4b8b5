"""Pure white and pure black areas, such as the margins around a scan, stay pure."""

from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from impasto.imaging.planes import Pixels, Planes, pixel_size
from impasto.imaging.region import Region, Size
from impasto.imaging.resample import resample, source_of


def _neighbourhoods(padded: NDArray[np.bool], combine: np.ufunc) -> NDArray[np.bool]:
    rows = combine(combine(padded[:-2], padded[1:-1]), padded[2:])
    return combine(combine(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])


def _areas(pixels: Pixels, level: int, region: Region) -> Planes:
    """1 where a pixel belongs to a 3×3 square of exactly this level, and otherwise 0."""
    window = region.grown(2) & pixel_size(pixels).region
    exact = reduce(np.logical_and, (pixels[window.slices] == level).transpose(2, 0, 1))
    centres = _neighbourhoods(np.pad(exact, 1, mode="edge"), np.logical_and)
    return _neighbourhoods(np.pad(centres, 1), np.logical_or)[None, *region.within(window)].astype(np.float32)


def keep_margins_pure(planes: Planes, block: Region, pixels: Pixels, size: Size) -> None:
    """Correct `planes`, one block of `pixels` enlarged to `size`."""
    source = pixel_size(pixels)
    nearby = source_of(source, size, block)
    for colour, level in enumerate((0, np.iinfo(pixels.dtype).max)):
        if (pixels[*nearby.slices, 0] == level).any() and _areas(pixels, level, nearby).any():
            # The enlarged mask passes ½ at the area's edge: purity starts there, after a short fade.
            weight = (4 * resample(partial(_areas, pixels, level), source, size, block) - 1).clip(0, 1)
            planes += weight * (colour - planes)
