"""libvips, set up once, and small conveniences around its images."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyvips
from numpy.typing import NDArray

from impasto import host
from impasto.raster.planes import Pixels
from impasto.raster.region import Size

Image: TypeAlias = pyvips.Image
Error = pyvips.Error
Fields = dict[str, bytes | int | str | None]
PROFILE, XMP, EXIF, IPTC = "icc-profile-data", "xmp-data", "exif-data", "iptc-data"
EXTENDED_XMP = "extended-xmp-data"  # Impasto's own field, for the rest of a JPEG's packet.

if host.is_own_process:  # For every command. In another program, `host.library_call` does this for a while.
    pyvips.cache_set_max(0)
_is_quiet = ContextVar("is_quiet", default=False)
logging.getLogger("pyvips").addHandler(logging.NullHandler())
logging.getLogger("pyvips").addFilter(lambda _: not _is_quiet.get())


@contextmanager
def quietly() -> Iterator[None]:
    """Keep libvips's warnings in this thread out of the host program's log."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


def load(file: Path | bytes, **options: object) -> Image:
    if isinstance(file, bytes):
        return pyvips.Image.new_from_buffer(file, "", **options)
    # Through a source, because libvips would take brackets in a file name for options.
    return pyvips.Image.new_from_source(pyvips.Source.new_from_file(os.fsencode(file)), "", **options)


def field(image: Image, name: str, default: Any = None) -> Any:
    return image.get(name) if image.get_typeof(name) else default


def with_fields(image: Image, fields: Fields) -> Image:
    """A copy that carries these fields too, leaving out those that are None."""
    types = {bytes: pyvips.GValue.blob_type, int: pyvips.GValue.gint_type, str: pyvips.GValue.refstr_type}
    image = image.copy()
    for name, value in fields.items():
        if value:
            image.set_type(types[type(value)], name, value)
    return image


def without_field(image: Image, name: str) -> Image:
    image = image.copy()
    image.remove(name)
    return image


def interpretation(channels: int, *, is_16bit: bool) -> str:
    """libvips's name for grey or RGB pixels with this many channels, alpha included."""
    return (("b-w", "grey16"), ("srgb", "rgb16"))[channels >= 3][is_16bit]


def from_array(array: NDArray[Any]) -> Image:
    """Wrap (height, width, channels) of grey or RGB, with or without alpha."""
    dtype = np.float32 if array.dtype.kind == "f" else array.dtype.newbyteorder("=")
    image = pyvips.Image.new_from_array(np.ascontiguousarray(array, dtype))
    return image.copy(interpretation=interpretation(image.bands, is_16bit=array.itemsize > 1))


def fill_range(samples: NDArray[Any], bits: int) -> NDArray[Any]:
    """Stretch samples of, say, 12 bits so that white is the largest value of their type."""
    if samples.dtype.kind != "u" or bits == 8 * samples.itemsize:
        return samples
    levels = np.linspace(0, np.iinfo(samples.dtype).max, 2**bits).round().astype(samples.dtype)
    return levels[samples]


def to_whole_numbers(image: Image) -> Image:
    """8 or 16 bits, by the image's type and never by its values. Floats run from 0 to 1."""
    if image.format in ("uchar", "ushort"):
        return image
    white = {"char": 2**7 - 1, "short": 2**15 - 1, "int": 2**31 - 1, "uint": 2**32 - 1}.get(image.format, 1)
    return image.linear(65535 / white, 0.5).cast("ushort")


def to_array(image: Image) -> Pixels:
    return image.numpy().reshape(image.height, image.width, image.bands)


def shrunk(image: Image, factor: float) -> Image:
    """Never larger, and never less than a pixel a side."""
    if factor <= 1:
        return image
    return image.resize(1 / min(factor, image.width), vscale=1 / min(factor, image.height))


def resized(image: Image, size: Size) -> Image:
    return image.resize(size.width / image.width, vscale=size.height / image.height)


def resized_pixels(pixels: Pixels, size: Size) -> Pixels:
    return to_array(resized(from_array(pixels), size))


def on_white(image: Image) -> Image:
    return image.flatten(background=65535 if image.format == "ushort" else 255) if image.hasalpha() else image


def reason(error: Exception) -> str:
    """The most telling line of an error from libvips or another library."""
    lines = (getattr(error, "detail", "") or str(error)).strip().splitlines()
    return lines[0].split(": ", 1)[-1].strip() if lines else type(error).__name__
