"""Eq. 2: lay the matched patches of the references side by side, at full size."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.texture.patches import Levels, Matches, Patching
from impasto.raster.planes import Planes, size_of
from impasto.raster.region import Region

Shapes = tuple[tuple[int, int, int], ...]
"""What one cell holds of each level: channels, rows and columns."""


def _as_cells(maps: Planes, side: int) -> NDArray[np.float32]:
    """A view with the axes: rows of cells, columns of cells, and a cell's channels, rows and columns."""
    width, height = size_of(maps)
    return maps.reshape(len(maps), height // side, side, width // side, side).transpose(1, 3, 0, 2, 4)


def _levels_in(cells: NDArray[np.float32], shapes: Shapes) -> list[NDArray[np.float32]]:
    """Views that give each level's part of the last axis its shape."""
    ends = np.cumsum([channels * rows * columns for channels, rows, columns in shapes])
    parts = np.split(cells, ends[:-1], axis=-1)
    return [part.reshape(*part.shape[:-1], *shape) for part, shape in zip(parts, shapes, strict=True)]


def _whole_rows(cells: NDArray[np.float32]) -> NDArray[Any]:
    """The last axis as one item, since NumPy is slow to loop over a few numbers."""
    return cells.view(f"V{cells.shape[-1] * cells.itemsize}")[..., 0]


def _fades(side: int, overlap: int) -> NDArray[np.float32]:
    """The four profiles of a window, numbered as by `_joins`.

    Sine ramps keep the variance of unrelated zero-mean textures. Their squares sum to one.
    """
    ramp = np.sin((np.arange(overlap) + 0.5) / overlap * np.pi / 2)
    fades = np.ones((2, 2, side), np.float32)
    fades[0, :, :overlap], fades[1, :, :overlap] = ramp, ramp**2
    fades[:, 0, -overlap:], fades[:, 1, -overlap:] = ramp[::-1], ramp[::-1] ** 2
    return fades.reshape(4, side)


@cache
def _windows(patching: Patching, shapes: Shapes) -> NDArray[np.float32]:
    """A patch's weights, for each vertical and each horizontal profile."""
    side, overlap = patching.side, patching.side - patching.stride
    windows = np.empty((4, 4, side, side, np.prod(shapes, axis=1).sum()), np.float32)
    for level in _levels_in(windows, shapes):
        cell = level.shape[-1]
        fades = _fades(side * cell, overlap * cell).reshape(4, side, cell)
        level[:] = np.einsum("aiy,bjx->abijyx", fades, fades)[..., None, :, :]
    return windows


def _joins(along: NDArray[np.intp], across: NDArray[np.intp], stride: int, average: bool) -> NDArray[np.intp]:
    """Along the first axis: 2 if a patch is averaged with the one before, plus 1 if with the one after."""
    averaged = np.full((len(along) + 1, along.shape[1]), average, np.intp)
    # A patch that continues its neighbour overlaps it with the very same pixels, which add in amplitude.
    averaged[1:-1] |= (np.diff(along, axis=0) == stride) & (np.diff(across, axis=0) == 0)
    return 2 * averaged[:-1] + averaged[1:]


class Texture:
    """Maps of any depth, from parts of references that lie one below the other.

    They are stored cell by cell, all levels together, so that a patch is a few long runs of memory.
    """

    def __init__(self, parts: Sequence[Levels], patching: Patching) -> None:
        self._patching = patching
        sides = [patching.cell >> level for level in range(len(parts[0]))]
        self._shapes = tuple((len(maps), side, side) for maps, side in zip(parts[0], sides, strict=True))
        sizes = [size_of(part[0]).region.cells(patching.cell).size for part in parts]
        height, width = sum(size.height for size in sizes), max(size.width for size in sizes)
        # Rows a power of two apart would compete for the same few places in the processor's cache.
        cells = np.zeros((height, width | 1, np.prod(self._shapes, axis=1).sum()), np.float32)
        top = 0
        for part, (width, height) in zip(parts, sizes, strict=True):
            places = _levels_in(cells[top : top + height, :width], self._shapes)
            for place, maps, side in zip(places, part, sides, strict=True):
                _whole_rows(place)[:] = _whole_rows(_as_cells(np.ascontiguousarray(maps), side))
            top += height
        self._patches = np.moveaxis(sliding_window_view(cells, (patching.side,) * 2, axis=(0, 1)), 2, -1)

    def transfer(self, matches: Matches, region: Region, *, average: bool) -> Levels:
        """A region of the matched patches. Overlaps keep the variance or, with `average`, the mean."""
        stride, shapes = self._patching.stride, self._shapes
        overlap = self._patching.side - stride
        windows = _windows(self._patching, shapes)
        vertical = _joins(matches.rows, matches.columns, stride, average)
        horizontal = _joins(matches.columns.T, matches.rows.T, stride, average).T

        covered = matches.patches.scaled(stride)
        height, width = covered.size.height, covered.size.width
        levels = [np.empty((depth, height * side, width * side), np.float32) for depth, side, _ in shapes]
        places = [
            _whole_rows(_as_cells(maps, side)).reshape(-1, stride, width // stride, stride, depth, side)
            for maps, (depth, side, _) in zip(levels, shapes, strict=True)
        ]
        above = None
        for row in range(len(matches.rows)):  # One row at a time stays in the processor's cache.
            patches = self._patches[matches.rows[row], matches.columns[row]]
            patches *= windows[vertical[row], horizontal[row]]
            patches *= matches.gains[row, :, None, None, None]
            if above is not None:
                patches[:, :overlap] += above[:, stride:]
            patches[1:, :stride, :overlap] += patches[:-1, :stride, stride:].copy()
            for place, laid in zip(places, _levels_in(patches[:, :stride, :stride], shapes), strict=True):
                place[row] = _whole_rows(laid).swapaxes(0, 1)
            above = patches
        return [
            maps[:, *region.cells(2**level).within(covered.scaled(self._patching.cell >> level))]
            for level, maps in enumerate(levels)
        ]
