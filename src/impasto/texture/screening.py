"""Tell paint from what else a reference may show: a frame, a blank margin, a label."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.imaging.planes import Planes
from impasto.texture.patches import Patching

BLANK = 0.3 / 255
RUN = 13  # Cells along which a line is straighter than a brush would leave it.
STRAIGHT = 0.25  # The share of a patch's energy that may lie in such lines.
STRANGE = 3  # How many times the reference's usual strength is out of keeping with it.
USUAL = 0.3  # Lower than the median, because a frame can touch half of a small reference.
BERTH = 2  # Cells that are left around what is strange.


def _pooled(planes: Planes, cell: int) -> Planes:
    """Means of each `cell` rows."""
    return sum((planes[:, row::cell] for row in range(1, cell)), planes[:, ::cell]) / np.float32(cell)


def _spread(planes: Planes, before: int, after: int) -> Planes:
    """Means down the columns, from `before` rows above to `after` rows below."""
    padded = np.pad(planes, ((0, 0), (before, after), (0, 0)), mode="reflect")
    return sliding_window_view(padded, before + after + 1, axis=1).mean(axis=-1)


def _around(cells: Planes, before: int, after: int) -> Planes:
    return _spread(_spread(cells, before, after).mT, before, after).mT


def _energy(planes: Planes) -> Planes:
    return np.einsum("cyx,cyx->yx", planes, planes)[None] / len(planes)


def _energies(planes: Planes, cell: int, side: int) -> tuple[Planes, Planes]:
    """For the patch that starts at each cell: all its energy, and that in upright or level lines."""

    def upright_lines(planes: Planes) -> Planes:
        return _pooled(_energy(_spread(_pooled(planes, cell), RUN // 2, RUN // 2)).mT, cell).mT

    energy = _pooled(_pooled(_energy(planes), cell).mT, cell).mT
    lines = upright_lines(planes) + upright_lines(planes.mT).mT
    return _around(energy, 0, side - 1), _around(lines, 0, side - 1)


def shows_paint(luma: Planes, chroma: Planes, activity: Planes, patching: Patching) -> NDArray[np.bool]:
    """For each cell, whether the patch that starts there can be lent.

    `chroma` is at half size. `activity` is how much fine detail each cell kept when it was shrunk.
    """
    energy, lines = _energies(luma, patching.cell, patching.side)
    painted = energy > BLANK**2
    if not painted.any():
        return painted[0]

    def strange(values: Planes) -> NDArray[np.bool]:
        return values > STRANGE**2 * np.quantile(values[painted], USUAL)

    def ruled(energy: Planes, lines: Planes) -> NDArray[np.bool]:
        return strange(lines) & (lines > STRAIGHT * energy)

    # Gilding can differ from the paint beside it in colour alone.
    framed = ruled(energy, lines) | ruled(*_energies(chroma, patching.cell // 2, patching.side))
    lettered = strange(energy) & strange(energy / _around(activity, 0, patching.side - 1) ** 2)
    return (painted & (_around((framed | lettered).astype(np.float32), BERTH, BERTH) == 0))[0]
