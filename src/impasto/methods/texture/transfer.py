"""Eq. 2: lay the matched patches of the references side by side, at full size."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.texture.patches import Levels, Matches, Patching
from impasto.raster.opencv import cv2
from impasto.raster.planes import Planes
from impasto.raster.region import Region

CACHE_LINE = 16  # Floats.
PATCH_BYTES = 2**19  # Of the patches that are laid at once: few enough for the processor's cache.


def _whole_rows(maps: NDArray[np.float32]) -> NDArray[Any]:
    """The last axis as one item, since NumPy is slow to loop over a few numbers."""
    return maps.view(f"V{maps.shape[-1] * maps.itemsize}")[..., 0]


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
def _windows(side: int, overlap: int) -> NDArray[np.float32]:
    """A patch's weights, for each vertical and each horizontal profile."""
    fades = _fades(side, overlap)
    return np.einsum("ay,bx->abyx", fades, fades)[:, :, None]


def _joins(along: NDArray[np.intp], across: NDArray[np.intp], stride: int, average: bool) -> NDArray[np.intp]:
    """Along the first axis: 2 if a patch is averaged with the one before, plus 1 if with the one after."""
    averaged = np.full((len(along) + 1, along.shape[1]), average, np.intp)
    # A patch that continues its neighbour overlaps it with the very same pixels, which add in amplitude.
    averaged[1:-1] |= (np.diff(along, axis=0) == stride) & (np.diff(across, axis=0) == 0)
    return 2 * averaged[:-1] + averaged[1:]


def stacked(parts: Sequence[Planes]) -> Planes:
    """The parts one below the other, with zeros to the right of the narrower ones."""
    widest, height = max(part.shape[2] for part in parts), sum(part.shape[1] for part in parts)
    # Rows a power of two apart would compete for the same few places in the processor's cache.
    maps = np.zeros((len(parts[0]), height, (-(-widest // CACHE_LINE) | 1) * CACHE_LINE), np.float32)
    top = 0
    for part in parts:
        maps[:, top : top + part.shape[1], : part.shape[2]] = part
        top += part.shape[1]
    return maps


def _laid(maps: Planes, cell: int, patching: Patching, matches: Matches, joins: NDArray[np.intp]) -> Planes:
    """One level under the matches, where a cell has `cell` samples a side.

    The overlaps along the top and the left are incomplete.
    """
    side, stride = patching.side * cell, patching.stride * cell
    overlap, (down, across) = side - stride, matches.rows.shape
    lines = _whole_rows(sliding_window_view(maps, side, axis=2)[:, :, ::cell])
    sources = np.moveaxis(sliding_window_view(lines, side, axis=1)[:, ::cell], 0, 2)
    windows, usual = _windows(side, overlap), joins[:, :1, :1]
    is_unusual = (joins != usual).any(axis=0)
    laid = np.empty((len(maps), down, stride, across, stride), np.float32)
    places = _whole_rows(laid).transpose(1, 3, 0, 2)
    at_once = max(PATCH_BYTES // (across * sources[0, 0].nbytes), 1)
    above = None
    for top in range(0, down, at_once):
        rows = slice(top, top + at_once)
        found = np.ascontiguousarray(sources[matches.rows[rows], matches.columns[rows]])
        patches = found[..., None].view(np.float32)
        patches *= matches.gains[rows, :, None, None, None]
        unusual = is_unusual[rows].nonzero()
        faded = patches[unusual] * windows[*joins[:, rows][:, *unusual]]
        patches *= windows[*usual.ravel()]
        patches[unusual] = faded
        if across > 1:  # OpenCV is quicker than NumPy on short rows.
            flat, step = patches.reshape(-1, side), len(maps) * side
            cv2.add(flat[step:, :overlap], flat[:-step, stride:], dst=flat[step:, :overlap])
        for row in patches:
            if above is not None:
                row[:, :, :overlap] += above[:, :, stride:]
            above = row
        places[rows] = _whole_rows(patches[..., :stride, :stride])
    return laid.reshape(len(maps), down * stride, -1)


def transfer(
    levels: Levels, patching: Patching, matches: Matches, region: Region, *, average: bool
) -> Levels:
    """A region of the matched patches. Overlaps keep the variance or, with `average`, the mean."""
    vertical = _joins(matches.rows, matches.columns, patching.stride, average)
    horizontal = _joins(matches.columns.T, matches.rows.T, patching.stride, average).T
    joins, covered = np.stack([vertical, horizontal]), matches.patches.scaled(patching.stride)
    laid = []
    for level, maps in enumerate(levels):
        cell = patching.cell >> level
        inside = region.cells(2**level).within(covered.scaled(cell))
        laid.append(_laid(maps, cell, patching, matches, joins)[:, *inside])
    return laid
