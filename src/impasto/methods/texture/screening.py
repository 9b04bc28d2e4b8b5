"""Tell paint from what else a reference may show: a frame, a blank margin, a label."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.texture.patches import Patching
from impasto.raster.planes import Planes
from impasto.raster.resample import Filter, apply

BLANK = 0.3 / 255
RUN = 13  # Cells along which a line is straighter than a brush would leave it.
STRAIGHT = 0.25  # The share of a patch's energy that may lie in such lines.
STRANGE = 3  # How many times the reference's usual strength is out of keeping with it.
USUAL = 0.3  # Lower than the median, because a frame can touch half of a small reference.
BERTH = 2  # Cells that are left around what is strange.


@lru_cache(maxsize=64)
def _means(length: int, cell: int, before: int, after: int) -> Filter:
    """For each cell of a line of pixels, the mean from `before` cells before it to `after` cells after."""
    cells = sliding_window_view(
        np.pad(np.arange(length // cell), (before, after), "reflect"), before + after + 1
    )
    taps = (cell * cells[..., None] + np.arange(cell)).reshape(len(cells), -1)
    return Filter(taps, np.full(taps.shape, 1 / taps.shape[1], np.float32))


def _around(planes: Planes, before: int, after: int, cell: tuple[int, int] = (1, 1)) -> Planes:
    """The same on both axes, where a cell has this many rows and columns."""
    down, across = (
        _means(length, side, before, after) for length, side in zip(planes.shape[1:], cell, strict=True)
    )
    return apply(down, across, planes)


def _energy(planes: Planes) -> Planes:
    return np.einsum("cyx,cyx->yx", planes, planes)[None] / len(planes)


def patch_energy(planes: Planes, cell: int, side: int) -> Planes:
    """The mean square over the patch that starts at each cell."""
    return _around(_energy(planes), 0, side - 1, (cell, cell))


def _energies(planes: Planes, cell: int, side: int) -> tuple[Planes, Planes]:
    """For the patch that starts at each cell: all its energy, and that in upright or level lines."""
    down, across = (_means(length, cell, RUN // 2, RUN // 2) for length in planes.shape[1:])
    upright = _around(_energy(down.down_columns(planes)), 0, side - 1, (1, cell))
    level = _around(_energy(across.along_rows(planes)), 0, side - 1, (cell, 1))
    return patch_energy(planes, cell, side), upright + level


def shows_paint(luma: Planes, chroma: Planes, activity: Planes, patching: Patching) -> NDArray[np.bool]:
    """For each cell, whether the patch that starts there can be lent.

    `chroma` is at half size. `activity` is how much fine detail each cell kept when it was shrunk.
    """
    energy, lines = _energies(luma, patching.cell, patching.side)
    painted = energy > BLANK**2
    if not painted.any():
        return painted[0]

    def strange(values: Planes) -> NDArray[np.bool]:
        ranked = np.sort(values[painted])  # Quicker than np.quantile, for a small swatch.
        return values > STRANGE**2 * ranked[int(USUAL * len(ranked))]

    def ruled(energy: Planes, lines: Planes) -> NDArray[np.bool]:
        return strange(lines) & (lines > STRAIGHT * energy)

    # Gilding can differ from the paint beside it in colour alone.
    framed = ruled(energy, lines) | ruled(*_energies(chroma, patching.cell // 2, patching.side))
    lettered = strange(energy) & strange(energy / _around(activity, 0, patching.side - 1) ** 2)
    return (painted & (_around((framed | lettered).astype(np.float32), BERTH, BERTH) == 0))[0]
