"""Sharp images that lend their texture."""

import math
from dataclasses import dataclass
from typing import Self

from impasto.errors import InputError
from impasto.imaging import colour, vips
from impasto.imaging.planes import Pixels, Planes, as_grey, as_rgb, to_planes
from impasto.imaging.region import Region, Size
from impasto.imaging.scan import Identity, Scan

MAX_REFERENCES = 64


def _samples(size: Size, pixels: int) -> list[Region]:
    """The whole, or else four parts, evenly spread, that together hold about `pixels`."""
    if size.area <= pixels:
        return [size.region]
    shortest = min(size)
    if shortest**2 >= pixels:
        grid, part = Size(2, 2), Size(*[math.isqrt(pixels) // 2] * 2)
    elif size.width > size.height:
        grid, part = Size(4, 1), Size(pixels // shortest // 4, shortest)
    else:
        grid, part = Size(1, 4), Size(shortest, pixels // shortest // 4)
    lefts, tops = (
        [(2 * place + 1) * length // (2 * count) - side // 2 for place in range(count)]
        for length, count, side in zip(size, grid, part, strict=True)
    )
    return [Region(left, top, left + part.width, top + part.height) for top in tops for left in lefts]


@dataclass(frozen=True)
class Reference:
    name: str
    identity: Identity
    size: Size
    profile: bytes | None
    parts: tuple[Pixels, ...]

    @classmethod
    def of(cls, scan: Scan, pixels: int) -> Self:
        """Keep at most `pixels` of a scan, at its own resolution."""
        parts = tuple(scan.pixels(scan.part(region)) for region in _samples(scan.size, pixels))
        name = scan.name if scan.path else "a reference"
        return cls(name, scan.identity, scan.size, colour.profile_of(scan.image), parts)

    def check_size(self, scale: float) -> None:
        shortest = max(64, round(4 * scale))  # A few patches and, when shrunk, a few pixels.
        if min(self.size) < shortest:
            raise InputError(
                f"{self.name}: {self.size} is too small to lend texture; it needs {shortest} pixels a side"
            )

    def planes(self, profile: bytes | None, *, neutral: bool) -> list[Planes]:
        """The parts as RGB in the input's colours."""
        tagged = [
            vips.with_fields(vips.from_array(part), {colour.PROFILE: self.profile}) for part in self.parts
        ]
        converted = [to_planes(vips.to_array(colour.convert(image, profile, deep=True))) for image in tagged]
        return [as_rgb(as_grey(planes) if neutral else planes) for planes in converted]
