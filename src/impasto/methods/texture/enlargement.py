"""A small image seen at a larger size, before any texture is added."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from impasto.files.mapped import strips_of
from impasto.raster.mosaic import Mosaic
from impasto.raster.planes import Pixels, Planes, as_grey, as_rgb, pixel_size, read_planes, size_of, to_planes
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample, source_of
from impasto.raster.wear import Wear
from impasto.render.renderer import WINDOW

TILE = 640  # Side of the upscaler's tiles, in its own output pixels.
SLOPE_SAMPLES = 20_000
TILE_MEMORY = 64 * 2**20
WIDE = 40 * TILE  # Past this, so few of the tiles would fit that all wait in a file.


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

    def tile(self, pixels: Pixels, size: Size, tile: Region) -> Planes:
        """A region of its result, shrunk to `size` if that is smaller."""
        whole = pixel_size(pixels).region
        full = whole.scaled(self.factor).size
        # Shrinking reads about one more input pixel all round, which the margin can spare.
        wanted = source_of(full, size, tile).cells(self.factor).grown(max(self.margin - 1, 0)) & whole
        window = wanted.cells(self.multiple).scaled(self.multiple)
        planes = _source(pixels, window)
        lacking = np.subtract(window.size, size_of(planes))[::-1]
        upscaled = self.network(np.pad(planes, [(0, 0), *((0, each) for each in lacking)], mode="edge"))

        def read(part: Region) -> Planes:
            return upscaled[:, *part.within(window.scaled(self.factor))]

        return read(tile) if size == full else resample(read, full, size, tile)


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
        full = self.source_size.region.scaled(upscaler.factor).size
        kept = size if self.scale < upscaler.factor else full
        side = max(TILE * kept.width // full.width, 1)
        window = WINDOW * kept.height / size.height
        memory = TILE_MEMORY if kept.width <= WIDE else 0
        # The mosaic must not refer back to this object, or its tiles would outlive the job.
        self._upscaled = Mosaic(kept, side, partial(upscaler.tile, pixels, kept), window, memory)

    @cached_property
    def slopes(self) -> NDArray[np.float32]:
        """A sorted sample of how steeply the picture's luma changes, for each output pixel."""
        gap = math.isqrt(self.source_size.area // SLOPE_SAMPLES) + 1
        lefts = np.arange(0, self.source_size.width, gap)
        columns = np.stack([lefts, (lefts + 1).clip(max=self.source_size.width - 1)])
        # For each sample, its row and the next, and its column and the next.
        squares = np.stack(
            [strip[[0, -1]].take(columns, axis=1) for strip in strips_of(self._pixels, 2, gap)]
        )
        first, right, below, last = (as_grey(to_planes(squares[:, *corner])) for corner in np.ndindex(2, 2))
        return np.sort(np.hypot(last - first, right - below), axis=None) / (math.sqrt(2) * self.scale)

    def bicubic(self, region: Region) -> Planes:
        return resample(self.given, self.source_size, self.size, region)

    def drawing(self, region: Region, cell: int = 1, depth: int | None = None) -> Planes:
        """The upscaler's result, or its first `depth` planes, with one sample per `cell` output pixels."""
        read = partial(self._upscaled.read, channels=slice(depth))
        return resample(read, self._upscaled.size, self.size, region, cell)
