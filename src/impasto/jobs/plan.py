"""A plan: every decision about one enlargement. Any region of the output is a pure function of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from impasto.imaging.margins import keep_margins_pure
from impasto.imaging.picture import Picture
from impasto.imaging.planes import Pixels, Planes, as_grey, pixel_size, to_pixels, to_planes
from impasto.imaging.project import project, projection_margin
from impasto.imaging.region import Region, Size
from impasto.imaging.resample import resample_pixels
from impasto.imaging.stream import Layout

BLOCK = 768

Painter = Callable[[Region], Planes]
"""What a method provides: the colours of one block, which the caller may change."""


def _opacity(alpha: Pixels, size: Size, block: Region) -> Planes:
    """Bicubic, with soft edges making up for the overshoot that clear and opaque areas cannot hold."""
    source = pixel_size(alpha)
    window = block.grown(projection_margin(max(np.array(size) / source))) & size.region
    plain = resample_pixels(alpha, size, window).clip(0, 1)
    projected = plain.copy()
    project(projected, window, size, lambda part: to_planes(alpha[part.slices]), source)
    return (plain + 4 * plain * (1 - plain) * (projected - plain))[:, *block.within(window)]


def finished(paint: Painter, picture: Picture, size: Size, block: Region) -> Planes:
    """A block in the picture's own channels, with what must hold for every method."""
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
    paint: Painter

    def render(self, region: Region) -> Pixels:
        """A crop of whole blocks on a fixed grid, so that all ways to tile the output agree."""
        pixels = self.layout.empty(region.size)
        for square in region.squares(BLOCK):
            block = square & self.size.region
            part = block & region
            to_pixels(self.paint(block)[:, *part.within(block)], out=pixels[part.within(region)])
        return pixels
