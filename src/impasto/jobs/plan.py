"""A plan: every decision about one enlargement. Any region of the output is a pure function of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from impasto.imaging.margins import keep_margins_pure
from impasto.imaging.picture import Picture
from impasto.imaging.planes import Pixels, Planes, as_grey, to_pixels
from impasto.imaging.region import Region, Size
from impasto.imaging.resample import resample_pixels

BLOCK = 768

Painter = Callable[[Region], Planes]
"""What a method provides: the colours of one block, which the caller may change."""


@dataclass(frozen=True)
class Plan:
    picture: Picture
    size: Size
    paint: Painter

    def render(self, region: Region, dtype: type[np.uint8 | np.uint16]) -> Pixels:
        """A crop of whole blocks on a fixed grid, so that all ways to tile the output agree."""
        pixels = np.empty((len(region.rows), len(region.columns), self.picture.channels), dtype)
        for square in region.squares(BLOCK):
            block = square & self.size.region
            part = block & region
            to_pixels(self._block(block)[:, *part.within(block)], out=pixels[part.within(region)])
        return pixels

    def _block(self, block: Region) -> Planes:
        picture = self.picture
        planes = self.paint(block)
        if picture.is_neutral:
            planes = as_grey(planes).repeat(picture.pixels.shape[2], axis=0)
        keep_margins_pure(planes, block, picture.pixels, self.size)
        if picture.alpha is None:
            return planes
        return np.concatenate([planes, resample_pixels(picture.alpha, self.size, block)])
