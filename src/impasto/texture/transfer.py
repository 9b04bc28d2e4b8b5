"""Eq. 2: lay the matched patches of the references side by side, at full size."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.imaging.planes import Planes
from impasto.imaging.region import Region
from impasto.texture.patches import Matches, Patching


@cache
def _fades(side: int, overlap: int) -> NDArray[np.float32]:
    """Window profiles, indexed by whether the patch is averaged with the one before and the one after.

    Sine ramps keep the variance of unrelated zero-mean textures. Their squares sum to one.
    """
    ramp = np.sin((np.arange(overlap) + 0.5) / overlap * np.pi / 2)
    fades = np.ones((2, 2, side), np.float32)
    fades[0, :, :overlap], fades[1, :, :overlap] = ramp, ramp**2
    fades[:, 0, -overlap:], fades[:, 1, -overlap:] = ramp[::-1], ramp[::-1] ** 2
    return fades


def _profiles(
    along: NDArray[np.intp], across: NDArray[np.intp], stride: int, fades: NDArray[np.float32], average: bool
) -> NDArray[np.float32]:
    """Each patch's window along the first axis."""
    averaged = np.full((len(along) + 1, along.shape[1]), average, np.intp)
    # A patch that continues its neighbour overlaps it with the very same pixels, which add in amplitude.
    averaged[1:-1] |= (np.diff(along, axis=0) == stride) & (np.diff(across, axis=0) == 0)
    return fades[averaged[:-1], averaged[1:]]


def transfer(atlas: Planes, matches: Matches, patching: Patching, region: Region, *, average: bool) -> Planes:
    """One region of the mosaic of matched patches, from feature maps of any depth.

    `atlas` and `region` have `patching.cell` pixels to a cell. Overlaps keep the texture's variance or,
    with `average`, its mean.
    """
    cell = patching.cell
    side, stride = patching.side * cell, patching.stride * cell
    overlap = side - stride
    fades = _fades(side, overlap)
    vertical = (
        _profiles(matches.rows, matches.columns, patching.stride, fades, average) * matches.gains[..., None]
    )
    horizontal = _profiles(matches.columns.T, matches.rows.T, patching.stride, fades, average).swapaxes(0, 1)
    candidates = sliding_window_view(atlas, (side, side), axis=(1, 2))[:, ::cell, ::cell].transpose(
        1, 2, 0, 3, 4
    )

    count = len(matches.patches.columns)
    planes = np.empty((len(atlas), len(region.rows), len(region.columns)), np.float32)
    heads, tails = np.zeros((2, len(atlas), stride, count, stride), np.float32)
    above = None
    for number, row in enumerate(matches.patches.rows):  # One row at a time stays in the processor's cache.
        patches = candidates[matches.rows[number], matches.columns[number]]
        patches *= np.einsum("jy,jx->jyx", vertical[number], horizontal[number])[:, None]
        if above is not None:
            patches[:, :, :overlap] += above[:, :, stride:]
        above = patches
        covered = matches.patches._replace(top=row, bottom=row + 1).scaled(stride)
        if (part := covered & region).rows:
            # NumPy copies short runs much faster than it adds them.
            laid = patches[:, :, :stride].transpose(1, 2, 0, 3)
            heads[:], tails[:, :, 1:, :overlap] = laid[..., :stride], laid[:, :, :-1, stride:]
            lines = [
                each.reshape(len(atlas), stride, -1)[:, *part.within(covered)] for each in (heads, tails)
            ]
            np.add(lines[0], lines[1], out=planes[:, *part.within(region)])
    return planes
