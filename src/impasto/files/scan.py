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
from impasto.files.room import temporary_room
from impasto.files.snapshot import Snapshot
from impasto.raster.planes import Planes, as_rgb, to_planes
from impasto.raster.region import Region, Size

StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = StrPath | NDArray[Any] | PIL.Image.Image

MAX_SCAN_PIXELS = 20 * 10**9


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
        file, (image, frames, ppi, texts, notices) = _decode(source, max_pixels)
        if ppi and vips.field(image, "orientation", 1) > 4:
            ppi = ppi[1], ppi[0]
        image, conversions, linear_profile = colour.prepared(image.autorot())
    paging = [f"used the first of its {frames} pages or frames"] if frames > 1 else []
    return Scan(name, file, image, ppi, dict(texts), linear_profile, (*notices, *conversions, *paging))
