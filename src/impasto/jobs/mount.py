"""Find a picture inside a flat border or mount."""

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import Pixels, pixel_size
from impasto.raster.region import Region

TOLERANCE = 14 / 255  # What noise, JPEG and uneven light do to a flat colour.
SAMPLES = 400  # Along each line.
LAYERS = 4  # Such as a margin, a frame, a mount and its bevel.
EDGE = 3  # The lines within which a border must give way to the picture.
STRAY = 0.05  # The share of a border that a caption or a stamp may take.
BLENDED = 0.85  # A line with less of its neighbour's contrast is partly border.
LEAST_SIDE = 8


def _distances(lines: Pixels, colour: NDArray[np.floating]) -> NDArray[np.float32]:
    sampled = lines[:, :: max(lines.shape[1] // SAMPLES, 1)].astype(np.float32)
    return np.abs(sampled - colour.astype(np.float32)).max(axis=2) / np.iinfo(lines.dtype).max


def _depth(distances: NDArray[np.float32]) -> int:
    """How many lines are border. A plain sky or ground is none, since it does not end on a straight edge."""
    shares = (distances > TOLERANCE).mean(axis=1)
    depth = int(np.argmax(shares > shares.max() / 2))
    if not depth or depth > len(shares) - LEAST_SIDE or np.mean(shares[: max(depth - 1, 1)]) > STRAY:
        return 0
    if shares[max(depth - EDGE, 0)] > shares[depth : depth + EDGE].max() / 3:
        return 0
    return depth + int(distances[depth].mean() < BLENDED * distances[depth + 1].mean())


def _inside_one(pixels: Pixels) -> Region:
    """A border has one colour on at least two opposite sides."""
    width, height = pixel_size(pixels)
    for lines in (pixels, pixels.swapaxes(0, 1)):
        colour = np.median(lines[[0, -1]], axis=(0, 1))
        down, across = _distances(pixels, colour), _distances(pixels.swapaxes(0, 1), colour)
        left, top, right, bottom = map(_depth, (across, down, across[::-1], down[::-1]))
        inside = Region(left, top, width - right, height - bottom)
        if ((left and right) or (top and bottom)) and min(inside.size) >= LEAST_SIDE:
            return inside
    return Region(0, 0, width, height)


def inside_mount(pixels: Pixels) -> Region:
    """The whole, if there is no border."""
    region = pixel_size(pixels).region
    for _ in range(LAYERS):
        region = _inside_one(pixels[region.slices]).shifted(region.left, region.top)
    return region
