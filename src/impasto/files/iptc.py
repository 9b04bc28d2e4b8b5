"""IPTC's IIM records, and the Photoshop resources that hold them in JPEG and PSD files."""

import struct

PHOTOSHOP = b"Photoshop 3.0\0"
IIM_RESOURCE = 0x0404
CHARACTER_SET, VERSION = (1, 90), (2, 0)
UTF8 = b"\x1b%G"

Records = dict[tuple[int, int], list[bytes]]
"""The values of each dataset, by its record's number and its own."""


def resources(block: bytes) -> dict[int, bytes]:
    found, start = {}, 0
    while block.startswith(b"8BIM", start) and start + 12 <= len(block):
        number, name_length = struct.unpack_from(">HB", block, start + 4)
        start += 10 + ((name_length + 2) & ~1)
        length = int.from_bytes(block[start - 4 : start])
        found[number] = block[start : start + length]
        start += length + length % 2
    return found


def parse(block: bytes | None) -> Records:
    """Records that are bare, as in a TIFF, or among Photoshop's resources."""
    iim = block or b""
    if not iim.startswith(b"\x1c"):
        iim = resources(iim.removeprefix(PHOTOSHOP)).get(IIM_RESOURCE, b"")
    records: Records = {}
    start = 0
    while start + 5 <= len(iim) and iim[start] == 0x1C:
        record, dataset, length = struct.unpack_from(">xBBH", iim, start)
        start += 5 + length
        if length >= 0x8000 or start > len(iim):  # Only previews are long enough to need the extended form.
            break
        records.setdefault((record, dataset), []).append(iim[start - length : start])
    return records


def encoding(records: Records) -> str:
    return "utf-8" if UTF8 in records.get(CHARACTER_SET, ()) else "cp1252"


def serialise(records: Records) -> bytes:
    return b"".join(
        struct.pack(">BBBH", 0x1C, *key, len(value)) + value
        for key, values in sorted(records.items())
        for value in values
    )


def as_resource(iim: bytes) -> bytes:
    return PHOTOSHOP + struct.pack(">4sH2xI", b"8BIM", IIM_RESOURCE, len(iim)) + iim + bytes(len(iim) % 2)
