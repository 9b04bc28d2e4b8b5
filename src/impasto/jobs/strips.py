"""Turn a crew's pieces into whole rows, from the top down, in bounded memory."""

import io
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import groupby
from typing import IO

import numpy as np

from impasto.files.stream import Layout
from impasto.jobs.commission import Commission
from impasto.jobs.crew import Crew
from impasto.jobs.plan import BLOCK
from impasto.raster.planes import Pixels
from impasto.raster.region import Region

STRIP_MEMORY = 80 * 2**20  # A larger row of blocks waits in a temporary file.
BYTES_AT_ONCE = 2**21

Progress = Callable[[float], object]
"""Called with the fraction that is done."""


def pieces_of(region: Region, blocks: int) -> list[Region]:
    """The region in reading order, cut on the grid of blocks into pieces `blocks` wide."""
    cells = region.cells(BLOCK)
    corners = [(column, row) for row in cells.rows for column in cells.columns[::blocks]]
    return [Region(column, row, column + blocks, row + 1).scaled(BLOCK) & region for column, row in corners]


def _read_across(spool: IO[bytes], strip: list[Region], layout: Layout) -> Iterator[Pixels]:
    """A few rows at a time, from a file that holds the pieces of a strip, each after the other."""
    height = len(strip[0].rows)
    pixel_bytes = layout.row_bytes // layout.size.width
    at_once = max(BYTES_AT_ONCE // layout.row_bytes, 1)
    for top in range(0, height, at_once):
        rows = min(at_once, height - top)
        parts = []
        for piece in strip:
            width = len(piece.columns)
            spool.seek(((piece.left - strip[0].left) * height + top * width) * pixel_bytes)
            parts.append(
                np.frombuffer(spool.read(rows * width * pixel_bytes), layout.dtype).reshape(rows, width, -1)
            )
        yield np.hstack(parts)


def render_rows(crew: Crew, commission: Commission, progress: Progress) -> Generator[Pixels, None, None]:
    layout, pieces = commission.layout, pieces_of(commission.frame.region, crew.blocks_per_piece)
    # The crew works a strip ahead while the last one is encoded, if there is room for it.
    fits = BLOCK * layout.row_bytes <= STRIP_MEMORY
    ahead = sum(piece.top == pieces[0].top for piece in pieces) if fits else crew.hands
    done = 0
    with (
        closing(crew.render(commission, pieces, ahead)) as rendered,
        io.BytesIO() if fits else tempfile.TemporaryFile() as spool,
    ):
        for _, group in groupby(pieces, key=lambda piece: piece.top):
            strip = list(group)
            spool.seek(0)
            for piece in strip:
                spool.write(next(rendered).data)
                done += piece.size.area
                progress(done / layout.size.area)
            yield from _read_across(spool, strip, layout)


def render_whole(crew: Crew, commission: Commission) -> Pixels:
    region = commission.frame.region
    pixels = commission.layout.empty(region.size)
    pieces = pieces_of(region, crew.blocks_per_piece)
    with closing(crew.render(commission, pieces, crew.hands)) as rendered:
        for piece, part in zip(pieces, rendered, strict=True):
            pixels[piece.within(region)] = part
    return pixels
