"""Open an image upright, as grey or RGB, without yet holding its pixels."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from impasto.errors import InputError, OutputError, os_reason
from impasto.files import colour, signatures, vips, xmp
from impasto.files.decode import Decoded, from_array, from_pillow
from impasto.files.mapped import STRIP_BYTES, mapped, mapped_copy, strips_of
from impasto.files.room import temporary_room
from impasto.files.snapshot import Snapshot
from impasto.raster.planes import Pixels, Planes, as_rgb, to_planes
from impasto.raster.region import Region, Size

StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = StrPath | NDArray[Any] | PIL.Image.Image

MAX_SCAN_PIXELS = 20 * 10**9
MAX_BYTES_IN_MEMORY = 2**27


def paths_among(sources: Iterable[Source | None]) -> list[Path]:
    return [Path(source) for source in sources if isinstance(source, str | os.PathLike)]


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises into one line about the file."""
    try:
        with temporary_room():
            yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (MemoryError, OutputError):
        raise
    except Exception as error:  # Five libraries decode here, and damage surfaces as any type.
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name}: {os_reason(error)}; check the path") from error
        raise InputError(f"{name}: the file is damaged ({vips.reason(error)}); get a whole copy") from error


class Identity(NamedTuple):
    """A file's bare name and its hash, or for an image in memory no name and the hash of its pixels."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Scan:
    """An opened image. libvips decodes a large one to a temporary file, so parts cost little memory."""

    name: str
    file: Snapshot | None
    image: vips.Image
    ppi: tuple[float, float] | None
    texts: Mapping[str, str]
    linear_profile: bytes | None
    """The file's own, if that is in linear light. The image then has sRGB's tone curve."""
    notices: tuple[str, ...]
    stored: tuple[vips.Image, int] | None = None
    """An image whose very pixels the file holds, and their offset. A scan that is cropped has another."""

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def size(self) -> Size:
        return Size(self.image.width, self.image.height)

    @property
    def is_enlargement(self) -> bool:
        """Whether Impasto made it, so that its detail cannot be taken for real."""
        return bool(xmp.read(vips.field(self.image, vips.XMP), "impasto"))

    @cached_property
    def identity(self) -> Identity:
        if self.file is None:
            return Identity("", hashlib.sha256(self.pixels().data).hexdigest())
        with self._reading(), self.file.open() as content:
            return Identity(self.file.path.name, hashlib.file_digest(content, "sha256").hexdigest())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with _blaming(self.name):
            try:
                yield
            finally:
                if self.file:
                    self.file.check_unchanged()

    def pixels(self, image: vips.Image | None = None) -> NDArray[Any]:
        """The pixels of the whole scan, or of an image made from it."""
        with self._reading():
            return vips.to_array(self.image if image is None else image)

    def all_pixels(self, *, briefly: bool = False) -> Pixels:
        """As `pixels`, but a large scan's wait in a temporary file, and take memory only when they are read.

        If they are needed only `briefly`, the scan's own file can serve. Over a long job it might change.
        """
        (width, height), bands = self.size, self.image.bands
        dtype = np.dtype(np.uint16 if self.image.format == "ushort" else np.uint8)
        row_bytes = width * bands * dtype.itemsize
        if row_bytes * height <= MAX_BYTES_IN_MEMORY:
            return self.pixels()
        if self.file and self.stored and self.stored[0] is self.image:
            with self._reading(), self.file.open() as content:
                pixels = mapped(content, (height, width, bands), dtype, self.stored[1])
                return pixels if briefly else mapped_copy(strips_of(pixels))
        rows = max(STRIP_BYTES // row_bytes, 1)
        return mapped_copy(
            self.pixels(self.image.crop(0, top, width, min(rows, height - top)))
            for top in range(0, height, rows)
        )

    def part(self, region: Region) -> vips.Image:
        """One part, with any transparency flattened on white."""
        return vips.on_white(self.image.crop(region.left, region.top, *region.size))

    def rgb(self, region: Region | None = None) -> Planes:
        """One part, or the whole, in sRGB."""
        region = region or self.size.region
        with self._reading():
            return as_rgb(to_planes(vips.to_array(colour.convert(self.part(region), None, is_16bit=True))))


def _decode(source: Source, max_pixels: int) -> tuple[Snapshot | None, Decoded]:
    if isinstance(source, np.ndarray):
        return None, from_array(source, max_pixels)
    if isinstance(source, PIL.Image.Image):
        return None, from_pillow(source, max_pixels)
    file = Snapshot(Path(source))
    return file, signatures.decode(file, max_pixels)


def open_scan(source: Source, max_pixels: int = MAX_SCAN_PIXELS) -> Scan:
    """Open a path, array or Pillow image. A file past `max_pixels` is refused by its header."""
    if not isinstance(source, str | os.PathLike | np.ndarray | PIL.Image.Image):
        raise InputError(
            f"an image must be a path, a NumPy array or a Pillow image, not {type(source).__name__}"
        )
    name = str(Path(source)) if isinstance(source, str | os.PathLike) else "the image"
    with _blaming(name):
        file, (image, frames, ppi, texts, notices, offset) = _decode(source, max_pixels)
        orientation = vips.field(image, "orientation", 1)
        if ppi and orientation > 4:
            ppi = ppi[1], ppi[0]
        image, conversions, linear_profile = colour.prepared(image.autorot())
    paging = [f"used the first of its {frames} pages or frames"] if frames > 1 else []
    is_as_stored = file and not file.is_held and orientation == 1 and not conversions and not linear_profile
    stored = (image, offset) if offset and is_as_stored else None
    return Scan(
        name, file, image, ppi, dict(texts), linear_profile, (*notices, *conversions, *paging), stored
    )
