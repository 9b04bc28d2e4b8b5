"""TIFF, by libvips where it can decode the layout in parts, and otherwise by tifffile."""

import logging
import math
import re
import sys

import numpy as np
import tifffile
from PIL.ExifTags import IFD, Base
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, RESUNIT, TiffPage

from impasto.errors import InputError
from impasto.files import exif, vips
from impasto.files.decode import MAX_HELD_PIXELS, Decoded, check_size, clipping, from_lab
from impasto.files.signatures import RAW, UnreadableFormatError
from impasto.files.snapshot import Snapshot
from impasto.files.vocabulary import is_lasting_tag
from impasto.raster.region import Size

logging.getLogger("tifffile").addHandler(logging.NullHandler())

LIBVIPS_COMPRESSIONS = re.compile("NONE|CCITT.*|LZW|JPEG|(ADOBE_)?DEFLATE|PACKBITS")
SENSOR_DATA = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
COLOUR_TAGS = {(exif.MAIN, Base.WhitePoint), (exif.MAIN, Base.PrimaryChromaticities), (IFD.Exif, Base.Gamma)}
COLOUR_TAGS |= {(IFD.Exif, Base.ColorSpace), (IFD.Interop, Base.InteropIndex)}
CHANNELS = {PHOTOMETRIC.RGB: 3, PHOTOMETRIC.YCBCR: 3, PHOTOMETRIC.CIELAB: 3, PHOTOMETRIC.SEPARATED: 4}


def _pictures(file: tifffile.TiffFile) -> list[TiffPage]:
    """Pages other than thumbnails and the levels of a pyramid."""
    first = file.pages.first
    beneath = [page.aspage() for page in first.pages or ()]
    if first.is_dng or any(page.photometric in SENSOR_DATA for page in (first, *beneath)):
        raise UnreadableFormatError.of(RAW)
    pictures = [page for each in file.pages if not (page := each.aspage()).is_reduced]
    return pictures or [max((first, *beneath), key=lambda page: page.size)]


def _check_whole(page: TiffPage) -> None:
    """Decoders would fill in missing strips with black, and guess at colours."""
    end = max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True)))
    if page.compression == COMPRESSION.NONE and not page.is_subsampled:
        end = max(end, page.size * page.bitspersample // 8)
    if end > page.parent.filehandle.size or len(page.dataoffsets) < math.prod(page.chunked):
        raise InputError("the file is cut short; get a whole copy")
    unnamed = "PhotometricInterpretation" not in page.tags and page.bitspersample > 1
    if unnamed or (page.photometric not in CHANNELS and page.samplesperpixel > 2):
        raise InputError("it does not say what colours its values stand for; save it as grey or RGB")


def _ppi(page: TiffPage) -> tuple[float, float] | None:
    if "XResolution" not in page.tags or page.resolutionunit == RESUNIT.NONE:
        return None
    across, down = page.get_resolution(RESUNIT.INCH)
    return (across, down) if min(across, down) > 1 else None


def _exif(file: Snapshot, page: TiffPage) -> bytes:
    """The tags that other formats keep in EXIF. Scientific formats use the description for their layout."""
    with file.open() as content:
        tags = exif.read(content)
    if page.is_shaped or page.is_imagej or page.is_ome:
        tags.pop((exif.MAIN, Base.ImageDescription), None)
    return exif.serialise(
        {key: tag for key, tag in tags.items() if key in COLOUR_TAGS or is_lasting_tag(*key)}
    )


def _suits_libvips(page: TiffPage) -> bool:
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


def _pixels_at_once(page: TiffPage) -> int:
    """In one strip or tile. libtiff cuts up strips that are not compressed."""
    if page.is_tiled:
        return page.tilewidth * page.tilelength
    return page.imagewidth * (1 if page.compression == COMPRESSION.NONE else page.rowsperstrip)


def _offset(page: TiffPage) -> int | None:
    is_plain = (
        page.is_final
        and page.parent.byteorder == ("<" if sys.byteorder == "little" else ">")
        and page.dtype in (np.uint8, np.uint16)
        and page.planarconfig == PLANARCONFIG.CONTIG
        and (page.photometric, page.samplesperpixel) in ((PHOTOMETRIC.RGB, 3), (PHOTOMETRIC.MINISBLACK, 1))
    )
    return page.dataoffsets[0] if is_plain and page.dataoffsets[0] % 2 == 0 else None


def _decode_whole(page: TiffPage) -> Decoded:
    samples = page.asarray(squeeze=False)[:, 0]  # Planes, rows, columns, interleaved samples.
    samples = np.moveaxis(samples, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    colours = CHANNELS.get(PHOTOMETRIC(page.photometric), 1)
    alpha = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNSPECIFIED
    samples = samples[..., : colours + (alpha != EXTRASAMPLE.UNSPECIFIED)]  # Further channels are masks.

    if samples.dtype.kind == "f" and not samples.mean() <= 1:
        raise InputError("its floats do not run from 0 to 1; scale them, or save it with 16 bits")
    if page.photometric == PHOTOMETRIC.CIELAB:
        image = from_lab(samples)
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
    return Decoded(image, notices=clipping(samples))


def _carried(page: TiffPage) -> vips.Fields:
    """Blocks as they are stored, whatever type their tags claim."""
    fields: vips.Fields = {}
    for name, code in {vips.PROFILE: 34675, vips.XMP: 700, vips.IPTC: 33723}.items():
        if tag := page.tags.get(code):
            page.parent.filehandle.seek(tag.valueoffset)
            fields[name] = page.parent.filehandle.read(tag.valuebytecount)
    return fields | {"orientation": int(page.tags.valueof("Orientation", 1))}


def decode(file: Snapshot, limit: int) -> Decoded:
    with file.open() as content, tifffile.TiffFile(content) as tiff:
        pictures = _pictures(tiff)
        page = pictures[0]
        in_parts = _suits_libvips(page) and _pixels_at_once(page) <= MAX_HELD_PIXELS and not page.is_subifd
        check_size(
            Size(page.imagewidth, page.imagelength), limit if in_parts else min(limit, MAX_HELD_PIXELS)
        )
        _check_whole(page)
        # By default libtiff may take 50 MB, which one large strip or Photoshop's layers exceed.
        decoded = Decoded(file.load(page=page.index, unlimited=True)) if in_parts else _decode_whole(page)
        fields = {vips.EXIF: _exif(file, page)} | _carried(page)
        image = vips.with_fields(decoded.image, fields)
        return decoded._replace(image=image, frames=len(pictures), ppi=_ppi(page), offset=_offset(page))
