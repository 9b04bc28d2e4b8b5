"""An input, decoded and ready to enlarge."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from impasto.files import colour, vips
from impasto.files.mapped import strips_of
from impasto.files.metadata import Metadata
from impasto.files.scan import Scan
from impasto.raster.planes import Pixels


def _bled(image: vips.Image) -> vips.Image:
    """Colours with the visible ones spread under the transparent part, where any junk would make a fringe."""
    colours, alpha = image[:-1], image[-1]
    levels = [(colours.cast("float") * alpha).bandjoin(alpha)]
    while max(levels[-1].width, levels[-1].height) > 1:
        level = levels[-1]
        even = level.embed(
            0, 0, level.width + level.width % 2, level.height + level.height % 2, extend="copy"
        )
        levels.append(even.shrink(2, 2).copy_memory())
    spread = levels[-1][:-1] / levels[-1][-1]
    for level in reversed(levels[1:-1]):
        coarser = spread.zoom(2, 2).crop(0, 0, level.width, level.height)
        spread = (level[-1] > 0).ifthenelse(level[:-1] / level[-1], coarser).copy_memory()
    under = spread.zoom(2, 2).crop(0, 0, image.width, image.height).rint().cast(image.format)
    return (alpha > 0).ifthenelse(colours, under).bandjoin(alpha)


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Pixels
    """Grey or RGB."""
    alpha: Pixels | None
    profile: bytes | None
    metadata: Metadata
    linear_profile: bytes | None = None
    """The file's own, if that is in linear light. The pixels and `profile` then have sRGB's tone curve."""

    @classmethod
    def of(cls, scan: Scan, *, briefly: bool = False) -> Self:
        """`briefly` is for a picture that is only planned. See `Scan.all_pixels`."""
        pixels, alpha = scan.all_pixels(briefly=briefly), None
        if scan.image.hasalpha():
            if not all(strip[..., -1].all() for strip in strips_of(pixels)):
                pixels = vips.to_array(_bled(vips.from_array(pixels)))
            pixels, alpha = pixels[..., :-1], pixels[..., -1:]
        metadata = Metadata.of(scan.image, scan.texts)
        return cls(pixels, alpha, colour.profile_of(scan.image), metadata, scan.linear_profile)

    def as_stored(self, pixels: Pixels) -> tuple[Pixels, bytes | None]:
        """Pixels that were made from this picture's, in the file's own colour space, and its profile."""
        if self.linear_profile is None:
            return pixels, self.profile
        return vips.to_array(colour.to_linear_light(vips.from_array(pixels))), self.linear_profile

    @property
    def channels(self) -> int:
        return self.pixels.shape[2] + (self.alpha is not None)

    @property
    def is_16bit(self) -> bool:
        return self.pixels.itemsize > 1

    @cached_property
    def is_neutral(self) -> bool:
        """Whether it has no colour, even if it is stored as RGB."""
        return all(
            np.array_equal(row[:, 1:], row[:, :-1]) for strip in strips_of(self.pixels) for row in strip
        )
