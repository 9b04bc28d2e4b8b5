"""A whole output, small. It is made from the input, since nothing that an enlargement adds would show."""

import numpy as np

from impasto.files import vips
from impasto.raster.planes import Pixels
from impasto.render.plan import Plan
from impasto.render.sheet import MARGIN


def overview(plan: Plan, factor: float) -> Pixels:
    """The sheet shrunk by a factor, in the output's channels and depth."""
    sheet, picture, dtype = plan.geometry.sheet, plan.picture, plan.layout.dtype
    size, whole = sheet.extent.size.shrunk(factor), sheet.enlarged.shrunk(max(factor, 1))
    layers = [layer for layer in (picture.pixels, picture.alpha) if layer is not None]
    small = np.dstack([vips.resized_pixels(layer, whole) for layer in layers])
    if small.dtype != dtype:
        small = np.rint(small * (np.iinfo(dtype).max / np.iinfo(small.dtype).max)).astype(dtype)
    columns, rows = (
        lines[np.linspace(0, len(lines) - 1, count).astype(int)]
        for lines, count in zip((sheet.columns, sheet.rows), size, strict=True)
    )
    pixels = small[
        np.ix_(rows * whole.height // sheet.enlarged.height, columns * whole.width // sheet.enlarged.width)
    ]
    pixels[(rows == MARGIN)[:, None] | (columns == MARGIN)] = sheet.margin(plan.layout)
    return pixels
