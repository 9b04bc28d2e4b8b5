"""`impasto sample`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from impasto.cli import upscale


def command(folder: Annotated[Path, typer.Argument(help="Where to put the files.")] = Path("sample")) -> None:
    """Paint a small landscape and a reference, and enlarge the one with the other."""
    from impasto.imaging import vips
    from impasto.imaging.planes import to_pixels, to_planes
    from impasto.imaging.region import Size
    from impasto.imaging.resample import resize
    from impasto.imaging.staging import write_new
    from impasto.sample import paint

    source, reference = folder / "landscape.png", folder / "reference.png"
    pictures = {
        source: to_pixels(resize(to_planes(paint(Size(1600, 1200))), Size(200, 150))),
        reference: paint(Size(768, 768), seed=1),
    }
    for path, pixels in pictures.items():
        write_new(path, vips.from_array(pixels).pngsave_buffer())
    print(shlex.join(["impasto", "upscale", str(source), "--ref", str(reference)]))
    upscale.command([source], references=[reference])
