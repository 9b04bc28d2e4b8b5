"""Enlarge in small steps. Each borrows its high band from the one before, and is projected onto the input."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from impasto.methods.selfsimilar.bands import cut, smoothed, smoothing_kernel
from impasto.methods.selfsimilar.epitomic import EpitomicSearch
from impasto.methods.selfsimilar.local import LocalSearch
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.raster.planes import Pixels, Plane, Planes, as_grey, pixel_size, read_planes
from impasto.raster.project import projected
from impasto.raster.region import Region, Size
from impasto.raster.resample import resample, resample_pixels

PATCHES_AT_ONCE = 4096  # Few enough for the processor's cache.


class SelfSimilarPainter:
    """Paints blocks by HFT or, if `epitomic`, by ESR. Only luma is sharpened."""

    def __init__(
        self, pixels: Pixels, size: Size, settings: SelfSimilarity, *, epitomic: bool, seed: int
    ) -> None:
        self._pixels, self._settings = pixels, settings
        source = pixel_size(pixels)
        ratios = np.array(size) / source
        steps = max(math.ceil(math.log(ratios.max(), settings.step)), 1)
        self._sizes = [
            Size(*np.rint(source * ratios ** (level / steps)).astype(int).tolist())
            for level in range(steps + 1)
        ]
        step = ratios.max() ** (1 / steps)
        self._kernel = smoothing_kernel(step * settings.smoothing)
        self._epitomic = EpitomicSearch(pixels, self._kernel, settings, seed) if epitomic else None

    def __call__(self, block: Region) -> Planes:
        source, size = self._sizes[0], self._sizes[-1]
        luma = self._luma(len(self._sizes) - 1, block)
        if self._pixels.shape[2] == 1:
            return luma
        bicubic = partial(resample_pixels, self._pixels, size)
        colours = projected(bicubic, block, size, partial(read_planes, self._pixels), source)
        return colours + (luma - as_grey(colours))

    def _luma(self, level: int, region: Region) -> Planes:
        if not level:
            return as_grey(read_planes(self._pixels, region))
        sizes = self._sizes
        return projected(partial(self._step, level), region, sizes[level], partial(self._luma, 0), sizes[0])

    def _step(self, level: int, window: Region) -> Planes:
        """X in the paper, over a window. Patches lie on a grid anchored to the whole, so windows agree."""
        settings, (before, size) = self._settings, self._sizes[level - 1 : level + 1]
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
        needed = needed.grown(settings.search + len(self._kernel) // 2 + 2)
        sharp = self._extended(level - 1, needed)

        enlarged = resample(lambda part: sharp[None, *part.within(needed)], before, size, covered)[0]
        smooth = smoothed(sharp, self._kernel)
        local = LocalSearch(smooth, sharp - smooth, side, settings.search)
        taper = np.sin((np.arange(side, dtype=np.float32) + 0.5) * np.pi / side)
        # Scaled so that the patches over any pixel sum to one.
        taper /= np.array([taper[phase % stride :: stride].sum() for phase in range(side)])
        high = np.zeros_like(enlarged)
        rows = max(PATCHES_AT_ONCE // len(lefts), 1)
        for first in range(0, len(tops), rows):
            batch = slice(first, first + rows)
            patches = cut(enlarged, tops[batch] - covered.top, lefts - covered.left, side)
            patches -= patches.mean(axis=(0, 1))
            bands = settings.gain * local.high_band(
                patches, spot_tops[batch] - needed.top, spot_lefts - needed.left
            )
            if self._epitomic:
                bands = self._epitomic.blend(patches, bands)
            bands = (bands * np.outer(taper, taper)[..., None]).reshape(side, side, -1, len(lefts))
            for y, x in np.ndindex(side, side):
                high[first * stride + y :: stride, x::stride][: bands.shape[2], : len(lefts)] += bands[y, x]
        return (enlarged + high)[None, *window.within(covered)]

    def _extended(self, level: int, region: Region) -> Plane:
        """A level's luma, with its edges repeated beyond it."""
        inside = region & self._sizes[level].region
        margins = (
            (inside.top - region.top, region.bottom - inside.bottom),
            (inside.left - region.left, region.right - inside.right),
        )
        return np.pad(self._luma(level, inside)[0], margins, mode="edge")


def _spots(starts: NDArray[np.intp], side: int, ratio: float) -> NDArray[np.intp]:
    """Where patches with the same centres start, one step earlier."""
    return np.rint((starts + side / 2) * ratio - side / 2).astype(np.intp)
