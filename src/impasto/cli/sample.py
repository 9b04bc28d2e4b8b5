"""`impasto sample`."""

from pathlib import Path

import click

from impasto.cli import upscale
from impasto.cli.options import PATH
from impasto.shell import command_line


@click.command("sample")
@click.argument("folder", type=PATH, default="sample")
def command(folder: Path) -> None:
    """Paint a small landscape and a reference, and enlarge it."""
    from impasto.files import vips
    from impasto.files.staging import write_new
    from impasto.raster.planes import to_pixels, to_planes
    from impasto.raster.region import Size
    from impasto.raster.resample import resize
    from impasto.sample import paint

    source, reference = folder / "landscape.png", folder / "reference.png"
    pictures = {
        source: to_pixels(resize(to_planes(paint(Size(1600, 1200))), Size(200, 150))),
        reference: paint(Size(768, 768), seed=1),
    }
    for path, pixels in pictures.items():
        write_new(path, vips.from_array(pixels).pngsave_buffer())
    print(command_line(["impasto", "upscale", str(source), "--ref", str(reference)]))
    click.get_current_context().invoke(upscale.command, inputs=[source], references=[reference])
