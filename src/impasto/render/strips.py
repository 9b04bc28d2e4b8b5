"""Turn an executor's pieces into whole rows, from the top down, in bounded memory."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby

import numpy as np

from impasto.files.room import temporary_room
from impasto.files.spool import Spool
from impasto.files.stream import Layout
from impasto.options import Progress
from impasto.raster.planes import Pixels, pixel_size
from impasto.raster.region import Region
from impasto.render.executor import Executor
from impasto.render.plan import Plan
from impasto.render.renderer import BLOCK

STRIP_MEMORY = 80 * 2**20  # A larger row of blocks waits in a temporary file.
BYTES_AT_ONCE = 2**21


def pieces_of(region: Region, blocks: int) -> list[Region]:
    """The region in reading order, cut on the grid of blocks into pieces `blocks` wide."""
    cells = region.cells(BLOCK)
    corners = [(column, row) for row in cells.rows for column in cells.columns[::blocks]]
    return [Region(column, row, column + blocks, row + 1).scaled(BLOCK) & region for column, row in corners]


def _runs_of_rows(strip: list[Region], layout: Layout) -> list[range]:
    rows, at_once = range(len(strip[0].rows)), max(BYTES_AT_ONCE // layout.row_bytes, 1)
    return [rows[top : top + at_once] for top in rows[::at_once]]


def _joined(pieces: Iterable[Pixels], strip: list[Region], layout: Layout) -> Iterator[Pixels]:
    """A few whole rows at a time, from the pieces of a strip."""
    held = list(pieces)
    for rows in _runs_of_rows(strip, layout):
        yield np.hstack([piece[rows.start : rows.stop] for piece in held])


def _spooled(pieces: Iterable[Pixels], strip: list[Region], layout: Layout) -> Iterator[Pixels]:
    """The same, by way of a temporary file."""
    spool = Spool()
    held = [spool.add([piece], replace(layout, size=pixel_size(piece))) for piece in pieces]
    for rows in _runs_of_rows(strip, layout):
        yield np.hstack([piece.rows(rows) for piece in held])


def render_rows(executor: Executor, plan: Plan, progress: Progress) -> Generator[Pixels, None, None]:
    layout, pieces = plan.layout, pieces_of(plan.geometry.region, executor.blocks_per_piece)
    # The executor works a strip ahead while the last one is encoded, if there is room for it.
    fits = BLOCK * layout.row_bytes <= STRIP_MEMORY
    ahead = sum(piece.top == pieces[0].top for piece in pieces) if fits else executor.threads
    done = 0

    def collected(piece: Region) -> Pixels:
        nonlocal done
        pixels = next(rendered)
        done += piece.size.area
        progress(done / layout.size.area)
        return pixels

    with temporary_room(), closing(executor.render(plan, pieces, ahead)) as rendered:
        for _, group in groupby(pieces, key=lambda piece: piece.top):
            strip = list(group)
            yield from (_joined if fits else _spooled)(map(collected, strip), strip, layout)


def render_whole(executor: Executor, plan: Plan) -> Pixels:
    region = plan.geometry.region
    pixels = plan.layout.empty(region.size)
    pieces = pieces_of(region, executor.blocks_per_piece)
    with closing(executor.render(plan, pieces, executor.threads)) as rendered:
        for piece, part in zip(pieces, rendered, strict=True):
            pixels[piece.within(region)] = part
    return pixels
