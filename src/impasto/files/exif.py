"""EXIF's tags, read and written as they are stored, so that each keeps its type (TIFF 6.0 and Exif 3.0)."""

import io
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, NamedTuple

import numpy as np
from PIL.ExifTags import IFD

PREFIX = b"Exif\0\0"
MAIN = 0
"""The first directory. Each other is known by the tag that points to it."""
CHILDREN = {MAIN: (IFD.Exif, IFD.GPSInfo), IFD.Exif: (IFD.Interop,)}
BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, LONG8, UTF8 = 1, 2, 3, 4, 5, 7, 16, 129
DTYPES = {BYTE: "u1", ASCII: "u1", SHORT: "u2", LONG: "u4", RATIONAL: "2u4", 6: "i1", UNDEFINED: "u1"}
DTYPES |= {8: "i2", 9: "i4", 10: "2i4", 11: "f4", 12: "f8", 13: "u4", LONG8: "u8", 18: "u8", UTF8: "u1"}
UNICODE = b"UNICODE\0"  # It marks a comment in UTF-16, in the file's byte order.
DAMAGED = "its EXIF is damaged, and what could not be read was left out"
MAX_TAG_BYTES = 2**17
MAX_DIRECTORY_BYTES = 2**22  # Many tags may point to the same bytes.


class Tag(NamedTuple):
    type: int
    content: bytes
    """Little-endian."""

    @property
    def numbers(self) -> list[float]:
        values = np.frombuffer(self.content, f"<{DTYPES[self.type][-2:]}").tolist()
        if DTYPES[self.type].startswith("2"):
            return [over / (under or 1) for over, under in zip(values[::2], values[1::2], strict=True)]
        return values


Tags = dict[tuple[int, int], Tag]
"""By directory and code."""


class _Layout(NamedTuple):
    """How a TIFF or a BigTIFF stores its directories."""

    order: str
    is_big: bool

    @classmethod
    def of(cls, file: IO[bytes]) -> "_Layout":
        file.seek(0)
        start = file.read(4)
        if start[:2] not in (b"II", b"MM"):
            raise ValueError("not a TIFF header")
        return cls("<" if start[:2] == b"II" else ">", b"+" in start)

    @property
    def length(self) -> struct.Struct:
        return struct.Struct(self.order + ("Q" if self.is_big else "H"))

    @property
    def offset(self) -> struct.Struct:
        """Its size is also the place of the first directory's offset in the header."""
        return struct.Struct(self.order + ("Q" if self.is_big else "I"))

    @property
    def entry(self) -> struct.Struct:
        return struct.Struct(self.order + ("HHQ8s" if self.is_big else "HHI4s"))


Entry = tuple[int, int, int, bytes]
"""A tag's code, type and count, and its value or where that lies."""


def _number(file: IO[bytes], place: int, form: struct.Struct) -> int:
    file.seek(place)
    return form.unpack(file.read(form.size))[0]


def _entries(file: IO[bytes], layout: _Layout, place: int) -> list[Entry]:
    table = file.read(layout.entry.size * min(_number(file, place, layout.length), 2**16))
    return list(layout.entry.iter_unpack(table[: len(table) - len(table) % layout.entry.size]))


def _reordered(tag: Tag, order: str) -> Tag:
    """From little-endian to `order`, or back."""
    if order == "<":
        return tag
    if tag.type == UNDEFINED and tag.content.startswith(UNICODE) and not len(tag.content) % 2:
        return Tag(tag.type, UNICODE + _reordered(Tag(SHORT, tag.content[len(UNICODE) :]), order).content)
    return Tag(tag.type, np.frombuffer(tag.content, DTYPES[tag.type][-2:]).byteswap().tobytes())


def _directory(file: IO[bytes], layout: _Layout, place: int) -> Iterator[tuple[int, Tag]]:
    """The tags that are whole."""
    room, end = MAX_DIRECTORY_BYTES, file.seek(0, io.SEEK_END)
    for code, type, count, value in _entries(file, layout, place):
        length = count * np.dtype(DTYPES[type]).itemsize if type in DTYPES else 0
        if not 0 < length <= min(MAX_TAG_BYTES, room):
            continue
        if length > len(value):
            file.seek(min(layout.offset.unpack(value)[0], end))
            value, room = file.read(length), room - length
        if len(value) >= length:
            yield code, _reordered(Tag(type, value[:length]), layout.order)


@contextmanager
def _noting_damage(faults: list[str] | None) -> Iterator[None]:
    try:
        yield
    except (struct.error, ValueError, OverflowError, OSError):
        if faults is not None and DAMAGED not in faults:
            faults.append(DAMAGED)


def read(file: IO[bytes], faults: list[str] | None = None) -> Tags:
    """The tags of the main picture in a TIFF or an EXIF block. `faults` is told if some cannot be found."""
    tags: Tags = {}

    def follow(directory: int, place: int) -> None:
        found = dict(_directory(file, layout, place))
        pointers = {child: found.pop(child) for child in CHILDREN.get(directory, ()) if child in found}
        tags.update({(directory, code): tag for code, tag in found.items()})
        for child, pointer in pointers.items():
            with _noting_damage(faults):
                follow(child, int(pointer.numbers[0]))

    with _noting_damage(faults):
        layout = _Layout.of(file)
        follow(MAIN, _number(file, layout.offset.size, layout.offset))
    return tags


def parse(block: bytes | None, faults: list[str] | None = None) -> Tags:
    return read(io.BytesIO(block.removeprefix(PREFIX)), faults) if block else {}


def _append(file: IO[bytes], content: bytes) -> int:
    """Write at the end, on an even place as TIFF asks. Returns that place."""
    file.write(bytes(file.seek(0, io.SEEK_END) % 2))
    place = file.tell()
    file.write(content)
    return place


def _new_entries(file: IO[bytes], layout: _Layout, tags: Tags, directory: int) -> Mapping[int, Entry]:
    """Append the values of one directory's tags, and its children."""
    entries = {}
    for (owner, code), tag in tags.items():
        if owner == directory:
            value = _reordered(tag, layout.order).content
            count = len(value) // np.dtype(DTYPES[tag.type]).itemsize
            value = layout.offset.pack(_append(file, value)) if len(value) > layout.offset.size else value
            entries[code] = code, tag.type, count, value
    for child in CHILDREN.get(directory, ()):
        if inner := _new_entries(file, layout, tags, child):
            place = layout.offset.pack(_append_table(file, layout, inner, 0))
            entries[child] = child, LONG8 if layout.is_big else LONG, 1, place
    return entries


def _append_table(file: IO[bytes], layout: _Layout, entries: Mapping[int, Entry], following: int) -> int:
    table = b"".join(layout.entry.pack(*entries[code]) for code in sorted(entries))
    return _append(file, layout.length.pack(len(entries)) + table + layout.offset.pack(following))


def add_to(file: IO[bytes], tags: Tags) -> None:
    """Add tags to a TIFF's first page, by appending a longer copy of its directory."""
    layout = _Layout.of(file)
    place = _number(file, layout.offset.size, layout.offset)
    entries = {entry[0]: entry for entry in _entries(file, layout, place)}
    following = _number(file, file.tell(), layout.offset)
    place = _append_table(file, layout, {**_new_entries(file, layout, tags, MAIN), **entries}, following)
    file.seek(layout.offset.size)
    file.write(layout.offset.pack(place))


def serialise(tags: Tags) -> bytes:
    block = io.BytesIO(b"II*\0\x08\0\0\0" + bytes(6))  # A TIFF whose one directory is empty.
    add_to(block, tags)
    return PREFIX + block.getvalue()
