"""A small image seen at a larger size, before any texture is added."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from impasto.imaging.mosaic import Mosaic
from impasto.imaging.planes import Pixels, Planes, as_rgb, pixel_size, to_planes
from impasto.imaging.region import Region, Size
from impasto.imaging.resample import resample

TILE = 640  # Side of the upscaler's tiles, in its own output pixels.
TILE_MEMORY = 140 * 2**20
WIDE = 14 * TILE  # Past this, two rows of tiles do not fit, so only the last few are worth keeping.


def _source(pixels: Pixels, region: Region) -> Planes:
    return as_rgb(to_planes(pixels[region.slices]))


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

    def __init__(self, pixels: Pixels, size: Size, upscaler: LearnedUpscaler) -> None:
        self.size = size
        self.source_size = pixel_size(pixels)
        self.source = partial(_source, pixels)
        upscaled = self.source_size.region.scaled(upscaler.factor).size
        memory = TILE_MEMORY if upscaled.width <= WIDE else TILE_MEMORY // 4
        # The mosaic must not refer back to this object, or its tiles would outlive the job.
        self._upscaled = Mosaic(upscaled, TILE, partial(upscaler.tile, pixels), memory)

    def bicubic(self, region: Region) -> Planes:
        return resample(self.source, self.source_size, self.size, region)

    def structure(self, region: Region, cell: int = 1) -> Planes:
        """The learned upscaler's result, with one sample per `cell` output pixels."""
        return resample(self._upscaled.read, self._upscaled.size, self.size, region, cell)
