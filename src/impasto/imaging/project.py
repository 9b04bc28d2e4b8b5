"""Make an enlargement shrink back to its source."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from impasto.imaging.planes import Planes
from impasto.imaging.region import Region, Size
from impasto.imaging.resample import REACH, Filter, apply, bicubic_filter

DAMPING = 2e-3  # At factors near 1 the round trip all but loses the finest frequency.


def projection_margin(scale: float) -> int:
    """Output pixels needed around a block for its correction to meet its neighbours'."""
    return math.ceil((REACH + 1.5) * scale) + 1


class _Axis(NamedTuple):
    sources: range
    shrink: Filter
    sharpen: NDArray[np.float32]
    spread: Filter


@lru_cache(maxsize=256)
def _axis(source_length: int, length: int, window: range) -> _Axis:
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
    return _Axis(sources, shrink, sharpen, spread)


def project(
    planes: Planes, window: Region, size: Size, source: Callable[[Region], Planes], source_size: Size
) -> None:
    """Add to `planes`, which hold `window` of `size`, the correction after which they shrink to the source.

    With D for shrinking and U for enlarging, that is U (D U)⁻¹ (source − D planes): where
    back-projection ends up, in one step.
    """
    down = _axis(source_size.height, size.height, window.rows)
    across = _axis(source_size.width, size.width, window.columns)
    seen = Region.spanning(down.shrink.source, across.shrink.source)
    known = Region.spanning(down.sources, across.sources)
    error = source(known) - apply(down.shrink, across.shrink, planes[:, *seen.within(window)])
    planes += apply(down.spread, across.spread, down.sharpen @ error @ across.sharpen.T)
