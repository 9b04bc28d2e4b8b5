"""Render any region of a plan, block by block."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from impasto.errors import ImpastoError, RenderError
from impasto.raster.margins import keep_margins_pure
from impasto.raster.planes import Pixels, Planes, Reader, as_grey, pixel_size, read_planes, to_pixels
from impasto.raster.project import projected
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample_pixels
from impasto.render.plan import Plan

BLOCK = 768
WINDOW = 1.5 * BLOCK  # More than a block reads, with all its margins.
BUFFER = 256  # NumPy copies rows that are shorter than this before it computes with them.


def _opacity(alpha: Pixels, size: Size, block: Region) -> Planes:
    """Bicubic, with soft edges making up for the overshoot that clear and opaque areas cannot hold."""

    def clipped(region: Region) -> Planes:
        return resample_pixels(alpha, size, region).clip(0, 1)

    plain = clipped(block)
    faithful = projected(clipped, block, size, partial(read_planes, alpha), pixel_size(alpha))
    return plain + 4 * plain * (1 - plain) * (faithful - plain)


def finished(paint: Reader, plan: Plan, block: Region) -> Planes:
    """A block in the picture's own channels, with what must hold for every method.

    `paint` is all that a method provides. What it gives is changed in place.
    """
    planes, picture, size = paint(block), plan.source, plan.geometry.size
    if picture.is_neutral:
        planes = as_grey(planes).repeat(picture.pixels.shape[2], axis=0)
    keep_margins_pure(planes, block, picture.pixels, size)
    if picture.alpha is None:
        return planes
    return np.concatenate([planes, _opacity(picture.alpha, size, block)])


@dataclass(frozen=True)
class Renderer:
    """A plan that is ready to run, on any number of threads."""

    plan: Plan
    paint: Reader
    """Gives one block, in the output's channels."""

    @classmethod
    def finishing(cls, plan: Plan, paint: Reader) -> Self:
        """From a function that paints only a block's colours. See `finished`."""
        return cls(plan, partial(finished, paint, plan))

    def render(self, region: Region) -> Pixels:
        """A crop of whole blocks on a fixed grid, so that all ways to tile the output agree."""
        pixels = self.plan.layout.empty(region.size)
        with np.errstate():  # It puts the buffer's size back.
            np.setbufsize(BUFFER)
            for square in region.squares(BLOCK):
                block = square & self.plan.geometry.size.region
                part = block & region
                to_pixels(self.paint(block)[:, *part.within(block)], out=pixels[part.within(region)])
        return pixels


@contextmanager
def rendering(name: str) -> Iterator[None]:
    """Turn any fault in planning or in a block into one line, so that a batch can go on."""
    try:
        yield
    except (ImpastoError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise RenderError(f"{name}: rendering failed ({cause}); nothing was written") from error
