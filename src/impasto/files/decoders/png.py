"""PNG. libvips decodes the pixels, but passes on too few of the other chunks."""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

from impasto.files import colour, icc, vips
from impasto.files.containers import png_chunks
from impasto.files.decode import MAX_HELD_PIXELS, Decoded, check_size, from_libvips
from impasto.files.snapshot import Snapshot
from impasto.files.units import PER_INCH
from impasto.raster.region import Size

MAX_TEXT_BYTES = 2**24  # In all, once unpacked.
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
XMP = "XML:com.adobe.xmp"
RAW_PROFILE = "Raw profile type "  # ImageMagick and GIMP keep other formats' blocks as hexadecimal text.
RAW_FIELDS = {"exif": vips.EXIF, "app1": vips.EXIF, "iptc": vips.IPTC, "8bim": vips.IPTC, "xmp": vips.XMP}
KEYWORD = re.compile(r"[ -~\xa1-\xff]{1,79}")


def _text(kind: bytes, body: bytes, room: int) -> tuple[str, bytes]:
    """A text chunk's keyword and content."""
    keyword, _, content = body.partition(b"\0")
    is_packed = kind == b"zTXt" or (kind == b"iTXt" and content.startswith(b"\1"))
    if kind != b"tEXt":
        content = content[1:] if kind == b"zTXt" else content[2:].split(b"\0", 2)[-1]
    if is_packed:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(content, max(room, 1))
        if not unpacker.eof:
            raise zlib.error("too long, or cut short")
    return keyword.decode("latin-1"), content


def _texts(chunks: list[tuple[bytes, bytes]], damaged: set[bytes]) -> Iterator[tuple[str, bytes, str]]:
    """Each keyword, with its content and that one's encoding."""
    room = MAX_TEXT_BYTES
    for kind, body in chunks:
        try:
            keyword, content = _text(kind, body, room)
        except zlib.error:
            damaged.add(kind)
            room //= 2  # The attempt may have taken all the room's time, and there may be many more.
            continue
        room -= len(content)
        yield keyword, content, "utf-8" if kind == b"iTXt" else "latin-1"


def _coloured(image: vips.Image, chunks: dict[bytes, bytes]) -> vips.Image:
    """With a profile for the chunk that takes precedence: cICP, iCCP, sRGB, and last gAMA with cHRM."""
    grey = image.bands < 3
    if len(chunks.get(b"cICP", b"")) == 4:
        primaries, transfer, _, is_full_range = chunks[b"cICP"]
        profile = icc.code_point_profile(primaries, transfer, grey=grey) or icc.srgb_profile(grey=grey)
        return vips.with_fields(
            image if is_full_range else colour.from_video_range(image), {vips.PROFILE: profile}
        )
    if vips.field(image, vips.PROFILE):
        return image
    info: dict[str, object] = {"srgb": True} if b"sRGB" in chunks else {}
    with suppress(KeyError, struct.error):
        info["gamma"] = struct.unpack(">I", chunks[b"gAMA"])[0] / 1e5
        info["chromaticity"] = [each / 1e5 for each in struct.unpack(">8I", chunks[b"cHRM"])]
    return vips.with_fields(image, {vips.PROFILE: icc.png_profile(info, grey=grey)})


def _ppi(chunk: bytes) -> tuple[float, float] | None:
    across, down = (int.from_bytes(part) * PER_INCH["m"] for part in (chunk[:4], chunk[4:8]))
    return (across, down) if chunk[8:] == b"\1" and min(across, down) > 1 else None


def decode(file: Snapshot, limit: int) -> Decoded:
    image = from_libvips(file.load(), limit).image
    if vips.field(image, "interlaced"):
        check_size(Size(image.width, image.height), MAX_HELD_PIXELS)
    with file.open() as content:
        found = list(png_chunks(content))
    damaged = {chunk.kind for chunk in found if chunk.body is None}
    whole = [(chunk.kind, chunk.body) for chunk in found if chunk.body is not None]
    chunks = dict(reversed(whole))

    fields, texts = vips.Fields(), {}
    for keyword, content_of_text, encoding in _texts(
        [each for each in whole if each[0] in TEXT_CHUNKS], damaged
    ):
        if keyword == XMP:
            fields[vips.XMP] = content_of_text
        elif keyword.startswith(RAW_PROFILE):
            with suppress(ValueError, KeyError):  # After its name and length.
                block = bytes.fromhex(content_of_text.split(maxsplit=2)[-1].decode())
                fields.setdefault(RAW_FIELDS[keyword.removeprefix(RAW_PROFILE).lower()], block)
        elif KEYWORD.fullmatch(keyword):
            texts[keyword] = content_of_text.decode(encoding, "replace").replace("\0", "")
    fields[vips.EXIF] = chunks.get(b"eXIf") or fields.get(vips.EXIF)

    notices = [
        f"its {kind.decode('ascii', 'replace')} chunk is damaged, and was left out"
        for kind in sorted(damaged)
    ]
    if b"iCCP" in chunks and not vips.field(image, vips.PROFILE):
        notices.append(colour.DAMAGED_PROFILE)
    frames = int.from_bytes(chunks.get(b"acTL", b"\1")[:4])
    image = vips.with_fields(_coloured(image, chunks), fields)
    return Decoded(image, frames, _ppi(chunks.get(b"pHYs", b"")), texts, tuple(notices))
