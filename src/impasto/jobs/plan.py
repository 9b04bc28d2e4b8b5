"""A plan: every decision about one enlargement. Any region of the output is a pure function of it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from impasto.files.picture import Picture
from impasto.files.stream import Layout
from impasto.raster.margins import keep_margins_pure
from impasto.raster.planes import Pixels, Planes, Reader, as_grey, pixel_size, read_planes, to_pixels
from impasto.raster.project import projected
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample_pixels

BLOCK = 768


def _opacity(alpha: Pixels, size: Size, block: Region) -> Planes:
    """Bicubic, with soft edges making up for the overshoot that clear and opaque areas cannot hold."""

    def clipped(region: Region) -> Planes:
        return resample_pixels(alpha, size, region).clip(0, 1)

    plain = clipped(block)
    faithful = projected(clipped, block, size, partial(read_planes, alpha), pixel_size(alpha))
    return plain + 4 * plain * (1 - plain) * (faithful - plain)


def finished(paint: Reader, picture: Picture, size: Size, block: Region) -> Planes:
    """A block in the picture's own channels, with what must hold for every method.

    `paint` is all that a method provides. What it gives is changed in place.
    """
    planes = paint(block)
    if picture.is_neutral:
        planes = as_grey(planes).repeat(picture.pixels.shape[2], axis=0)
    keep_margins_pure(planes, block, picture.pixels, size)
    if picture.alpha is None:
        return planes
    return np.concatenate([planes, _opacity(picture.alpha, size, block)])


@dataclass(frozen=True)
class Plan:
    layout: Layout
    size: Size
    """Of the whole enlargement, of which the layout may hold a part."""
    paint: Reader

    def render(self, region: Region) -> Pixels:
        """A crop of whole blocks on a fixed grid, so that all ways to tile the output agree."""
        pixels = self.layout.empty(region.size)
        for square in region.squares(BLOCK):
            block = square & self.size.region
            part = block & region
            to_pixels(self.paint(block)[:, *part.within(block)], out=pixels[part.within(region)])
        return pixels
