"""Make an enlargement shrink back to its source."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.raster.planes import Planes, Reader
from impasto.raster.region import Region, Size
from impasto.raster.resample import REACH, Filter, apply, bicubic_filter

DAMPING = 2e-3  # At factors near 1 the round trip all but loses the finest frequency.
MARGIN = REACH + 1.5  # Source pixels around a block, for its correction to meet its neighbours'.


class _Axis(NamedTuple):
    sources: range
    shrink: Filter
    sharpen: NDArray[np.float32]
    spread: Filter


@lru_cache(maxsize=256)
def _axis(source_length: int, length: int, window: range, block: range) -> _Axis:
    step = length / source_length
    # Only source pixels whose whole kernel lies in the window, or is cut by the image's edge, are known.
    first = 0 if window.start == 0 else math.ceil(window.start / step + REACH - 0.5)
    last = source_length if window.stop == length else math.floor((window.stop - 1) / step - REACH + 0.5)
    sources = range(first, last)
    shrink = bicubic_filter(length, step, sources)
    whole = bicubic_filter(source_length, 1 / step, window)
    spread = Filter(whole.taps.clip(first, last - 1), whole.weights)
    seen = spread.matrix()[shrink.source.start - window.start : shrink.source.stop - window.start]
    round_trip = shrink.matrix() @ seen
    sharpen = np.linalg.solve(
        round_trip.T @ round_trip + DAMPING * np.eye(len(sources), dtype=np.float32), round_trip.T
    )
    sharpen[np.abs(sharpen) < 1e-7] = 0  # Its tails decay into denormals, which are slow.
    inner = slice(block.start - window.start, block.stop - window.start)
    spread = Filter(spread.taps[inner], spread.weights[inner])
    return _Axis(sources, shrink, sharpen[spread.source.start - first : spread.source.stop - first], spread)


def window_of(block: Region, size: Size, source_size: Size, least_margin: int = 0) -> Region:
    """What must be painted for a block to be projected."""
    margin = math.ceil(MARGIN * size.scale_from(source_size)) + 1
    return block.grown(max(margin, least_margin)) & size.region


def project(
    planes: Planes, window: Region, block: Region, size: Size, source: Reader, source_size: Size
) -> Planes:
    """One block of the picture that `planes` show a window of, corrected so that it shrinks to the source.

    With D for shrinking and U for enlarging, the correction is U (D U)⁻¹ (source − D picture): where
    back-projection ends up, in one step. It is made in place.
    """
    down = _axis(source_size.height, size.height, window.rows, block.rows)
    across = _axis(source_size.width, size.width, window.columns, block.columns)
    seen = Region.spanning(down.shrink.source, across.shrink.source)
    known = Region.spanning(down.sources, across.sources)
    error = source(known) - apply(down.shrink, across.shrink, planes[:, *seen.within(window)])
    result = planes[:, *block.within(window)]
    down.spread.add_down_columns(across.spread.along_rows(down.sharpen @ error @ across.sharpen.T), result)
    return result


def projected(paint: Reader, block: Region, size: Size, source: Reader, source_size: Size) -> Planes:
    """The same for a picture that `paint` gives any window of."""
    window = window_of(block, size, source_size)
    return project(paint(window), window, block, size, source, source_size)
