"""Quick outputs in every format, for the tests of what happens to files and folders."""

from pathlib import Path

from helpers import files_in, small

import impasto

IIIF = {"format": "iiif", "base_url": "https://example.org"}
TILE_SETS = ["out.dzi", "out"]
OUTPUTS = ["out.jpg", "out.png", "out.tif", "out.pdf", "out.webp", "out.avif", *TILE_SETS]


def make(name, scale=2, source=None, **options):
    options |= {} if Path(name).suffix else IIIF
    return impasto.upscale_file(source or small(), name, scale, method="bicubic", **options)


def tiles(name):
    return Path(str(name).replace(".dzi", "_files"))


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}
