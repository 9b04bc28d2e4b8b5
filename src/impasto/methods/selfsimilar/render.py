"""Enlarge in small steps. Each borrows its high band from the one before, and is projected onto the input."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from impasto.methods.selfsimilar.bands import cut, listed, smoothed, smoothing_kernel, transposed
from impasto.methods.selfsimilar.epitomic import EpitomicSearch
from impasto.methods.selfsimilar.local import LocalSearch
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.raster.mosaic import Mosaic
from impasto.raster.planes import Pixels, Plane, Planes, Reader, as_grey, pixel_size, read_planes
from impasto.raster.project import projected
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample, resample_pixels
from impasto.render.renderer import WINDOW

PATCHES_AT_ONCE = 4096  # Few enough for the processor's cache.
SPARSE_FACTOR = 5  # Beyond it the picture is so smooth that patches can lie half as far apart again.
TILE = 384
TILE_MEMORY = 16 * 2**20  # For each step.


class SelfSimilarPainter:
    """Paints blocks by HFT or, if `epitomic`, by ESR. Only luma is sharpened."""

    def __init__(
        self, pixels: Pixels, size: Size, settings: SelfSimilarity, *, epitomic: bool, seed: int
    ) -> None:
        self._pixels, self._size = pixels, size
        source = pixel_size(pixels)
        ratios = np.array(size) / source
        steps = max(math.ceil(math.log(ratios.max(), settings.step)), 1)
        kernel = smoothing_kernel(ratios.max() ** (1 / steps) * settings.smoothing)
        search = EpitomicSearch(pixels, kernel, settings, seed) if epitomic else None
        sparse = replace(settings, stride=min(3 * settings.stride // 2, settings.patch))
        given = partial(_luma, pixels)
        self._luma: Reader = given
        before = source
        for level in range(1, steps + 1):
            after = Size(*np.rint(source * ratios ** (level / steps)).astype(int).tolist())
            chosen = sparse if after.scale_from(source) > SPARSE_FACTOR else settings
            step = _Step(self._luma, before, after, chosen, kernel, search)
            # Kept in tiles, since the margins of all later steps would have each block repeat much of it.
            tiles = Mosaic(after, TILE, step, WINDOW + 2 * TILE, TILE_MEMORY)
            self._luma = partial(projected, tiles.read, size=after, source=given, source_size=source)
            before = after

    def __call__(self, block: Region) -> Planes:
        pixels, luma = self._pixels, self._luma(block)
        if pixels.shape[2] == 1:
            return luma
        bicubic = partial(resample_pixels, pixels, self._size)
        colours = projected(bicubic, block, self._size, partial(read_planes, pixels), pixel_size(pixels))
        colours += luma - as_grey(colours)
        return colours


def _luma(pixels: Pixels, region: Region) -> Planes:
    return as_grey(read_planes(pixels, region))


@dataclass(frozen=True)
class _Step:
    """From the luma that `read` gives at the size `before`."""

    read: Reader
    before: Size
    size: Size
    settings: SelfSimilarity
    kernel: Plane
    epitomic: EpitomicSearch | None

    def __call__(self, window: Region) -> Planes:
        """X in the paper, over a window. Patches lie on a grid anchored to the whole, so windows agree."""
        settings, before, size = self.settings, self.before, self.size
        side, stride = settings.patch, settings.stride
        tops, lefts = (
            np.arange((lines.start - side) // stride + 1, (lines.stop - 1) // stride + 1) * stride
            for lines in (window.rows, window.columns)
        )
        covered = Region(int(lefts[0]), int(tops[0]), int(lefts[-1]) + side, int(tops[-1]) + side)
        spot_tops, spot_lefts = (
            _spots(tops, side, before.height / size.height),
            _spots(lefts, side, before.width / size.width),
        )
        needed = Region(
            int(spot_lefts[0]), int(spot_tops[0]), int(spot_lefts[-1]) + side, int(spot_tops[-1]) + side
        )
        needed = needed.grown(settings.search + len(self.kernel) // 2 + 2)
        sharp = self._extended(needed)

        enlarged = resample(lambda part: sharp[None, *part.within(needed)], before, size, covered)[0]
        smooth = smoothed(sharp, self.kernel)
        local = LocalSearch(smooth, settings.gain * (sharp - smooth), side, settings.search)
        all_patches, bands = np.empty((2, len(tops), len(lefts) * side**2), np.float32)
        rows = max(PATCHES_AT_ONCE // len(lefts), 1)
        for first in range(0, len(tops), rows):
            batch = slice(first, first + rows)
            patches = cut(enlarged, tops[batch] - covered.top, lefts - covered.left, side)
            patches -= patches.mean(axis=(0, 1))
            found = local.high_band(patches, spot_tops[batch] - needed.top, spot_lefts - needed.left)
            bands[batch] = found.reshape(-1, bands.shape[1])
            if self.epitomic:
                all_patches[batch] = listed(patches).reshape(-1, bands.shape[1])
        if self.epitomic:  # All at once, so that many patches share each position's candidates.
            self.epitomic.blend(all_patches.reshape(-1, side**2), bands.reshape(-1, side**2))
        enlarged += _overlapped(bands.reshape(len(tops), len(lefts), side, side), stride)
        return enlarged[None, *window.within(covered)]

    def _extended(self, region: Region) -> Plane:
        """The luma before this step, with its edges repeated beyond it."""
        inside = region & self.before.region
        margins = (
            (inside.top - region.top, region.bottom - inside.bottom),
            (inside.left - region.left, region.right - inside.right),
        )
        return np.pad(self.read(inside)[0], margins, mode="edge")


def _overlapped(grid: NDArray[np.float32], stride: int) -> Plane:
    """The tapered sum of (rows, columns, side, side) patches that start every `stride` pixels."""
    rows, columns, side, _ = grid.shape
    taper = np.sin((np.arange(side, dtype=np.float32) + 0.5) * np.pi / side)
    # Scaled so that the patches over any pixel sum to one.
    taper /= np.array([taper[phase % stride :: stride].sum() for phase in range(side)])
    spread = transposed(grid.reshape(-1, side**2)).reshape(side, side, rows, columns)
    spread *= np.outer(taper, taper)[..., None, None]
    # Each phase of the stride is summed in a plane of its own, since NumPy is slow on strided rows.
    more = (side - 1) // stride
    phases = np.zeros((stride, stride, rows + more, columns + more), np.float32)
    for y, x in np.ndindex(side, side):
        phases[y % stride, x % stride, y // stride :, x // stride :][:rows, :columns] += spread[y, x]
    whole = phases.transpose(2, 0, 3, 1).reshape(stride * (rows + more), -1)
    return whole[: (rows - 1) * stride + side, : (columns - 1) * stride + side]


def _spots(starts: NDArray[np.intp], side: int, ratio: float) -> NDArray[np.intp]:
    """Where patches with the same centres start, one step earlier."""
    return np.rint((starts + side / 2) * ratio - side / 2).astype(np.intp)
