"""Decode a file, whatever its name says, with the library that reads its content exactly.

Every decoder gives a libvips image of the first frame, with libvips's own fields for what the file carries.
The other libraries are imported when a file needs them.
"""

import re
from collections.abc import Callable
from pathlib import Path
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

MAX_HELD_PIXELS = 250 * 10**6  # Only libvips can decode without holding the whole picture.
HARMLESS_JPEG_WARNINGS = re.compile(
    "extraneous bytes|unknown JFIF revision|Invalid SOS parameters|Unknown Adobe"
)
SUFFIXES = re.compile(r"\.(avif|bmp|gif|hei[cf]|j2k|jfif|jp[2efgx]|jpeg|png|tiff?|webp)", re.IGNORECASE)


class Decoded(NamedTuple):
    image: vips.Image
    frames: int = 1
    ppi: tuple[float, float] | None = None


Decoder = Callable[[Path, int], Decoded]
"""It takes the most pixels allowed, and refuses a larger file by its header."""


def check_size(size: Size, limit: int) -> None:
    if size.area > limit:
        raise InputError(f"{size} is past the limit of {limit / 1e6:,.0f} megapixels; crop or split it")


def _load(path: Path, limit: int, **options: object) -> Decoded:
    image = vips.load(path, fail_on="error", **options)
    check_size(Size(image.width, image.height), limit)
    # libvips reports one pixel per millimetre where the file states nothing.
    stated = vips.field(image, "resolution-unit") and min(image.xres, image.yres) > 1.001
    ppi = (image.xres * MM_PER_INCH, image.yres * MM_PER_INCH) if stated else None
    return Decoded(image, vips.field(image, "n-pages", 1), ppi)


def _jpeg(path: Path, limit: int) -> Decoded:
    decoded = _load(path, limit)
    try:  # libjpeg fills in missing data with grey and only warns, as it does of padding that cameras leave.
        shrink = 8 if min(decoded.image.width, decoded.image.height) >= 8 else 1
        vips.load(path, fail_on="warning", access="sequential", shrink=shrink).avg()
    except vips.Error as error:
        if not HARMLESS_JPEG_WARNINGS.search(error.detail):
            raise
    return decoded


def _png(path: Path, limit: int) -> Decoded:
    from PIL import PngImagePlugin

    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # A printer's profile exceeds its 1 MB.
    image = _load(path, limit).image
    with PngImagePlugin.PngImageFile(path) as header:  # libvips does not pass on these chunks.
        if not vips.field(image, vips.PROFILE):
            image = vips.with_fields(image, {vips.PROFILE: png_profile(header.info, grey=image.bands < 3)})
        return Decoded(image, header.n_frames, _stated_ppi(header))


def _tiff(path: Path, limit: int) -> Decoded:
    from impasto.files import tiff

    with tiff.first_page(path) as page:
        in_parts = tiff.suits_libvips(page) and tiff.pixels_at_once(page) <= MAX_HELD_PIXELS
        most = limit if in_parts else min(limit, MAX_HELD_PIXELS)
        check_size(Size(page.imagewidth, page.imagelength), most)
        tiff.check_whole(page)
        # By default libtiff may take 50 MB, which one large strip or Photoshop's layers exceed.
        image = _load(path, limit, unlimited=True).image if in_parts else tiff.decode(page)
        return Decoded(vips.with_fields(image, tiff.credits(page)), tiff.count_pictures(page), tiff.ppi(page))


def _heif(path: Path, limit: int) -> Decoded:
    decoded = _load(path, min(limit, MAX_HELD_PIXELS))
    if vips.field(decoded.image, "heif-compression") != "hevc":
        return decoded
    try:
        import pillow_heif
    except ImportError:
        raise InputError("HEIC needs an extra; in Impasto's folder, run: pip install '.[heic]'") from None
    file = pillow_heif.open_heif(path, convert_hdr_to_8bit=False)
    fields = _carried(file.info) | {"orientation": 1}  # libheif has turned it, whatever the EXIF still says.
    pixels = np.array(file)  # A copy, since a view may not keep the decoder's memory alive.
    return decoded._replace(image=vips.with_fields(vips.from_array(pixels), fields))


def _jpeg_2000(path: Path, limit: int) -> Decoded:
    import imagecodecs
    from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

    from impasto.files import jp2

    with Jpeg2KImageFile(path) as header:  # For the header alone: Pillow would cut 16-bit colour to 8 bits.
        check_size(Size(*header.size), min(limit, MAX_HELD_PIXELS))
        mode, ppi = header.mode, _stated_ppi(header)
    content = path.read_bytes()
    image = vips.from_array(vips.fill_range(imagecodecs.jpeg2k_decode(content), jp2.bits_per_sample(content)))
    image = image.copy(interpretation="cmyk") if mode == "CMYK" else image
    return Decoded(vips.with_fields(image, jp2.carried(content)), ppi=ppi)


def _bitmap(path: Path, limit: int) -> Decoded:
    from PIL.BmpImagePlugin import BmpImageFile

    with BmpImageFile(path) as bitmap:
        return from_pillow(bitmap, limit)


def _carried(info: dict[Any, Any]) -> vips.Fields:
    return {
        vips.PROFILE: info.get("icc_profile"),
        vips.XMP: info.get("xmp"),
        vips.EXIF: info.get("exif"),
    }


def _stated_ppi(image: PIL.Image.Image) -> tuple[float, float] | None:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    return (across, down) if min(across, down) > 1 else None


def from_pillow(source: PIL.Image.Image, limit: int) -> Decoded:
    """A Pillow image, in any of its modes."""
    check_size(Size(*source.size), min(limit, MAX_HELD_PIXELS))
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
    fields = _carried(converted.info) | {
        "orientation": source.getexif().get(PIL.ExifTags.Base.Orientation, 1)
    }
    if source.format == "PNG" and not fields[vips.PROFILE]:
        fields[vips.PROFILE] = png_profile(source.info, grey=image.bands < 3)
    return Decoded(vips.with_fields(image, fields), ppi=_stated_ppi(source))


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


_SIGNATURES: dict[bytes, Decoder] = {
    rb"\xff\xd8\xff": _jpeg,
    rb"\x89PNG": _png,
    rb"II[*+]\0|MM\0[*+]": _tiff,
    rb"GIF8[79]a|RIFF....WEBP": _load,
    rb"....ftyp(hei|hev|mif1|msf1|avi)": _heif,
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": _jpeg_2000,
    rb"BM.{13}\0\0\0": _bitmap,
}


def decoder_for(path: Path) -> Decoder | None:
    """The decoder for a file's content, or None if it does not start as a known kind of image."""
    with path.open("rb") as file:
        start = file.read(32)
    return next((decode for mark, decode in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), None)
