"""What a file says about its picture, in XMP, EXIF and IPTC."""

import struct
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import PIL.Image
from PIL.ExifTags import IFD, Base

from impasto.files import vips, xmp

PHOTOSHOP = b"Photoshop 3.0\0"
IIM_RESOURCE = b"8BIM\x04\x04"
MAX_EXIF_BYTES = 32_000  # With the credits, it must fit in one JPEG segment.
IIM_UTF8 = b"\x1b%G"

IIM_PROPERTIES = {5: "dc:title", 25: "dc:subject", 80: "dc:creator", 105: "photoshop:Headline"}
IIM_PROPERTIES |= {110: "photoshop:Credit", 115: "photoshop:Source", 116: "dc:rights", 120: "dc:description"}
EXIF_PROPERTIES = {
    Base.XPTitle: "dc:title",
    Base.XPAuthor: "dc:creator",
    Base.Artist: "dc:creator",
    Base.Copyright: "dc:rights",
    Base.ImageDescription: "dc:description",
}
LISTS = ("dc:creator", "dc:subject")
LASTING_TAGS = (*EXIF_PROPERTIES, Base.Make, Base.Model, Base.DateTime, Base.DocumentName)
LASTING_TAGS += (Base.XPComment, Base.XPKeywords, Base.XPSubject)
STALE_CAMERA_TAGS = (Base.MakerNote, Base.ColorSpace, Base.SubjectLocation, IFD.Interop)


def _iim(block: bytes) -> bytes:
    """IPTC's records: bare in a TIFF, and in a JPEG among Photoshop's resources, such as its thumbnail."""
    if block.startswith(b"\x1c"):
        return block
    named = block.partition(IIM_RESOURCE)[2]
    sized = named[(named[0] + 2) & ~1 :] if named else b""
    return sized[4 : 4 + int.from_bytes(sized[:4])]


def _iim_records(iim: bytes) -> Iterator[tuple[int, int, bytes]]:
    start = 0
    while start + 5 <= len(iim) and iim[start] == 0x1C:
        record, dataset, length = struct.unpack_from(">xBBH", iim, start)
        yield record, dataset, iim[start + 5 : start + 5 + length]
        start += 5 + length


def _iim_credits(iim: bytes) -> Iterator[tuple[str, str]]:
    records = list(_iim_records(iim))
    encoding = "utf-8" if (1, 90, IIM_UTF8) in records else "cp1252"
    for record, dataset, value in records:
        if record == 2 and dataset in IIM_PROPERTIES:
            yield IIM_PROPERTIES[dataset], value.decode(encoding, "replace")


def _as_stored(tags: Mapping[int, Any]) -> dict[int, Any]:
    """Pillow reads EXIF text as Latin-1 and writes it as ASCII. As bytes, the usual UTF-8 survives."""
    return {tag: value.encode("latin-1") if isinstance(value, str) else value for tag, value in tags.items()}


def _lasting_exif(image: vips.Image) -> PIL.Image.Exif:
    """Credits and the camera's record, without the orientation, sizes and previews."""
    lasting = PIL.Image.Exif()
    # Damaged EXIF is common, and Pillow then raises one of many errors.
    with warnings.catch_warnings(action="ignore"), suppress(Exception):
        exif = PIL.Image.Exif()
        exif.load(vips.field(image, vips.EXIF, b""))
        lasting.update(_as_stored({tag: exif[tag] for tag in LASTING_TAGS if tag in exif}))
        groups = PIL.Image.Exif()
        for group in (IFD.Exif, IFD.GPSInfo):
            tags = {tag: value for tag, value in exif.get_ifd(group).items() if tag not in STALE_CAMERA_TAGS}
            if tags:
                groups[group] = _as_stored(tags)
        if len(groups.tobytes()) < MAX_EXIF_BYTES:
            lasting.update(groups)
    for tag in EXIF_PROPERTIES:
        if text := vips.field(image, f"tiff-{tag.name}"):
            lasting[tag] = text.encode()[: MAX_EXIF_BYTES // 8]
    return lasting


def _exif_credits(exif: PIL.Image.Exif) -> Iterator[tuple[str, str]]:
    for tag, name in EXIF_PROPERTIES.items():
        if isinstance(value := exif.get(tag), bytes):
            yield name, value.decode("utf-16-le" if tag.name.startswith("XP") else "utf-8", "replace")


@dataclass(frozen=True)
class Metadata:
    packet: bytes | None = None
    exif: bytes = b""
    iim: bytes = b""
    credits: xmp.Properties = field(default_factory=dict)
    """Title, creator and rights from EXIF and IPTC, for XMP, which alone survives in every format."""

    @classmethod
    def of(cls, image: vips.Image) -> Self:
        iim = _iim(vips.field(image, vips.IPTC, b""))
        exif = _lasting_exif(image)
        credits: dict[str, str | list[str]] = {}
        for found in (list(_exif_credits(exif)), list(_iim_credits(iim))):
            for name, _ in found:
                values = [text for each, value in found if each == name and (text := value.strip("\0 "))]
                if values:
                    credits[name] = list(dict.fromkeys(values)) if name in LISTS else values[0]
        return cls(vips.field(image, vips.XMP), exif.tobytes() if exif else b"", iim, credits)

    def fields(self, additions: xmp.Properties, *, iptc: bool) -> vips.Fields:
        """For libvips to write, with `additions` in the XMP. `iptc` adds the block in JPEG's form."""
        padded = self.iim + bytes(len(self.iim) % 2)
        block = PHOTOSHOP + IIM_RESOURCE + struct.pack(">2xI", len(self.iim)) + padded
        packet = xmp.rewrite(self.packet, defaults=self.credits, overrides=additions)
        return {vips.EXIF: self.exif, vips.XMP: packet, vips.IPTC: block if iptc and self.iim else None}
