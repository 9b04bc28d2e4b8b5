"""Windows bitmaps."""

import struct

from PIL.BmpImagePlugin import BmpImageFile

from impasto.files import vips
from impasto.files.decode import Decoded, from_pillow
from impasto.files.snapshot import Snapshot

HEADER, V5_BYTES = 14, 124
EMBEDDED = b"DEBM"


def _profile(content: bytes) -> bytes | None:
    """The one that a version 5 header can point to, which Pillow does not read."""
    if int.from_bytes(content[HEADER : HEADER + 4], "little") != V5_BYTES:
        return None
    kind, start, length = struct.unpack_from("<56x4s52xII", content, HEADER)
    return content[HEADER + start : HEADER + start + length] if kind == EMBEDDED else None


def decode(file: Snapshot, limit: int) -> Decoded:
    with file.open() as content, BmpImageFile(content) as bitmap:
        decoded = from_pillow(bitmap, limit)
    return decoded._replace(image=vips.with_fields(decoded.image, {vips.PROFILE: _profile(file.read())}))
