"""Find the grid of pixels that a copy was blown up from.

A picture with a pixel every 1/f has a spectrum that repeats every f, and enlarging it by any kernel only
weights that spectrum. So the frequencies f/2 + δ and f/2 − δ carry the same thing, and the product of the two
has one phase in every row. In a picture that is merely soft, they are unrelated.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.methods.texture.resolution.sampling import Axis
from impasto.raster.opencv import cv2
from impasto.raster.planes import Pixels, Plane, as_grey, to_planes

LINES = 96
LENGTH = 512  # Pixels of each line that are searched.
BINS = 2 * LENGTH
BAND = 0.18  # The largest δ, as a share of f/2.
STEPS = (1.45, 8.5)  # Pixels of the copy to one of the original.
LEAST_COHERENCE = 0.5
LEAST_MARGIN = 0.28  # Over what compression or chance would give.
MAX_PEAK = 25  # In the band about f/2, over its median power.
DOUBLED = 0.45  # For `_stepping`, which is 1 for the nearest pixel and about 0.2 for smooth kernels.

JPEG_BLOCK = 8
FIRST_TOOTH = 0.6  # The coherence that the blocks can reach at their own frequency.
FAINT = 3.2 / 255  # A blurred picture shows nothing but a codec's blocks, which are fainter than this.
FAINT_COHERENCE = 0.85

LEAST_EDGES = 24
LEAST_SLOPES = 32  # Distinct ones. A chequerboard or a plaid has few, and is drawn so on purpose.


class Grid(NamedTuple):
    axes: tuple[Axis, Axis]
    is_doubled: bool
    """Whether each pixel was repeated, and not interpolated."""


def _slopes(pixels: Pixels, most: int | None = None) -> Plane:
    """Between the pixels of rows that are spread over the picture, or of the middle `most` of each."""
    height, width = pixels.shape[:2]
    rows = np.unique((np.arange(LINES) * 2 + 1) * height // (2 * LINES))
    left = max(width - (most or width), 0) // 2
    return np.diff(as_grey(to_planes(pixels[rows, left : width - left]))[0])


def _whitened(waves: NDArray[np.complexfloating]) -> NDArray[np.complex64]:
    """With equal power at every frequency, so that no stripes or weave can have more than their say."""
    return np.asarray(waves / (np.linalg.norm(waves, axis=0) + 1e-6), np.complex64)


@cache
def _pairs() -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    low, high = np.triu_indices(int(0.45 * BINS), 1)
    near = high - low <= BAND * (high + low)
    return low[near], high[near]


def _widened(values: Plane, reach: int) -> Plane:
    return np.asarray(cv2.dilate(values, np.ones((2 * reach + 1, 1))), np.float32).ravel()


def _coherence(pixels: Pixels) -> Plane:
    """From 0 to 1, along the rows, for each f in steps of 1 / `BINS`. Its peaks are widened by a step."""
    waves, (low, high) = _whitened(np.fft.rfft(_slopes(pixels, LENGTH), BINS)), _pairs()
    products = (waves.T @ waves)[low, high]
    real, imaginary, count = (
        np.bincount(low + high, each, BINS) for each in (products.real, products.imag, None)
    )
    return _widened(np.hypot(real, imaginary) / count.clip(1), 1)


def _is_jpegs(place: int) -> bool:
    return abs(math.remainder(place, BINS / JPEG_BLOCK)) <= 4


def _stands_out(coherence: Plane, place: int) -> bool:
    """Compression leaves a comb of peaks at the multiples of its blocks' frequency, even after a resize."""

    def at(ratio: float) -> float:
        other = min(round(place * ratio), BINS - 1)
        return 0 if _is_jpegs(other) and not _is_jpegs(place) else float(coherence[other])

    chance = 3 * float(np.median(coherence[place * 4 // 5 : place * 5 // 4]))
    comb = max(at(1 - 1 / tooth) + at(1 + 1 / tooth) for tooth in range(2, JPEG_BLOCK)) / 2
    if _is_jpegs(place) and place < 1.5 * BINS / JPEG_BLOCK:
        comb = FIRST_TOOTH
    elif at(5 / JPEG_BLOCK) > chance + 0.1:
        comb = 0  # This is the eighth tooth, and so the pixels of a JPEG that was blown up.
    # The finer a grid, the more of what shows it has been touched by compression.
    return bool(coherence[place] - max(chance, comb) > max(LEAST_MARGIN, 0.8 * place / BINS))


def _best_place(coherence: Plane) -> int | None:
    is_peak = (coherence >= LEAST_COHERENCE) & (coherence == _widened(coherence, 8))
    searched = range(round(BINS / STEPS[1]), round(BINS / STEPS[0]))
    places = [place for place in searched if is_peak[place] and _stands_out(coherence, place)]
    best = max(places, key=lambda place: coherence[place], default=0)
    sixth, eighth = (round(best * tooth / 7) for tooth in (6, 8))
    if min(coherence[sixth], coherence[eighth]) > LEAST_COHERENCE:  # The seventh tooth of a JPEG's comb.
        return eighth if eighth in searched else None
    # A copy also has the multiples of its f, and with doubled pixels they are as clear.
    return next((place for place in places if abs(math.remainder(best, place)) <= 3 * best / place), None)


def _fitted(pixels: Pixels, rough: float) -> Axis | None:
    """The grid along whole rows whose f is about `rough`, unless only their middles have it."""
    length = pixels.shape[1]
    bins = cv2.getOptimalDFTSize(2 * length)
    first, last = (round(rough / 2 * (1 + side * BAND) * bins) for side in (-1, 1))
    waves = np.fft.rfft(_slopes(pixels), bins)[:, first : last + 1]
    power = np.mean(np.abs(waves) ** 2, axis=0) / length
    if power.max() > MAX_PEAK * np.median(power):  # A regular weave's sidebands match too, but about a peak.
        return None
    band = np.fft.ifft(_whitened(waves), cv2.getOptimalDFTSize(2 * len(power)))
    sums = np.fft.fft(np.sum(band**2, axis=0), 16 * band.shape[1]) / np.sum(np.abs(band) ** 2)
    frequencies = (2 * first + np.arange(len(sums)) / 16) / bins
    best = np.argmax(np.abs(sums) * (np.abs(frequencies - rough) < 2 / min(length, LENGTH)))
    may_be_blocks = _is_jpegs(round(rough * BINS)) and np.median(power) < (FAINT * rough) ** 2
    if abs(sums[best]) < (FAINT_COHERENCE if may_be_blocks else 0.8 * LEAST_COHERENCE):
        return None
    # Slopes are symmetric about the edges between the original's pixels, and the first slope lies at 1.
    step = 1 / float(frequencies[best])
    return Axis.through(length, 1 - float(np.angle(sums[best])) / math.tau * step, step)


def _repeated(pixels: Pixels) -> Axis | None:
    """The grid of a lossless copy by the nearest pixel. At an uneven factor, no one kernel describes it."""
    sample = _slopes(pixels, LENGTH)
    if sample.any(axis=0).mean() > 1 / STEPS[0] or len(np.unique(sample)) < LEAST_SLOPES:
        return None
    edges = np.flatnonzero(_slopes(pixels).any(axis=0)) + 1
    if len(edges) < LEAST_EDGES:
        return None
    gaps = np.diff(edges)
    single = np.abs(gaps - np.quantile(gaps, 0.5, method="lower")) <= 1
    numbers = np.cumsum([0, *np.where(single, 1, np.round(gaps / gaps[single].mean()))])
    step, edge = np.polyfit(numbers, edges, 1).tolist()
    is_regular = single.mean() > 0.8 and np.abs(edge + step * numbers - edges).max() < 0.6
    return Axis.through(pixels.shape[1], edge, step) if is_regular and STEPS[0] < step < STEPS[1] else None


def _stepping(pixels: Pixels, axis: Axis) -> float:
    """How much of the change along the rows comes at the edges of the original's pixels."""
    change = np.square(_slopes(pixels)).sum(axis=0)
    turns = (np.arange(1, len(change) + 1) - axis.start) / axis.step
    return float(change @ np.cos(math.tau * turns) / change.sum())


def find_grid(pixels: Pixels) -> Grid | None:
    ways = pixels, pixels.swapaxes(0, 1)
    if (across := _repeated(ways[0])) and (down := _repeated(ways[1])):
        return Grid((across, down), is_doubled=True)
    place = _best_place(np.sqrt(_coherence(ways[0]) * _coherence(ways[1])))
    if place and (across := _fitted(ways[0], place / BINS)) and (down := _fitted(ways[1], place / BINS)):
        return Grid((across, down), _stepping(ways[0], across) + _stepping(ways[1], down) > 2 * DOUBLED)
    return None
