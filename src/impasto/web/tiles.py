"""Pixels as a page gets them."""

from fastapi import HTTPException, Response

from impasto.files import colour, vips
from impasto.raster.region import Region, Size
from impasto.render.renderer import BLOCK

TILE = BLOCK  # A tile is one block, so that none is rendered for a part of it.


def tile_region(size: Size, column: int, row: int) -> Region:
    region = Region(column, row, column + 1, row + 1).scaled(TILE) & size.region
    if min(region.size) <= 0:
        raise HTTPException(404, "there is no such tile")
    return region


def as_png(image: vips.Image, shrink: float = 1) -> Response:
    """In 8-bit sRGB, with nothing lost to compression and nothing said beside the pixels."""
    image = vips.shrunk(colour.convert(image, None, is_16bit=False), shrink)
    image = image.colourspace("srgb").copy(xres=1, yres=1)
    return Response(image.pngsave_buffer(compression=0, filter="none", keep="none"), media_type="image/png")
