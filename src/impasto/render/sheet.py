"""Lay the enlargement out on its sheet, with margins, bleed and wrap. It follows rendering, row by row."""

import tempfile
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from impasto.files.room import temporary_room
from impasto.files.stream import Layout
from impasto.files.units import Page
from impasto.raster.planes import Pixels
from impasto.raster.region import Region, Size

MARGIN = -1
"""In place of the row or column that a place shows, where it shows none."""
BYTES_AT_ONCE = 2**21
MIRROR_MEMORY = 64 * 2**20  # Past this, rows that are yet to be mirrored wait in a temporary file.

Indices = NDArray[np.intp]


def _shown(places: range, covered: range, length: int) -> Indices:
    """Which line of the enlargement each place shows. Beyond its ends it is mirrored, as often as needed."""
    line = np.arange(places.start, places.stop)
    turn = line % (2 * length)
    is_covered = (covered.start <= line) & (line < covered.stop)
    return np.where(is_covered, np.minimum(turn, 2 * length - 1 - turn), MARGIN)


def _span(lines: Indices) -> range:
    used = lines[lines != MARGIN]
    return range(int(used.min()), int(used.max()) + 1) if used.size else range(1)


@dataclass(frozen=True)
class Sheet:
    """Its regions are in the enlargement's pixels, and can reach beyond it."""

    enlarged: Size
    trim: Region
    """The finished print, or a canvas's face."""
    covered: Region
    """What shows the picture or its mirror image. The rest is margin."""
    extent: Region
    """What the output holds: the trim with its bleed and wrap, or the part that was asked for."""
    page: Page | None = None
    """The real size, if the output is a whole print."""
    colour: tuple[float, ...] = ()
    """The margin's, from 0 to 1 in the picture's own channels. Without one it is white."""

    @cached_property
    def rows(self) -> Indices:
        return _shown(self.extent.rows, self.covered.rows, self.enlarged.height)

    @cached_property
    def columns(self) -> Indices:
        return _shown(self.extent.columns, self.covered.columns, self.enlarged.width)

    @property
    def source(self) -> Region:
        """The part of the enlargement that must be rendered."""
        return Region.spanning(_span(self.rows), _span(self.columns))

    @property
    def is_plain(self) -> bool:
        """Whether the output is just `source`."""
        return self.extent & self.covered & self.enlarged.region == self.extent

    def margin(self, layout: Layout) -> Pixels:
        """One pixel of it."""
        levels = [*self.colour, *[1] * (layout.channels - len(self.colour))]
        return np.rint(np.multiply(levels, np.iinfo(layout.dtype).max)).astype(layout.dtype)

    def lay_out(self, rendered: Iterable[Pixels], layout: Layout) -> Generator[Pixels, None, None]:
        """The output's rows, from those of `source`. Only those that will be needed again are kept."""
        if self.is_plain:
            yield from rendered
            return
        source, rows, widen = self.source, self.rows, _Widener(self, layout)
        needs = np.maximum.accumulate(rows)
        last_use = dict(zip(rows.tolist(), range(len(rows)), strict=True))
        at_once = max(BYTES_AT_ONCE // replace(layout, size=self.extent.size).row_bytes, 1)
        top, done, kept = source.top, 0, {}
        with temporary_room(), tempfile.SpooledTemporaryFile(MIRROR_MEMORY) as spool:
            for pixels in rendered:
                ready = int(np.searchsorted(needs, top + len(pixels)))
                for row, line in enumerate(pixels, top):
                    if last_use.get(row, MARGIN) >= ready:
                        kept[row] = spool.seek(0, 2)
                        spool.write(line.tobytes())
                for start in range(done, ready, at_once):
                    wanted = rows[start : min(start + at_once, ready)].tolist()
                    part = layout.empty(Size(len(self.columns), len(wanted)))
                    for out, row in zip(part, wanted, strict=True):
                        if row == MARGIN:
                            out[:] = widen.blank
                        elif row >= top:
                            widen(pixels[row - top], out)
                        else:
                            spool.seek(kept[row])
                            stored = np.frombuffer(spool.read(pixels[0].nbytes), pixels.dtype)
                            widen(stored.reshape(pixels[0].shape), out)
                    yield part
                top, done = top + len(pixels), ready

    def lay_out_whole(self, rendered: Pixels, layout: Layout) -> Pixels:
        if self.is_plain:
            return rendered
        pixels, top = layout.empty(self.extent.size), 0
        for part in self.lay_out([rendered], layout):
            pixels[top : top + len(part)] = part
            top += len(part)
        return pixels


class _Widener:
    """Makes a row of the output from a row of `source`, by copying whole runs."""

    def __init__(self, sheet: Sheet, layout: Layout) -> None:
        self.blank = np.tile(sheet.margin(layout), (len(sheet.columns), 1))
        places, left = np.flatnonzero(sheet.columns != MARGIN), sheet.source.left
        self._margins = [slice(places[0]), slice(places[-1] + 1, None)] if places.size else [slice(None)]
        turns = np.flatnonzero(np.diff(sheet.columns[places]) == 0) + 1  # A mirror repeats its edge.
        self._runs = []
        for run in np.split(places, turns) if places.size else ():
            first, last = sheet.columns[run[[0, -1]]] - left
            span = slice(min(first, last), max(first, last) + 1)
            self._runs.append((slice(run[0], run[-1] + 1), span, 1 if first <= last else -1))

    def __call__(self, line: Pixels, out: Pixels) -> None:
        for margin in self._margins:
            out[margin] = self.blank[margin]
        for target, span, step in self._runs:
            out[target] = line[span][::step]
