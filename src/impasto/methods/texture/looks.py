"""How a part of a painting looks from afar. That is enough to pick a surface, or references from a folder."""

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import Pixels, Planes, as_luma_chroma, as_rgb, pixel_size, read_planes
from impasto.raster.sampling import tiles

TILE = 384  # The side of a part, in pixels of the sharp painting.
DEPTH = 9
JUDGED_SCALE = 8  # Whatever size is asked for, so that all prints of one picture get the same texture.

Looks = NDArray[np.float32]
"""(parts, DEPTH). Parts that look alike lie close together."""


def look(planes: Planes) -> Looks:
    """A shrunken part's colour and roughness: of luma at three sizes, of its calm half, and of chroma.

    A stack of RGB parts gives a row for each.
    """
    if planes.ndim == 3:
        return look(as_rgb(planes)[None])[0]
    colours = as_luma_chroma(planes.swapaxes(0, 1))
    luma, *chroma = colours.mean(axis=(2, 3))
    (height, width), bands = colours.shape[2:], []
    padded = np.pad(colours, ((0, 0), (0, 0), (4, 4), (4, 4)), mode="edge")
    for gap, depth in ((1, 1), (2, 3), (4, 1)):
        corners = ((4 - gap, 4), (4 + gap, 4), (4, 4 - gap), (4, 4 + gap))
        around = sum(padded[:depth, :, top : top + height, left : left + width] for top, left in corners)
        bands.append(np.abs(colours[:depth] - around / np.float32(4)).reshape(depth, len(planes), -1))
    median = np.sort(bands[0][0])[:, [(height * width - 1) // 2, height * width // 2]].mean(axis=1)
    sizes = [*(band[0].mean(axis=1) for band in bands), median, bands[1][1:].mean(axis=(0, 2))]
    colour = [3 * luma, *(10 * np.array([*chroma, np.hypot(*chroma)]))]
    return np.array([*colour, *np.log(np.add(sizes, 5e-4))], np.float32).T


def parts_of(pixels: Pixels) -> list[Planes]:
    """Of a picture that is to be enlarged."""
    return [read_planes(pixels, part) for part in tiles(pixel_size(pixels), TILE // JUDGED_SCALE)]


def _cover(distances: NDArray[np.float32], count: int, worthwhile: float) -> list[int]:
    """Greedily, the rows that together come nearest to every column."""
    chosen: list[int] = []
    nearest = np.full(distances.shape[1], np.inf)
    for _ in range(min(count, len(distances))):
        costs = np.minimum(distances, nearest).mean(axis=1) + 0.01 * distances.mean(axis=1)
        costs[chosen] = np.inf
        if costs.min() > worthwhile * nearest.mean():
            break
        chosen.append(int(costs.argmin()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return chosen


def closest_parts(wanted: Looks, offers: list[Looks], images: int, parts: int) -> dict[int, list[int]]:
    """The few offers that suit a picture best, first to last, each with its parts that do."""
    distances = [np.linalg.norm(offer[:, None] - wanted, axis=2) for offer in offers]
    chosen = _cover(np.array([each.min(axis=0) for each in distances]), images, worthwhile=0.95)
    owners = [(offer, part) for offer in chosen for part in range(len(offers[offer]))]
    best = _cover(np.vstack([distances[offer] for offer in chosen]), parts, worthwhile=np.inf)
    grouped = {
        offer: [part for owner, part in (owners[row] for row in best) if owner == offer] for offer in chosen
    }
    return {offer: sorted(found) for offer, found in grouped.items() if found}
