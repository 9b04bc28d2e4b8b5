"""AVIF and HEIC (ISO/IEC 23008-12)."""

import io
import struct
from collections.abc import Iterator

import numpy as np

from impasto.errors import InputError
from impasto.files import icc, vips
from impasto.files.containers import boxes
from impasto.files.decode import MAX_HELD_PIXELS, Decoded, carried_by_pillow, from_libvips
from impasto.files.snapshot import Snapshot

FULL_BOX = 4  # Bytes of version and flags.


def _associations(box: memoryview) -> Iterator[tuple[int, int]]:
    """Each item with the number of each of its properties, counted from 1."""
    item_bytes, index_bytes = 4 if box[0] else 2, 1 + (box[3] & 1)
    entries = io.BytesIO(box[FULL_BOX + 4 :])
    while item := entries.read(item_bytes):
        for _ in range(int.from_bytes(entries.read(1))):
            index = int.from_bytes(entries.read(index_bytes))
            yield int.from_bytes(item), index % 2 ** (8 * index_bytes - 1)  # The top bit marks it essential.


def _code_points(content: bytes) -> tuple[int, int] | None:
    """The primaries and tone curve of the main picture. Its thumbnail or gain map may have others."""
    meta = dict(boxes(dict(boxes(content)).get(b"meta", b"")[FULL_BOX:]))
    if not {b"pitm", b"iprp"} <= meta.keys():
        return None
    main, container = int.from_bytes(meta[b"pitm"][FULL_BOX:]), dict(boxes(meta[b"iprp"]))
    properties = dict(enumerate(boxes(container[b"ipco"]), 1))
    for item, index in _associations(container[b"ipma"]):
        kind, body = properties.get(index, (b"", memoryview(b"")))
        if item == main and kind == b"colr" and bytes(body[:4]) == b"nclx":
            return struct.unpack_from(">HH", body, 4)
    return None


def _decode_hevc(content: bytes) -> vips.Image:
    try:
        import pillow_heif
    except ImportError:
        raise InputError("HEIC needs an extra; in Impasto's folder, run: pip install '.[heic]'") from None
    file = pillow_heif.open_heif(io.BytesIO(content), convert_hdr_to_8bit=False)
    # libheif has turned it, whatever the EXIF still says.
    fields = carried_by_pillow(file.info) | {"orientation": 1}
    pixels = np.array(file)  # A copy, since a view may not keep the decoder's memory alive.
    return vips.with_fields(vips.from_array(pixels), fields)


def decode(file: Snapshot, limit: int) -> Decoded:
    decoded, content = from_libvips(file.load(), min(limit, MAX_HELD_PIXELS)), file.read()
    image = (
        _decode_hevc(content) if vips.field(decoded.image, "heif-compression") == "hevc" else decoded.image
    )
    if not vips.field(image, vips.PROFILE) and (points := _code_points(content)):
        image = vips.with_fields(image, {vips.PROFILE: icc.code_point_profile(*points, grey=image.bands < 3)})
    return decoded._replace(image=image)
