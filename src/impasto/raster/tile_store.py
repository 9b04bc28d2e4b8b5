"""Planes that are kept in 16 bits: in memory while there is room, and then in a temporary file."""

import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO

import numpy as np
from numpy.typing import NDArray

from impasto.raster.opencv import cv2
from impasto.raster.planes import Planes
from impasto.raster.region import Region

Levels = NDArray[np.int16]
"""(height, channels, width), so that a run of rows is one run of bytes."""
HIGHEST = 2**15 - 1


@dataclass(frozen=True, eq=False)
class StoredTile:
    """Its room is freed with the last reference to it."""

    depth: int
    unit: float
    rows: Callable[[slice], Levels]

    def read(self, region: Region, channels: slice, out: Planes) -> None:
        rows, columns = region.slices
        for levels, plane in zip(self.rows(rows)[:, channels, columns].swapaxes(0, 1), out, strict=True):
            cv2.addWeighted(levels, self.unit, levels, 0, 0, dst=plane, dtype=cv2.CV_32F)


def _rounded(planes: Planes) -> tuple[Levels, float]:
    # A power of two, so that neighbouring tiles nearly always round alike.
    unit = 2.0 ** np.frexp(max(cv2.norm(plane, cv2.NORM_INF) for plane in planes))[1] / (HIGHEST + 1)
    levels = np.empty((planes.shape[1], len(planes), planes.shape[2]), np.int16)
    for plane, out in zip(planes, levels.swapaxes(0, 1), strict=True):
        cv2.addWeighted(plane, 1 / unit, plane, 0, 0, dst=out, dtype=cv2.CV_16S)
    return levels, unit


class TileStore:
    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._held: weakref.WeakKeyDictionary[StoredTile, int] = weakref.WeakKeyDictionary()
        self._free_places: defaultdict[int, list[int]] = defaultdict(list)  # By their length in bytes.
        self._lock = threading.RLock()

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 - closed when the store is dropped
        weakref.finalize(self, file.close)
        return file

    def has_room_for(self, planes: Planes) -> bool:
        with self._lock:
            return sum(self._held.values()) + planes.nbytes // 2 <= self._memory

    def add(self, planes: Planes) -> StoredTile:
        levels, unit = _rounded(planes)
        with self._lock:
            if self.has_room_for(planes):
                tile = StoredTile(len(planes), unit, levels.__getitem__)
                self._held[tile] = levels.nbytes
                return tile
            free = self._free_places[levels.nbytes]
            start = self._file.seek(free.pop()) if free else self._file.seek(0, 2)
            self._file.write(levels.data)
        tile = StoredTile(len(planes), unit, partial(self._read, start, levels.shape[1:]))
        weakref.finalize(tile, free.append, start)
        return tile

    def _read(self, start: int, shape: tuple[int, ...], rows: slice) -> Levels:
        levels = np.empty((rows.stop - rows.start, *shape), np.int16)
        with self._lock:
            self._file.seek(start + rows.start * levels[0].nbytes)
            self._file.readinto(levels.data.cast("B"))  # type: ignore[attr-defined]
        return levels
