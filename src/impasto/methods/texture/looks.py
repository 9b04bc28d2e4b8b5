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
    """A shrunken part's colour and roughness: of luma at three sizes, of its calm half, and of chroma."""
    colours = as_luma_chroma(as_rgb(planes))
    luma, *chroma = colours.mean(axis=(1, 2))
    bands = []
    for gap in (1, 2, 4):
        padded = np.pad(colours, ((0, 0), (gap, gap), (gap, gap)), mode="edge")
        inner, before, after = slice(gap, -gap), slice(None, -2 * gap), slice(2 * gap, None)
        sides = padded[:, before, inner] + padded[:, after, inner]
        bands.append(np.abs(colours - (sides + padded[:, inner, before] + padded[:, inner, after]) / 4))
    sizes = [*(band[0].mean() for band in bands), np.median(bands[0][0]), bands[1][1:].mean()]
    colour = [3 * luma, *(10 * np.array([*chroma, np.hypot(*chroma)]))]
    return np.array([*colour, *np.log(np.add(sizes, 5e-4))], np.float32)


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
