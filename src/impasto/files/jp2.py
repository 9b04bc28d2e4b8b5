"""What a JPEG 2000 file says beside its samples (ISO/IEC 15444-1, annexes A and I)."""

import struct
from collections.abc import Iterator

from impasto.files import vips

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
CODESTREAM = b"\xff\x4f\xff\x51"
FIRST_COMPONENT = 42  # Where the SIZ segment gives the first component's depth.


def _boxes(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(content) >= 8:
        length, kind = struct.unpack_from(">I4s", content)
        start = 8
        if length == 1:
            (length,), start = struct.unpack_from(">Q", content, 8), 16
        length = max(length or len(content), start)
        if kind == b"jp2h":
            yield from _boxes(content[start:length])
        else:
            yield kind, content[start:length]
        content = content[length:]


def bits_per_sample(content: bytes) -> int:
    stream = memoryview(content)
    if not content.startswith(CODESTREAM):
        stream = dict(_boxes(stream))[b"jp2c"]
    return (stream[FIRST_COMPONENT] & 0x7F) + 1


def carried(content: bytes) -> vips.Fields:
    """The ICC profile and XMP packet, under libvips's names."""
    fields: vips.Fields = {}
    for kind, body in () if content.startswith(CODESTREAM) else _boxes(memoryview(content)):
        if kind == b"colr" and body[0] in (2, 3):
            fields[vips.PROFILE] = bytes(body[3:])
        elif kind == b"uuid" and body[:16] == XMP_UUID:
            fields[vips.XMP] = bytes(body[16:])
    return fields
