"""A folder of references, with a cached index of how each looks and of its landmarks."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import platformdirs

from impasto.errors import InputError, PassedOver, os_reason
from impasto.files.folders import images_in
from impasto.files.scan import Identity, open_scan
from impasto.methods.texture import looks
from impasto.methods.texture.looks import TILE, Looks
from impasto.methods.texture.references import landmarks, search
from impasto.methods.texture.references.landmarks import Landmarks
from impasto.methods.texture.references.reference import SKETCH_PIXELS, sketch
from impasto.raster.planes import size_of
from impasto.raster.region import Size
from impasto.raster.resample import resize
from impasto.raster.sampling import tiles

FORMAT = 3  # In the cache's name. Raise it when an entry's content changes.
FACTORS = (2, 4, 8, 16, 32)
READERS = 2  # Each can hold a decoded scan.
SCHEMA = """CREATE TABLE IF NOT EXISTS entries (
    file BLOB PRIMARY KEY, stamp TEXT, checksum INT, sha256 TEXT, width INT, height INT,
    looks BLOB, spots BLOB, descriptors BLOB, pattern BLOB
)"""


@dataclass(frozen=True, eq=False)
class IndexEntry:
    """What is known of one image without opening it."""

    source: Path
    identity: Identity
    size: Size
    looks_by_factor: Looks
    landmarks: Landmarks
    pattern: search.Pattern

    @classmethod
    def of(cls, path: Path) -> Self:
        """An enlargement gets no looks and no landmarks, and so is never picked."""
        scan = open_scan(path)
        if scan.is_enlargement:
            return cls.from_row(path, "", *scan.size, b"", b"", b"", b"")
        seen = [
            [looks.look(resize(tile, size_of(tile).shrunk(factor))) for factor in FACTORS]
            for tile in map(scan.rgb, tiles(scan.size, TILE))
        ]
        grey = sketch(scan, SKETCH_PIXELS)
        found = landmarks.find_landmarks(grey, scan.size)
        return cls(path, scan.identity, scan.size, np.array(seen), found, search.pattern_of(grey))

    @classmethod
    def from_row(cls, path: Path, sha256: str, width: int, height: int, *blobs: bytes) -> Self:
        seen, spots, descriptors, pattern = blobs
        return cls(
            path,
            Identity(path.name, sha256),
            Size(width, height),
            np.frombuffer(seen, np.float32).reshape(-1, len(FACTORS), looks.DEPTH),
            Landmarks(
                np.frombuffer(spots, np.float32).reshape(-1, 4),
                np.frombuffer(descriptors, np.uint8).reshape(-1, landmarks.DEPTH),
            ),
            np.frombuffer(pattern, np.uint8).reshape(-1, search.PATTERN),
        )

    def to_row(self) -> tuple[Any, ...]:
        return (
            self.identity.sha256,
            *self.size,
            *(each.tobytes() for each in (self.looks_by_factor, *self.landmarks, self.pattern)),
        )

    def looks_at(self, factor: float) -> Looks:
        """Its `tiles`, shrunk by a factor."""
        places = np.interp(np.log(factor), np.log(FACTORS), range(len(FACTORS)))
        weights = (1 - np.abs(places - np.arange(len(FACTORS)))).clip(min=0)
        return np.einsum("f,tfd->td", weights, self.looks_by_factor)


def _stamp(path: Path) -> str:
    """Changes with the file, even when a copy keeps the old time."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path}: {os_reason(error)}; run again when the folder is at rest") from error
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _checksum(row: Sequence[Any]) -> int:
    """SQLite notices damage to its own structure, but not to what a row holds."""
    return zlib.crc32(repr([zlib.crc32(each) if isinstance(each, bytes) else each for each in row]).encode())


def _entry_or_fault(path: Path) -> IndexEntry | InputError:
    try:
        return IndexEntry.of(path)
    except InputError as error:
        return error.with_traceback(None)


def _entries(paths: list[Path], cache: Path | str) -> Iterator[IndexEntry | InputError]:
    with closing(sqlite3.connect(cache, isolation_level=None)) as index:
        index.execute("PRAGMA synchronous = OFF")
        index.execute(SCHEMA)
        rows = {file: row for file, *row in index.execute("SELECT * FROM entries")}
        new = {}
        for path in paths:
            key, stamp = os.fsencode(path.absolute()), _stamp(path)
            known, checksum, *row = rows.pop(key, [None, None])
            if (known, checksum) == (stamp, _checksum(row)):
                yield IndexEntry.from_row(path, *row)
            else:
                new[path] = key, stamp
        index.executemany("DELETE FROM entries WHERE file = ?", [(key,) for key in rows])
        readers = ThreadPoolExecutor(READERS)
        try:
            for columns, entry in zip(new.values(), readers.map(_entry_or_fault, new), strict=True):
                if isinstance(entry, IndexEntry):
                    values = (*columns, _checksum(entry.to_row()), *entry.to_row())
                    index.execute("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
                yield entry
        finally:
            readers.shutdown(cancel_futures=True)


def read_library(folder: Path) -> tuple[list[IndexEntry], list[str]]:
    """An entry for each image in a folder and its subfolders, and a notice for all that cannot be read."""
    faults: list[InputError] = []
    paths = list(images_in(folder, lambda _, fault: faults.append(fault)))
    name = hashlib.sha256(os.fsencode(folder.absolute())).hexdigest()[:32]
    cache = platformdirs.user_cache_path("impasto") / f"references-{FORMAT}-{name}.sqlite"
    try:
        cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = list(_entries(paths, cache))
    except (OSError, sqlite3.Error, ValueError):  # Only a cache: do without, and start afresh next time.
        with suppress(OSError):
            cache.unlink()
        found = list(_entries(paths, ":memory:"))
    entries = sorted(
        (each for each in found if isinstance(each, IndexEntry) and each.looks_by_factor.size),
        key=lambda entry: entry.source,
    )
    faults += [each for each in found if isinstance(each, InputError)]
    return entries, [str(each) if isinstance(each, PassedOver) else f"passed over {each}" for each in faults]
