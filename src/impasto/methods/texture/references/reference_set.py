"""The images and folders that a user offers, and which of them serve a picture."""

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from impasto.errors import InputError, require
from impasto.files.folders import is_folder
from impasto.files.mapped import strips_of
from impasto.files.picture import Picture
from impasto.files.scan import Identity, Scan, Source, open_scan
from impasto.methods.texture import looks
from impasto.methods.texture.references.physical import MAX_ZOOM, PhysicalScale, zoom_of
from impasto.methods.texture.references.reference import (
    SKETCH_PIXELS,
    Reference,
    check_size,
    least_side,
    sketch,
)
from impasto.raster.region import Region, Size
from impasto.raster.sampling import spread_parts, tiles

if TYPE_CHECKING:  # These load OpenCV, which a job without references does not need.
    from impasto.methods.texture.references.close_ups import CloseUps
    from impasto.methods.texture.references.landmarks import Landmarks
    from impasto.methods.texture.references.library import IndexEntry
    from impasto.methods.texture.references.search import Pattern

MAX_REFERENCES = 64
MAX_CHOSEN = 3
CHOSEN_TILES = 7
MAX_SEARCHED = 64  # In folders with more images, close-ups are found by their landmarks alone.


class _Image:
    """A reference that was named, and so is always used."""

    def __init__(self, source: Source, number: int, physical: PhysicalScale, pixels: int) -> None:
        scan = open_scan(source)
        self.source, self.identity, self.size = source, scan.identity, scan.size
        self.ppi = physical.of_reference(number, scan.path, scan.size)
        self.unzoomed = Reference.of(scan, spread_parts(scan.size, pixels))
        self._sketch = sketch(scan, SKETCH_PIXELS)

    @cached_property
    def landmarks(self) -> "Landmarks":
        from impasto.methods.texture.references.landmarks import find_landmarks

        return find_landmarks(self._sketch, self.size)

    @cached_property
    def pattern(self) -> "Pattern":
        from impasto.methods.texture.references.search import pattern_of

        return pattern_of(self._sketch)


@dataclass(frozen=True)
class _Candidate:
    """A reference in a library, which is used only if it suits."""

    entry: "IndexEntry"
    ppi: float | None


def _read(image: "_Image | IndexEntry", regions: tuple[Region, ...], zoom: float) -> Reference:
    return Reference.of(open_scan(image.source), regions, zoom)


def _zoomed(tile: Region, zoom: float, size: Size) -> Region:
    """The square about a tile that has a tile's size once it is zoomed."""
    side = min(math.ceil(looks.TILE / zoom), *size)
    left, top = (
        min(max((start + stop - side) // 2, 0), length - side)
        for start, stop, length in zip(tile[:2], tile[2:], size, strict=True)
    )
    return Region(left, top, left + side, top + side)


class ReferenceSet:
    def __init__(self, sources: Sequence[Source], physical: PhysicalScale, pixels: int) -> None:
        """About `pixels` are taken from all of them together."""
        require(len(sources) <= MAX_REFERENCES, f"use {MAX_REFERENCES} references at most, or name a folder")
        self._pixels = pixels // max(len(sources), 1)
        self._images: list[_Image] = []
        self._candidates: list[_Candidate] = []
        self._faults: list[str] = []
        self._folders = []
        for number, source in enumerate(sources):
            if isinstance(source, str | os.PathLike) and is_folder(Path(source)):
                from impasto.methods.texture.references.library import read_library

                entries, faults = read_library(Path(source))
                self._candidates += [
                    _Candidate(entry, physical.of_reference(number, entry.source, entry.size))
                    for entry in entries
                ]
                self._faults += faults
                self._folders.append(os.fspath(source))
            else:
                self._images.append(_Image(source, number, physical, self._pixels))
        self._read = lru_cache(maxsize=len(self._images) + MAX_CHOSEN)(_read)
        self._last: tuple[object, CloseUps] | None = None

    def choose(
        self, own: Identity, picture: Picture, scale: float, ppi: float | None, notices: list[str]
    ) -> Iterator[Reference]:
        """Every named image and the best of the folders'. `ppi` is the output's, per inch of canvas."""
        for image in self._images:
            name = image.unzoomed.name
            zoom = zoom_of(name, image.ppi, ppi)
            check_size(name, image.size, scale, zoom)
            if ppi and not image.ppi:
                notices.append(f"{name} has no known size, so its texture keeps its own scale")
            regions = tuple(spread_parts(image.size, int(self._pixels / zoom**2)))
            yield image.unzoomed if zoom == 1 else self._read(image, regions, zoom)
        if self._folders:
            yield from self._from_folders(own, picture, scale, ppi, notices)

    def _from_folders(
        self, own: Identity, picture: Picture, scale: float, ppi: float | None, notices: list[str]
    ) -> Iterator[Reference]:
        notices += self._faults
        others = [each for each in self._candidates if each.entry.identity.sha256 != own.sha256]
        measured = [each for each in others if ppi and each.ppi and 1 / MAX_ZOOM < ppi / each.ppi < MAX_ZOOM]
        if ppi and not measured:
            notices.append("no image in the folder has a size that suits, so texture keeps their own scale")
        zoomed = [(each.entry, zoom_of(each.entry.identity.name, each.ppi, ppi)) for each in measured]
        zoomed = zoomed or [(each.entry, 1) for each in others]
        usable = [(entry, zoom) for entry, zoom in zoomed if min(entry.size) >= least_side(scale, zoom)]
        if not usable:
            least = least_side(scale, 1)
            unread = f" ({self._faults[0]})" if self._faults else ""
            raise InputError(
                f"{', '.join(self._folders)}: no other image there has {least} pixels a side; add one{unread}"
            )
        offers = [entry.looks_at(scale / zoom if measured else looks.JUDGED_SCALE) for entry, zoom in usable]
        wanted = np.array([looks.look(part) for part in looks.parts_of(picture.pixels)])
        with ThreadPoolExecutor(2) as readers:
            reads = []
            for number, places in looks.closest_parts(wanted, offers, MAX_CHOSEN, CHOSEN_TILES).items():
                entry, zoom = usable[number]
                squares = tiles(entry.size, looks.TILE)
                regions = tuple(dict.fromkeys(_zoomed(squares[place], zoom, entry.size) for place in places))
                reads.append(readers.submit(self._read, entry, regions, zoom))
        yield from (read.result() for read in reads)

    def close_ups(self, scan: Scan, picture: Picture, size: Size) -> "CloseUps":
        """Which show a part of the picture itself. The last answer is kept, since a job may plan twice."""
        from impasto.methods.texture.references.close_ups import place

        key = (
            [hashlib.sha256(np.ascontiguousarray(each).data).digest() for each in strips_of(picture.pixels)],
            picture.profile,
            scan.size,
            size,
        )
        if (last := self._last) and last[0] == key:
            return last[1]
        entries = [
            each.entry for each in self._candidates if each.entry.identity.sha256 != scan.identity.sha256
        ]
        searched = len(self._images) + len(entries) * (len(entries) <= MAX_SEARCHED)
        found = place([*self._images, *entries], searched, scan, picture, size)
        self._last = key, found
        return found
