"""Parts that stand for a whole image, at a cost that does not grow with it."""

import math

import numpy as np

from impasto.raster.region import Region, Size

MAX_TILES = 64


def tiles(size: Size, side: int) -> list[Region]:
    """Squares that cover an image or, if that takes too many, are spread evenly over it."""
    side = min(side, *size)
    counts = np.ceil(np.array(size) / side)
    while counts.prod() > MAX_TILES:
        counts[counts.argmax()] = np.floor(0.9 * counts.max())
    lefts, tops = (
        np.linspace(0, length - side, int(count)).astype(int).tolist()
        for length, count in zip(size, counts, strict=True)
    )
    return [Region(left, top, left + side, top + side) for top in tops for left in lefts]


def spread_parts(size: Size, pixels: int) -> list[Region]:
    """The whole, or else four parts, evenly spread, that together hold about `pixels`."""
    if size.area <= pixels:
        return [size.region]
    shortest = min(size)
    if shortest**2 >= pixels:
        grid, part = Size(2, 2), Size(*[math.isqrt(pixels) // 2] * 2)
    elif size.width > size.height:
        grid, part = Size(4, 1), Size(pixels // shortest // 4, shortest)
    else:
        grid, part = Size(1, 4), Size(shortest, pixels // shortest // 4)
    lefts, tops = (
        [(2 * place + 1) * length // (2 * count) - side // 2 for place in range(count)]
        for length, count, side in zip(size, grid, part, strict=True)
    )
    return [Region(left, top, left + part.width, top + part.height) for top in tops for left in lefts]
