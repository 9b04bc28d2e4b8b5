"""Turn an executor's pieces into whole rows, from the top down, in bounded memory."""

import io
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import groupby
from typing import IO

import numpy as np

from impasto.files.room import temporary_room
from impasto.files.stream import Layout
from impasto.options import Progress
from impasto.raster.planes import Pixels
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


def render_rows(executor: Executor, plan: Plan, progress: Progress) -> Generator[Pixels, None, None]:
    layout, pieces = plan.layout, pieces_of(plan.geometry.region, executor.blocks_per_piece)
    # The executor works a strip ahead while the last one is encoded, if there is room for it.
    fits = BLOCK * layout.row_bytes <= STRIP_MEMORY
    ahead = sum(piece.top == pieces[0].top for piece in pieces) if fits else executor.threads
    done = 0
    with (
        temporary_room(),
        closing(executor.render(plan, pieces, ahead)) as rendered,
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


def render_whole(executor: Executor, plan: Plan) -> Pixels:
    region = plan.geometry.region
    pixels = plan.layout.empty(region.size)
    pieces = pieces_of(region, executor.blocks_per_piece)
    with closing(executor.render(plan, pieces, executor.threads)) as rendered:
        for piece, part in zip(pieces, rendered, strict=True):
            pixels[piece.within(region)] = part
    return pixels
