"""A small image seen at a larger size, before any texture is added."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from impasto.raster.mosaic import Mosaic
from impasto.raster.planes import Pixels, Planes, as_grey, as_rgb, pixel_size, read_planes, size_of, to_planes
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample
from impasto.raster.wear import Wear

TILE = 640  # Side of the upscaler's tiles, in its own output pixels.
SLOPE_SAMPLES = 20_000
TILE_MEMORY = 140 * 2**20
WIDE = 11 * TILE  # Past this, two rows of tiles do not fit, so only the last few are worth keeping.


def _source(pixels: Pixels, region: Region) -> Planes:
    return as_rgb(read_planes(pixels, region))


@dataclass(frozen=True)
class LearnedUpscaler:
    """H_FSR in the paper: a network that enlarges by a fixed factor and sees `margin` pixels around."""

    network: Callable[[Planes], Planes]
    factor: int
    margin: int
    multiple: int
    """The sides of its input are a multiple of this."""

    def tile(self, pixels: Pixels, tile: Region) -> Planes:
        wanted = tile.cells(self.factor).grown(self.margin) & pixel_size(pixels).region
        window = wanted.cells(self.multiple).scaled(self.multiple)
        planes = _source(pixels, window)
        lacking = np.subtract(window.size, size_of(planes))[::-1]
        upscaled = self.network(np.pad(planes, [(0, 0), *((0, each) for each in lacking)], mode="edge"))
        return np.ascontiguousarray(upscaled[:, *tile.within(window.scaled(self.factor))])


class Enlargement:
    """Any region of `pixels` at `size`, by the learned upscaler or by interpolation."""

    def __init__(self, pixels: Pixels, size: Size, upscaler: LearnedUpscaler, wear: Wear) -> None:
        self.size = size
        self.source_size = pixel_size(pixels)
        self.scale = size.scale_from(self.source_size)
        self.wear = wear
        """What the upscaler is to undo."""
        self._pixels = pixels
        self.given = partial(_source, pixels)
        upscaled = self.source_size.region.scaled(upscaler.factor).size
        memory = TILE_MEMORY if upscaled.width <= WIDE else TILE_MEMORY // 4
        # The mosaic must not refer back to this object, or its tiles would outlive the job.
        self.upscaled = Mosaic(upscaled, TILE, partial(upscaler.tile, pixels), memory)

    @cached_property
    def slopes(self) -> NDArray[np.float32]:
        """A sorted sample of how steeply the picture's luma changes, for each output pixel."""
        gap = math.isqrt(self.source_size.area // SLOPE_SAMPLES) + 1
        rows, columns = (np.arange(0, length, gap) for length in self._pixels.shape[:2])
        corners = [
            np.ix_(
                (rows + down).clip(max=len(self._pixels) - 1),
                (columns + right).clip(max=self.source_size.width - 1),
            )
            for down, right in np.ndindex(2, 2)
        ]
        first, right, below, last = (as_grey(to_planes(self._pixels[corner])) for corner in corners)
        return np.sort(np.hypot(last - first, right - below), axis=None) / (math.sqrt(2) * self.scale)

    def bicubic(self, region: Region) -> Planes:
        return resample(self.given, self.source_size, self.size, region)

    def shrunk_invention(self, region: Region) -> Planes | float:
        """What the upscaler's fourth plane, if it has one, adds to a region of the input."""
        planes = resample(
            lambda part: self.upscaled.read(part)[3:], self.upscaled.size, self.source_size, region
        )
        return planes if len(planes) else 0

    def drawing(self, region: Region, cell: int = 1, depth: int | None = None) -> Planes:
        """The upscaler's result, or its first `depth` planes, with one sample per `cell` output pixels."""
        return resample(
            lambda part: self.upscaled.read(part)[:depth], self.upscaled.size, self.size, region, cell
        )
