"""Pixels that wait in a temporary file, and are read back a part at a time.

The file is not mapped, because mapped pages would count towards the process's memory.
"""

import tempfile
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from impasto.files.room import temporary_room
from impasto.files.stream import Layout
from impasto.raster.planes import Pixels
from impasto.raster.region import Region, Size


class Spool:
    """One file for any number of images. It has no name, so it goes with the last of them or the process."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed when the spool is dropped
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()

    def add(self, strips: Iterable[Pixels], layout: Layout) -> "Spooled":
        with self._lock, temporary_room():
            start = self._file.seek(0, 2)
            for strip in strips:
                self._file.write(np.ascontiguousarray(strip, layout.dtype).data)
            self._file.flush()
        return Spooled(self, start, layout)

    def fill(self, rows: Pixels, starts: Iterable[int]) -> None:
        with self._lock:
            for row, start in zip(rows, starts, strict=True):
                self._file.seek(start)
                self._file.readinto(row.data.cast("B"))


def _received(pixels: Pixels, layout: Layout) -> "Spooled":
    return Spool().add([pixels], layout)


@dataclass(frozen=True, eq=False)
class Spooled:
    spool: Spool
    start: int
    layout: Layout

    def read(self, region: Region) -> Pixels:
        pixels = self.layout.empty(region.size)
        first = self.start + region.left * pixels[0, 0].nbytes
        self.spool.fill(pixels, (first + row * self.layout.row_bytes for row in region.rows))
        return pixels

    def rows(self, rows: range) -> Pixels:
        """Whole ones, which take one read."""
        pixels = self.layout.empty(Size(self.layout.size.width, len(rows)))
        self.spool.fill(pixels[None], [self.start + rows.start * self.layout.row_bytes])
        return pixels

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine gets the pixels, and spools them itself."""
        return _received, (self.read(self.layout.size.region), self.layout)
