"""What every decoder gives, and the decoders for images that are already in memory.

That is a libvips image of the first frame, with libvips's own fields for what the file carries.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import PIL.ExifTags
import PIL.Image
from numpy.typing import NDArray

from impasto.errors import InputError
from impasto.files import vips
from impasto.files.icc import png_profile
from impasto.files.units import MM_PER_INCH
from impasto.raster.region import Size

MAX_HELD_PIXELS = 250 * 10**6  # For the layouts that cannot be decoded in parts.
PNG_CREDITS = ("Title", "Author", "Description", "Copyright", "Creation Time", "Disclaimer")


class Decoded(NamedTuple):
    image: vips.Image
    frames: int = 1
    ppi: tuple[float, float] | None = None
    texts: Mapping[str, str] = MappingProxyType({})
    """Plain text by keyword, as a PNG holds it."""
    notices: tuple[str, ...] = ()
    offset: int | None = None
    """Where the file holds the image's very pixels, row after row, if it does."""


def check_size(size: Size, limit: int) -> None:
    if size.area > limit:
        raise InputError(f"{size} is past the limit of {limit / 1e6:,.0f} megapixels; crop or split it")


def check_held_size(size: Size, limit: int) -> None:
    check_size(size, min(limit, MAX_HELD_PIXELS))


def from_libvips(image: vips.Image, limit: int) -> Decoded:
    """An image that libvips has opened, and so far read only the header of."""
    check_size(Size(image.width, image.height), limit)
    # libvips reports one pixel per millimetre where the file states nothing.
    stated = vips.field(image, "resolution-unit") and min(image.xres, image.yres) > 1.001
    ppi = (image.xres * MM_PER_INCH, image.yres * MM_PER_INCH) if stated else None
    return Decoded(image, vips.field(image, "n-pages", 1), ppi)


def carried_by_pillow(info: dict[Any, Any]) -> vips.Fields:
    return {
        vips.PROFILE: info.get("icc_profile"),
        vips.XMP: info.get("xmp"),
        vips.EXIF: info.get("exif"),
    }


def stated_ppi(image: PIL.Image.Image) -> tuple[float, float] | None:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    return (across, down) if min(across, down) > 1 else None


def from_pillow(source: PIL.Image.Image, limit: int) -> Decoded:
    """A Pillow image, in any of its modes."""
    check_held_size(Size(*source.size), limit)
    converted = source
    if source.mode.startswith("I"):  # Pillow opens some 16-bit files as 32-bit.
        array = np.asarray(source).clip(0, 65535).astype(np.uint16)
    else:
        if source.mode not in ("F", "CMYK"):
            grey = source.mode in ("1", "L", "LA", "La")
            converted = source.convert(("L" if grey else "RGB") + "A" * source.has_transparency_data)
        array = np.asarray(converted)
    image = from_array(array, limit).image
    image = image.copy(interpretation="cmyk") if source.mode == "CMYK" else image
    fields = carried_by_pillow(converted.info) | {
        "orientation": source.getexif().get(PIL.ExifTags.Base.Orientation, 1)
    }
    if source.format == "PNG" and not fields[vips.PROFILE]:
        fields[vips.PROFILE] = png_profile(source.info, grey=image.bands < 3)
    texts = {key: text for key, text in source.info.items() if key in PNG_CREDITS and isinstance(text, str)}
    return Decoded(vips.with_fields(image, fields), ppi=stated_ppi(source), texts=texts)


def from_array(array: NDArray[Any], limit: int) -> Decoded:
    if array.ndim not in (2, 3) or not array.size or (array.ndim == 3 and array.shape[2] > 4):
        raise InputError(f"its shape is {array.shape}; give (height, width), with up to 4 channels last")
    check_size(Size(array.shape[1], array.shape[0]), limit)
    if array.dtype.kind == "f":
        if not (array.min() >= -0.5 and array.max() <= 1.5):
            raise InputError("floats must run from 0 to 1; divide by 255, or convert to uint8")
    elif array.dtype.kind != "u" or array.itemsize > 2:
        raise InputError(f"its type is {array.dtype}; give uint8, uint16 or floats")
    return Decoded(vips.from_array(array))


def clipping(samples: NDArray[Any]) -> tuple[str, ...]:
    """A notice, if floats go past white as those of an HDR picture do."""
    is_clipped = samples.dtype.kind == "f" and samples.max() > 1.01
    return ("its values above 1 (HDR highlights) were clipped to white",) if is_clipped else ()


def from_lab(samples: NDArray[Any]) -> vips.Image:
    """From 8 or 16 bits, with a* and b* signed."""
    white = np.iinfo(samples.dtype).max
    opponents = samples[..., 1:3].view(f"i{samples.itemsize}") * np.float32(256 / (white + 1))
    lab = np.dstack([samples[..., 0] * np.float32(100 / white), opponents])
    image = vips.from_array(lab).copy(interpretation="lab")
    return vips.with_fields(image, {"bits-per-sample": 8 * samples.itemsize})
