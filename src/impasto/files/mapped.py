"""Pixels that are mapped from a file, so that only the parts which are read take memory."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from impasto.files.room import temporary_room
from impasto.raster.planes import Pixels

STRIP_BYTES = 2**24


def mapped(file: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[Any], offset: int = 0) -> Pixels:
    """Read-only. The file can be closed afterwards."""
    return np.ndarray(shape, dtype, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), offset)


def mapped_copy(strips: Iterable[Pixels]) -> Pixels:
    """All their rows, in a temporary file that has no name."""
    height = 0
    with temporary_room(), tempfile.TemporaryFile() as file:
        for strip in strips:
            file.write(np.ascontiguousarray(strip).data)
            height += len(strip)
        file.flush()
        return mapped(file, (height, *strip.shape[1:]), strip.dtype)


def strips_of(pixels: Pixels, rows: int | None = None, gap: int | None = None) -> Iterator[Pixels]:
    """For a pass over a whole picture: so many `rows` every `gap`, or else all of them.

    If the picture is mapped, each strip's memory is given back when the next is asked for.
    """
    owner: object = pixels
    while isinstance(owner, np.ndarray):
        owner = owner.base
    rows = rows or max(STRIP_BYTES // pixels[0].nbytes, 1)
    for top in range(0, len(pixels), gap or rows):
        yield pixels[top : top + rows]
        if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            owner.madvise(mmap.MADV_DONTNEED)
