"""Put metadata into a file as its standard asks, where libvips leaves it out or writes another form.

A JPEG or PNG may be too large to copy, so libvips leaves room at its start, which is then rewritten.
"""

import hashlib
import struct
from itertools import takewhile
from pathlib import Path
from typing import IO

from PIL.ExifTags import GPS, IFD, Base

from impasto.files import containers, exif, formats, iptc, vips, xmp
from impasto.files.formats import Format
from impasto.files.metadata import Metadata

JFIF_BYTES = 18
JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
PNG_XMP = "XML:com.adobe.xmp"
REQUIRED: exif.Tags = {  # What validators ask of a directory that is there at all.
    (IFD.Exif, Base.ExifVersion): exif.Tag(exif.UNDEFINED, b"0232"),
    (IFD.Exif, Base.FlashPixVersion): exif.Tag(exif.UNDEFINED, b"0100"),
    (IFD.Exif, Base.ColorSpace): exif.Tag(exif.SHORT, b"\xff\xff"),  # Left to the profile.
    (IFD.GPSInfo, GPS.GPSVersionID): exif.Tag(exif.BYTE, b"\2\3\0\0"),
}
REQUIRED_IF_COMPRESSED: exif.Tags = {
    (exif.MAIN, Base.YCbCrPositioning): exif.Tag(exif.SHORT, b"\1\0"),
    (IFD.Exif, Base.ComponentsConfiguration): exif.Tag(exif.UNDEFINED, b"\1\2\3\0"),
}


def _with_required(tags: exif.Tags) -> exif.Tags:
    directories = {directory for directory, _ in tags}
    return {key: tag for key, tag in REQUIRED.items() if key[0] in directories} | tags


def _png_text(keyword: str, text: bytes) -> bytes:
    """Only iTXt holds UTF-8, and only there do Adobe's programs look for XMP."""
    if text.isascii() and keyword != PNG_XMP:
        return containers.png_chunk(b"tEXt", keyword.encode("latin-1") + b"\0" + text)
    return containers.png_chunk(b"iTXt", keyword.encode("latin-1") + bytes(5) + text)


def _png_texts(metadata: Metadata, packet: bytes) -> bytes:
    texts = {keyword: text.encode() for keyword, text in metadata.texts.items()} | {PNG_XMP: packet}
    return b"".join(_png_text(*item) for item in texts.items())


def fields(metadata: Metadata, format: Format) -> vips.Fields:
    """What libvips is to write."""
    if format == formats.TIFF:  # libvips would repeat the XMP in each level of a pyramid.
        return {}
    packet, iim = xmp.serialise(metadata.packet), None
    if format == formats.JPEG:
        packet = xmp.padded(packet, len(packet) + JFIF_BYTES)
        iim = iptc.as_resource(iptc.serialise(metadata.records)) if metadata.records else None
    if format == formats.PNG:  # libvips compresses it, and noise is what keeps its length.
        packet = hashlib.shake_128().digest(len(_png_texts(metadata, packet))).replace(b"\0", b"\1")
    return {
        vips.EXIF: exif.serialise(_with_required(REQUIRED_IF_COMPRESSED | metadata.tags)),
        vips.XMP: packet,
        vips.IPTC: iim,
    }


def _complete_jpeg(file: IO[bytes], packet: bytes, ppi: tuple[float, float]) -> None:
    """State the resolution in a JFIF segment too, since some printing programs read no other."""
    densities = (min(max(round(each), 1), 65535) for each in ppi)
    segments = [containers.Segment(0xE0, struct.pack(">5s3B2H2x", b"JFIF", 1, 2, 1, *densities), b"")]
    for segment in containers.jpeg_segments(file.read(2**18)):
        is_xmp = segment.body.startswith(JPEG_XMP)
        segments.append(segment._replace(body=JPEG_XMP + packet) if is_xmp else segment)
        if is_xmp:
            file.seek(2)
            file.write(b"".join(each.header for each in segments))
            return
    raise AssertionError("libvips wrote no XMP")


def _complete_png(file: IO[bytes], metadata: Metadata, packet: bytes) -> None:
    header = takewhile(lambda chunk: chunk.kind != b"IDAT", containers.png_chunks(file))
    room = next(chunk for chunk in header if (chunk.body or b"").startswith(PNG_XMP.encode()))
    spare = room.end - room.start - len(_png_texts(metadata, packet))
    assert spare >= 0
    file.seek(room.start)
    file.write(_png_texts(metadata, xmp.padded(packet, len(packet) + spare)))


def _complete_tiff(file: IO[bytes], metadata: Metadata) -> None:
    tags = _with_required(metadata.tags)
    tags[exif.MAIN, Base.XMLPacket] = exif.Tag(exif.BYTE, xmp.serialise(metadata.packet))
    if iim := iptc.serialise(metadata.records):
        tags[exif.MAIN, Base.IPTCNAA] = exif.Tag(exif.LONG, iim + bytes(-len(iim) % 4))
    exif.add_to(file, tags)


def _complete_webp(file: IO[bytes]) -> None:
    """Take JPEG's prefix off the EXIF, which follows the picture data."""
    start = file.seek(12)
    while header := file.read(8):
        kind, length = struct.unpack("<4sI", header)
        if kind == b"EXIF" and file.read(len(exif.PREFIX)) == exif.PREFIX:
            rest = file.read()
            file.seek(start + 4)
            file.write(struct.pack("<I", length - len(exif.PREFIX)) + rest)
            size = file.truncate()
            file.seek(4)
            file.write(struct.pack("<I", size - 8))
            return
        start = file.seek(start + 8 + length + length % 2)


def complete(path: Path, metadata: Metadata, format: Format, ppi: tuple[float, float]) -> None:
    """Finish a file that libvips wrote with `fields`."""
    with path.open("r+b") as file:
        match format:
            case formats.JPEG:
                _complete_jpeg(file, xmp.serialise(metadata.packet), ppi)
            case formats.PNG:
                _complete_png(file, metadata, xmp.serialise(metadata.packet))
            case formats.TIFF:
                _complete_tiff(file, metadata)
            case formats.WEBP:
                _complete_webp(file)
