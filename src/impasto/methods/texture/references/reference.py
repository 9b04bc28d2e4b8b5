"""One reference: the parts of a sharp image that texture is taken from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from impasto.errors import InputError
from impasto.files import colour, vips
from impasto.files.scan import Identity, Scan
from impasto.raster.planes import Pixels, Planes, as_grey, as_rgb, to_planes
from impasto.raster.region import Region, Size

STRIP_PIXELS = 2**24
SKETCH_PIXELS = 224**2  # Finer landmarks of a reference would seldom show in the input.


def sketch(scan: Scan, area: float) -> Pixels:
    """A scan in grey, with about `area` pixels, to find landmarks in."""
    factor = min(math.sqrt(area / scan.size.area), 3)
    gap = min(max(int(1 / factor / 6), 1), *scan.size)
    # In strips, because libvips would map the whole of a huge scan at once.
    rows = gap * max(STRIP_PIXELS // (gap * scan.size.width), 1)
    strips = [
        Region(0, top, scan.size.width, top + rows) & scan.size.region
        for top in range(0, scan.size.height - gap + 1, rows)
    ]
    sparse = vips.from_array(
        np.vstack([scan.pixels(scan.part(strip).subsample(gap, gap).bandmean()) for strip in strips])
    )
    across, down = (max(gap * factor, 1 / side) for side in (sparse.width, sparse.height))
    return vips.to_array(sparse.resize(across, vscale=down, kernel="cubic"))


def least_side(scale: float, zoom: float) -> int:
    """A few patches and, when shrunk, a few pixels."""
    return math.ceil(max(64, round(4 * scale)) / zoom)


def check_size(name: str, size: Size, scale: float, zoom: float) -> None:
    if min(size) < (least := least_side(scale, zoom)):
        raise InputError(f"{name}: {size} is too small to take texture from; it needs {least} pixels a side")


@dataclass(frozen=True)
class Reference:
    """Parts of a scan, resized by `zoom`. Two are equal if they hold the same."""

    identity: Identity
    regions: tuple[Region, ...]
    zoom: float
    name: str = field(compare=False)
    profile: bytes | None = field(compare=False)
    parts: tuple[Pixels, ...] = field(compare=False)

    @classmethod
    def of(cls, scan: Scan, regions: Sequence[Region], zoom: float = 1) -> Self:
        parts = tuple(scan.pixels(scan.part(region).resize(zoom)) for region in regions)
        name = scan.name if scan.path else "a reference"
        return cls(scan.identity, tuple(regions), zoom, name, colour.profile_of(scan.image), parts)

    def planes(self, profile: bytes | None, *, neutral: bool) -> list[Planes]:
        """The parts as RGB in the input's colours."""
        tagged = [
            vips.with_fields(vips.from_array(part), {vips.PROFILE: self.profile}) for part in self.parts
        ]
        converted = [
            to_planes(vips.to_array(colour.convert(image, profile, is_16bit=True))) for image in tagged
        ]
        return [as_rgb(as_grey(planes) if neutral else planes) for planes in converted]
