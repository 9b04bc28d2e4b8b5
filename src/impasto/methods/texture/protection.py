"""A mask that keeps invented texture off a part of the picture."""

from dataclasses import dataclass
from typing import Self

from impasto.errors import InputError
from impasto.files.decode import MAX_HELD_PIXELS
from impasto.files.scan import Identity, Source, open_scan
from impasto.raster.planes import Pixels, Planes, pixel_size
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample_pixels, source_of

TOLERANCE = 0.02  # Of the mask's shape against the picture's.


@dataclass(frozen=True, eq=False)
class Protection:
    identity: Identity
    mask: Pixels

    @classmethod
    def read(cls, source: Source, picture: Size) -> Self:
        """What is light is protected or, in a mask with transparency, what is opaque."""
        scan = open_scan(source, MAX_HELD_PIXELS)
        height = scan.size.width * picture.height / picture.width
        if abs(scan.size.height - height) > TOLERANCE * height + 1:
            raise InputError(
                f"{scan.name}: a mask of {scan.size} does not fit {picture}; draw it over the input"
            )
        pixels = scan.pixels()
        if scan.image.hasalpha() and not pixels[..., -1].all():
            return cls(scan.identity, pixels[..., -1:].copy())
        return cls(scan.identity, pixels[..., : 3 if pixels.shape[2] >= 3 else 1].max(axis=2, keepdims=True))

    def weight(self, window: Region, size: Size) -> Planes | None:
        """From 0 to 1 over a window of an output of this size, or None where it is all 0."""
        if not self.mask[source_of(pixel_size(self.mask), size, window).slices].any():
            return None
        return resample_pixels(self.mask, size, window).clip(0, 1)
