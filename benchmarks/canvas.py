"""A 2 m canvas with wrap, as a PDF: its peak memory, and layout's share of its processor time."""

import os
import tempfile
import time
from pathlib import Path

from harness import IMPASTO, Pictures, measure

from impasto.files.stream import Layout
from impasto.jobs.sizing import output_geometry
from impasto.options import as_flags, resolve
from impasto.raster.region import Size

SOURCE = Size(1600, 1100)
OPTIONS = {"print_size": "150x200cm", "fill": True, "wrap": "4cm"}
ROWS = 32


def layout_seconds() -> float:
    """Alone, because two whole jobs differ by more than this from run to run."""
    geometry = output_geometry(SOURCE, None, resolve(OPTIONS))
    layout = Layout(geometry.region.size, 3, is_16bit=False)
    rows, height = layout.empty(Size(layout.size.width, ROWS)), layout.size.height
    rows.fill(1)
    began = time.process_time()
    for _ in geometry.sheet.lay_out((rows[: height - top] for top in range(0, height, ROWS)), layout):
        pass
    return time.process_time() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Pictures(Path(folder), None).source(*SOURCE)
        cost = measure([*IMPASTO, "upscale", source, *as_flags(OPTIONS), "-o", Path(folder, "canvas.pdf")])
    job = os.times().children_user + os.times().children_system
    print(
        f"peak {cost.megabytes:.0f} MB; layout: {layout_seconds() / job:.1%} of {job:.0f} processor seconds"
    )


if __name__ == "__main__":
    main()
