"""Stream a picture into a file or a tile set."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pyvips

from impasto.errors import OutputError
from impasto.files import formats, vips, xmp
from impasto.files.encoding import Encoding
from impasto.files.metadata import Metadata
from impasto.files.staging import staged
from impasto.files.stream import Layout, stream
from impasto.files.tilesets import save_tiles, staged_tiles
from impasto.files.units import MM_PER_INCH
from impasto.raster.planes import Pixels

UNSTATED_PPI = 72  # libvips always writes a resolution, and this is the one that means none.


@dataclass(frozen=True)
class Tags:
    """All that a file says beside its pixels."""

    profile: bytes | None
    ppi: tuple[float, float] | None
    metadata: Metadata
    provenance: xmp.Properties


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
    across, down = (ppi / MM_PER_INCH for ppi in tags.ppi or (UNSTATED_PPI, UNSTATED_PPI))
    fields = tags.metadata.fields(tags.provenance, iptc=encoding.format == formats.JPEG)
    fields["resolution-unit"] = "in"

    def save(image: vips.Image) -> None:
        image = encoding.coloured(vips.shrunk(image, shrink), tags.profile)
        image = vips.with_fields(image, fields).copy(xres=across, yres=down)
        if encoding.format.tiled:
            save_tiles(image, draft, destination, encoding)
        else:
            operation, options = encoding.saver(image)
            target = pyvips.Target.new_to_file(os.fsencode(draft))
            pyvips.Operation.call(f"{operation}_target", image, target, **options)

    with staged_tiles(destination, encoding) if encoding.format.tiled else staged(destination) as draft:
        try:
            stream(rows, layout, save)
        except vips.Error as error:
            raise OutputError(
                f"{destination}: writing failed ({vips.reason(error)}); check the disk's free space"
            ) from error
        last_check()
