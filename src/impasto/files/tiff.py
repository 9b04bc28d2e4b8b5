"""TIFF's tags, and the layouts that libvips cannot decode."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, RESUNIT, TiffPage

from impasto.errors import InputError
from impasto.files import vips
from impasto.raster.planes import Pixels

logging.getLogger("tifffile").addHandler(logging.NullHandler())

LIBVIPS_COMPRESSIONS = re.compile("NONE|CCITT.*|LZW|JPEG|(ADOBE_)?DEFLATE|PACKBITS")
CHANNELS = {PHOTOMETRIC.RGB: 3, PHOTOMETRIC.YCBCR: 3, PHOTOMETRIC.CIELAB: 3, PHOTOMETRIC.SEPARATED: 4}


@contextmanager
def first_page(path: Path) -> Iterator[TiffPage]:
    with tifffile.TiffFile(path) as file:
        yield file.pages.first


def check_whole(page: TiffPage) -> None:
    """Decoders would fill in missing strips with black, and guess at colours."""
    end = max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True)))
    if page.compression == COMPRESSION.NONE and not page.is_subsampled:
        end = max(end, page.size * page.bitspersample // 8)
    if end > page.parent.filehandle.size or len(page.dataoffsets) < math.prod(page.chunked):
        raise InputError("the file is cut short; get a whole copy")
    unnamed = "PhotometricInterpretation" not in page.tags and page.bitspersample > 1
    if unnamed or (page.photometric not in CHANNELS and page.samplesperpixel > 2):
        raise InputError("it does not say what colours its values stand for; save it as grey or RGB")


def count_pictures(page: TiffPage) -> int:
    """Pages other than thumbnails and the levels of a pyramid."""
    return max(1, sum(not other.aspage().is_reduced for other in page.parent.pages))


def ppi(page: TiffPage) -> tuple[float, float] | None:
    if "XResolution" not in page.tags or page.resolutionunit == RESUNIT.NONE:
        return None
    across, down = page.get_resolution(RESUNIT.INCH)
    return (across, down) if min(across, down) > 1 else None


def credits(page: TiffPage) -> vips.Fields:
    """The tags that other formats keep in EXIF. Scientific formats use the description for their layout."""
    scientific = page.is_shaped or page.is_imagej or page.is_ome
    names = ("Artist", "Copyright") if scientific else ("Artist", "Copyright", "ImageDescription")
    return {f"tiff-{name}": str(page.tags.valueof(name, "")) for name in names}


def suits_libvips(page: TiffPage) -> bool:
    planar = page.planarconfig == PLANARCONFIG.SEPARATE and page.samplesperpixel > 1
    return (
        LIBVIPS_COMPRESSIONS.fullmatch(COMPRESSION(page.compression).name) is not None
        and page.bitspersample in (1, 2, 4, 8, 16)
        and page.sampleformat == 1
        and page.photometric != PHOTOMETRIC.CIELAB
        and len(page.extrasamples) <= 1
        and EXTRASAMPLE.UNSPECIFIED not in page.extrasamples
        and not (planar and page.is_tiled)
    )


def pixels_at_once(page: TiffPage) -> int:
    """In one strip or tile. libtiff cuts up strips that are not compressed."""
    if page.is_tiled:
        return page.tilewidth * page.tilelength
    return page.imagewidth * (1 if page.compression == COMPRESSION.NONE else page.rowsperstrip)


def decode(page: TiffPage) -> vips.Image:
    samples = page.asarray(squeeze=False)[:, 0]  # Planes, rows, columns, interleaved samples.
    samples = np.moveaxis(samples, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    colours = CHANNELS.get(PHOTOMETRIC(page.photometric), 1)
    alpha = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNSPECIFIED
    samples = samples[..., : colours + (alpha != EXTRASAMPLE.UNSPECIFIED)]  # Further channels are masks.

    if samples.dtype.kind == "f" and not samples.mean() <= 1:
        raise InputError("its floats do not run from 0 to 1; scale them, or save it with 16 bits")
    if page.photometric == PHOTOMETRIC.CIELAB:
        image = _from_lab(samples)
    elif page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        image = vips.from_array(page.colormap.T[samples[..., 0]])
    else:
        image = vips.to_whole_numbers(vips.from_array(vips.fill_range(samples, page.bitspersample)))
        if page.photometric == PHOTOMETRIC.MINISWHITE:
            image = image.invert()
        if page.photometric == PHOTOMETRIC.SEPARATED:
            image = image.copy(interpretation="cmyk")
        if alpha == EXTRASAMPLE.ASSOCALPHA:
            image = image.unpremultiply().rint().cast(image.format)
    return vips.with_fields(image, _carried(page))


def _carried(page: TiffPage) -> vips.Fields:
    """Blocks as they are stored, whatever type their tags claim."""
    fields: vips.Fields = {}
    for name, code in {vips.PROFILE: 34675, vips.XMP: 700, vips.IPTC: 33723}.items():
        if tag := page.tags.get(code):
            page.parent.filehandle.seek(tag.valueoffset)
            fields[name] = page.parent.filehandle.read(tag.valuebytecount)
    return fields | {"orientation": int(page.tags.valueof("Orientation", 1))}


def _from_lab(samples: Pixels) -> vips.Image:
    white = np.iinfo(samples.dtype).max
    opponents = samples[..., 1:3].view(f"i{samples.itemsize}") * np.float32(256 / (white + 1))
    lab = np.dstack([samples[..., 0] * np.float32(100 / white), opponents])
    image = vips.from_array(lab).copy(interpretation="lab")
    return vips.with_fields(image, {"bits-per-sample": 8 * samples.itemsize})
