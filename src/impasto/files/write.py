"""Stream a picture into a file or a tile set."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pyvips

from impasto.errors import OutputError
from impasto.files import embedding, formats, pdf, vips, xmp
from impasto.files.encoding import Encoding
from impasto.files.metadata import Metadata
from impasto.files.room import is_out_of_room
from impasto.files.staging import staged
from impasto.files.stream import Layout, stream
from impasto.files.tilesets import save_tiles, staged_tiles
from impasto.files.units import MM_PER_INCH, Page
from impasto.raster.planes import Pixels

UNSTATED_PPI = 72  # libvips always writes a resolution, and this is the one that means none.
PAGE_PPI = 300  # A page must have some size.


@dataclass(frozen=True)
class Tags:
    """All that a file says beside its pixels."""

    profile: bytes | None
    ppi: tuple[float, float] | None
    metadata: Metadata
    provenance: xmp.Properties
    linear_profile: bytes | None = None
    """The input's own, if the output is to be in linear light as it was."""
    page: Page | None = None


def write(
    rows: Iterable[Pixels],
    layout: Layout,
    destination: Path,
    encoding: Encoding,
    tags: Tags,
    last_check: Callable[[], object],
    shrink: float = 1,
) -> None:
    """`last_check` runs when the draft is whole, and can still keep it from taking its name by raising."""
    format, ppi = encoding.format, tags.ppi or (UNSTATED_PPI, UNSTATED_PPI)
    metadata = tags.metadata.for_output(encoding.metadata, format, tags.provenance)
    fields = embedding.fields(metadata, format) | {"resolution-unit": "in"}

    def save(image: vips.Image) -> None:
        image = encoding.coloured(vips.shrunk(image, shrink), tags.profile, tags.linear_profile)
        image = vips.with_fields(image, fields).copy(xres=ppi[0] / MM_PER_INCH, yres=ppi[1] / MM_PER_INCH)
        if format.tiled:
            save_tiles(image, draft, destination, encoding)
        elif format == formats.PDF:
            across, down = tags.ppi or (PAGE_PPI, PAGE_PPI)
            pdf.save(
                image, draft, tags.page or Page(image.width / across, image.height / down), encoding.quality
            )
        else:
            operation, options = encoding.saver(image)
            pyvips.Operation.call(operation, image, os.fsencode(draft), **options)

    with staged_tiles(destination, format) if format.tiled else staged(destination) as draft:
        try:
            stream(rows, layout, save)
        except vips.Error as error:
            remedy = "; check the disk's free space" if is_out_of_room(error) else ""
            raise OutputError(f"{destination}: writing failed ({vips.reason(error)}){remedy}") from error
        if not format.tiled:
            embedding.complete(draft, metadata, format, ppi)
        last_check()
