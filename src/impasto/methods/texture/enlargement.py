"""A small image seen at a larger size, before any texture is added."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from impasto.raster.mosaic import Mosaic
from impasto.raster.planes import Pixels, Planes, as_grey, as_rgb, pixel_size, read_planes, to_planes
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample

TILE = 640  # Side of the upscaler's tiles, in its own output pixels.
SLOPE_SAMPLES = 20_000
REPAIRED_SCALE = 4  # From this factor on, damage is repaired in full.
TILE_MEMORY = 140 * 2**20
WIDE = 14 * TILE  # Past this, two rows of tiles do not fit, so only the last few are worth keeping.


def _source(pixels: Pixels, region: Region) -> Planes:
    return as_rgb(read_planes(pixels, region))


@dataclass(frozen=True)
class LearnedUpscaler:
    """H_FSR in the paper: a network that enlarges by a fixed factor and sees `margin` pixels around."""

    network: Callable[[Planes], Planes]
    factor: int
    margin: int

    def tile(self, pixels: Pixels, tile: Region) -> Planes:
        window = tile.cells(self.factor).grown(self.margin) & pixel_size(pixels).region
        upscaled = self.network(_source(pixels, window))
        return np.ascontiguousarray(upscaled[:, *tile.within(window.scaled(self.factor))])


class Enlargement:
    """Any region of `pixels` at `size`, by the learned upscaler or by interpolation."""

    def __init__(self, pixels: Pixels, size: Size, upscaler: LearnedUpscaler, damage: float = 0) -> None:
        self.size = size
        self.source_size = pixel_size(pixels)
        self.scale = size.scale_from(self.source_size)
        self._pixels = pixels
        self._given = partial(_source, pixels)
        self.damage = damage
        """0 for clean pixels, and about 1 for a JPEG of quality 50."""
        upscaled = self.source_size.region.scaled(upscaler.factor).size
        memory = TILE_MEMORY if upscaled.width <= WIDE else TILE_MEMORY // 4
        # The mosaic must not refer back to this object, or its tiles would outlive the job.
        self._upscaled = Mosaic(upscaled, TILE, partial(upscaler.tile, pixels), memory)

    def source(self, region: Region) -> Planes:
        """What a result must shrink back to: the pixels or, if they are damaged, what they were before."""
        given = self._given(region)
        if not self.damage:
            return given
        repaired = resample(self._upscaled.read, self._upscaled.size, self.source_size, region)
        # A repair is a guess, and is worth less the less the damage is magnified.
        return given + min(math.log(self.scale, REPAIRED_SCALE), 1) * (repaired - given)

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
        return resample(self._given, self.source_size, self.size, region)

    def structure(self, region: Region, cell: int = 1) -> Planes:
        """The learned upscaler's result, with one sample per `cell` output pixels."""
        return resample(self._upscaled.read, self._upscaled.size, self.size, region, cell)
