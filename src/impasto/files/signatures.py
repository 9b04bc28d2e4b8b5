"""Tell a file's format from its first bytes, and name the formats that cannot be read."""

import re
from importlib import import_module
from pathlib import Path

from impasto.errors import InputError
from impasto.files.decode import Decoded
from impasto.files.snapshot import Snapshot

START_BYTES = 32
READABLE = "JPEG, PNG, TIFF, WebP, AVIF, GIF, JPEG 2000, JPEG XL, PSD, BMP or HEIC"
SUFFIXES = re.compile(r"\.(avif|bmp|gif|hei[cf]|hif|j2k|jfif|jp[2efgx]|jpeg|jxl|png|ps[bd]|tiff?|webp)", re.I)
DECODERS = {  # Modules in `decoders`, each imported when a file needs it.
    rb"\xff\xd8\xff": "jpeg",
    rb"\x89PNG": "png",
    rb"II[*+]\0|MM\0[*+]": "tiff",
    rb"GIF8[79]a|RIFF....WEBP": "web",
    rb"....ftyp(hei|hev|mif1|msf1|avi)": "heif",
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": "jp2",
    rb"\0\0\0\x0cJXL |\xff\x0a": "jxl",
    rb"8BPS": "psd",
    rb"BM.{13}\0\0\0": "bmp",
}

RAW = "camera raw"
UNREADABLE_CONTENT = {
    rb"II\*\0....CR|II(RO|RS|U\0)|MMOR|....ftypcrx|FUJIFILM|FOVb": RAW,
    rb"%PDF": "PDF",
    rb"%!PS|\xc5\xd0\xd3\xc6": "PostScript",
    rb"gimp xcf": "GIMP",
    rb"v/1\x01": "OpenEXR",
    rb"#\?(RADIANCE|RGBE)": "Radiance HDR",
    rb"AT&TFORM": "DjVu",
    rb"II\xbc": "JPEG XR",
}
_UNREADABLE_NAMES = {
    RAW: "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw",
    "Affinity": "af afdesign afphoto",
    "Clip Studio": "clip",
    "CorelDRAW": "cdr",
    "DDS": "dds",
    "DICOM": "dcm",
    "FITS": "fits",
    "icon": "icns ico",
    "Krita": "kra",
    "Netpbm": "pam pbm pfm pgm pnm ppm",
    "OpenRaster": "ora",
    "PCX": "pcx",
    "PDF": "pdf",
    "Photo CD": "pcd",
    "PICT": "pct pict",
    "Procreate": "procreate",
    "QOI": "qoi",
    "SVG": "svg svgz",
    "TGA": "tga",
    "Windows metafile": "emf wmf",
}
UNREADABLE_SUFFIXES = {
    f".{each}": kind for kind, names in _UNREADABLE_NAMES.items() for each in names.split()
}


class UnreadableFormatError(InputError):
    """A picture in a format that Impasto does not read."""

    @classmethod
    def of(cls, kind: str) -> "UnreadableFormatError":
        remedy = "develop it first, and save it as TIFF" if kind == RAW else "export it as TIFF or PNG"
        return cls(f"{kind} files cannot be read; {remedy}")


def _match(table: dict[bytes, str], start: bytes) -> str | None:
    return next((name for mark, name in table.items() if re.match(mark, start, re.DOTALL)), None)


def decoder_for(path: Path, start: bytes) -> str | None:
    """None for a file that is no picture. A picture that cannot be read raises `UnreadableFormatError`."""
    decoder, named = _match(DECODERS, start), UNREADABLE_SUFFIXES.get(path.suffix.lower())
    # Most raw files start as a TIFF does, and would open as their own small preview.
    by_name = named if decoder is None or (decoder, named) == ("tiff", RAW) else None
    if kind := _match(UNREADABLE_CONTENT, start) or by_name:
        raise UnreadableFormatError.of(kind)
    return decoder


def decode(file: Snapshot, limit: int) -> Decoded:
    """The first frame. A picture of more than `limit` pixels is refused by its header."""
    with file.open() as content:
        start = content.read(START_BYTES)
    if not start:
        raise InputError("the file is empty; get a whole copy")
    if decoder := decoder_for(file.path, start):
        return import_module(f"impasto.files.decoders.{decoder}").decode(file, limit)
    raise InputError(f"not an image; use {READABLE}")
