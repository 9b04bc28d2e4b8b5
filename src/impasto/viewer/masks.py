"""The protect mask. Strokes are drawn here, because a browser may alter what a page reads from a canvas."""

from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image, ImageDraw
from pydantic import BaseModel, Field

from impasto.files import vips
from impasto.files.scan import Scan
from impasto.upscaler import Input

SIDE = 2048  # The longer side of a new mask, and of any mask as the page gets it.
TINT = (64, 200, 255)
JUDGED_SIDE = 256
PURE = 0.02  # How near to black or white.

Share = Annotated[float, Field(ge=-1, le=2)]


class Stroke(BaseModel):
    """Its points are shares of the picture's sides, and its width is a share of the longer side."""

    points: list[tuple[Share, Share]] = Field(min_length=1)
    width: float = Field(gt=0, le=2)
    erases: bool = False


def looks_like_mask(scan: Scan) -> bool:
    """Whether it is mostly transparent, or nearly all pure black and white. Neither has texture to give."""
    pixels = scan.pixels(scan.image.subsample(*(max(side // JUDGED_SIDE, 1) for side in scan.size)))
    levels = pixels / np.iinfo(pixels.dtype).max
    if scan.image.hasalpha():
        levels, alpha = levels[..., :-1], levels[..., -1]
        if np.mean(alpha == 0) > 0.5:
            return True
    return bool(np.mean((levels.max(axis=2) < PURE) | (levels.min(axis=2) > 1 - PURE)) > 0.9)


def _read(painting: Input, mask: Path | None) -> Image.Image:
    if mask is None:
        return Image.new("L", painting.scan.size.shrunk(max(painting.scan.size) / SIDE))
    levels = painting.protected_by(mask)[..., 0]
    return Image.fromarray((levels >> 8 * (levels.itemsize - 1)).astype(np.uint8))


def painted(painting: Input, mask: Path | None, stroke: Stroke) -> Image.Image:
    image = _read(painting, mask)
    points = [(x * image.width, y * image.height) for x, y in stroke.points]
    radius, level = stroke.width * max(image.size) / 2, 0 if stroke.erases else 255
    draw = ImageDraw.Draw(image)
    draw.line(points, level, round(2 * radius))
    for point in points:
        draw.circle(point, radius, level)
    return image


def tinted(painting: Input, mask: Path) -> vips.Image:
    """One colour, as opaque as the mask is light."""
    levels = vips.from_array(np.asarray(_read(painting, mask)))
    levels = vips.shrunk(levels, max(levels.width, levels.height) / SIDE)
    return levels.new_from_image(list(TINT)).bandjoin(levels).copy(interpretation="srgb")
