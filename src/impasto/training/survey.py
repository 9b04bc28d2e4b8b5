"""Look over a folder of scans: how finely each shows its paint, and which show the same painting."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from impasto.files.scan import Scan, open_scan
from impasto.files.sizes import Inches, inches_of, pixels_per_inch
from impasto.raster.planes import as_grey, to_planes
from impasto.raster.region import Size

THUMBNAIL = 32
SAME_PAINTING = 40  # Of 256 bits. Copies differ in a few, and different paintings in about half.


@dataclass(frozen=True)
class Painting:
    file: str
    size: Size
    ppi: float | None
    fingerprint: int

    @property
    def rank(self) -> tuple[float, int, str]:
        """Sorts the finest scan first, and those of unknown size last."""
        return -(self.ppi or 0), -self.size.area, self.file

    def resembles(self, other: "Painting") -> bool:
        return (self.fingerprint ^ other.fingerprint).bit_count() <= SAME_PAINTING


def _fingerprint(scan: Scan) -> int:
    """A perceptual hash: which of the 256 slowest cosines are above their median."""
    width, height = scan.size
    colours = scan.image[: 3 if scan.image.bands >= 3 else 1]
    thumbnail = colours.resize(THUMBNAIL / width, vscale=THUMBNAIL / height)
    grey = as_grey(to_planes(scan.pixels(thumbnail)))[0]
    cosines = np.cos(np.outer(np.arange(16), np.arange(THUMBNAIL) + 0.5) * np.pi / THUMBNAIL)
    spectrum = cosines @ grey @ cosines.T
    return int.from_bytes(np.packbits(spectrum > np.median(spectrum)).tobytes())


def survey(folder: Path, path: Path, sizes: Mapping[str, Inches]) -> Painting:
    """One scan, which is read through but never held whole."""
    scan = open_scan(path)
    file = path.relative_to(folder)
    ppi = pixels_per_inch(scan.size, inches_of(file, sizes))
    return Painting(file.as_posix(), scan.size, ppi, _fingerprint(scan))
