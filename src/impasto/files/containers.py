"""Walk through the parts that image files are made of: JPEG's segments, PNG's chunks and ISO's boxes."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

START_OF_SCAN, END_OF_IMAGE = 0xDA, 0xD9
_MARKER = re.compile(rb"\xff[\x02-\xcf\xd9-\xfe]")  # Other pairs are stuffing, fill or restarts.


class Segment(NamedTuple):
    marker: int
    body: bytes
    data: bytes
    """What lies between it and the next. After a scan's header, that is the coded picture."""

    @property
    def header(self) -> bytes:
        return struct.pack(">BBH", 0xFF, self.marker, len(self.body) + 2) + self.body


def jpeg_segments(content: bytes) -> Iterator[Segment]:
    """Those of the first picture. The last is its end marker, if it has one."""
    found = _MARKER.search(content, 2)
    while found:
        marker, start = found[0][1], found.end()
        if marker == END_OF_IMAGE:
            yield Segment(marker, b"", b"")
            return
        end = start + max(int.from_bytes(content[start : start + 2]), 2)
        found = _MARKER.search(content, end)
        yield Segment(marker, content[start + 2 : end], content[end : found.start() if found else None])


class Chunk(NamedTuple):
    kind: bytes
    start: int
    """Of its length field."""
    end: int
    body: bytes | None
    """None if its checksum is wrong. Empty for picture data, which is passed over."""


def png_chunks(file: IO[bytes]) -> Iterator[Chunk]:
    size, start = file.seek(0, io.SEEK_END), file.seek(8)
    while len(header := file.read(8)) == 8:
        length, kind = struct.unpack(">I4s", header)
        end = start + 12 + length
        if kind == b"IEND" or end > size:
            return
        if kind in (b"IDAT", b"fdAT"):
            yield Chunk(kind, start, end, b"")
        else:
            body = file.read(length)
            yield Chunk(
                kind, start, end, body if zlib.crc32(kind + body).to_bytes(4) == file.read(4) else None
            )
        start = file.seek(end)


def png_chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)


def boxes(content: bytes | memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and body of each box at one level, in JPEG 2000, JPEG XL, AVIF or HEIC."""
    rest = memoryview(content)
    while len(rest) >= 8:
        length, kind = struct.unpack_from(">I4s", rest)
        start = 8
        if length == 1:
            length, start = int.from_bytes(rest[8:16]), 16
        length = max(length or len(rest), start)
        yield kind, rest[start:length]
        rest = rest[length:]
