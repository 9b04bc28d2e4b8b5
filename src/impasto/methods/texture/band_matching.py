"""Eq. 1 for the models that move bands: what is compared about two patches."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.patches import Descriptors, Patching
from impasto.methods.texture.style import Laying
from impasto.raster.opencv import cv2
from impasto.raster.planes import Planes, as_luma_chroma
from impasto.raster.region import Region
from impasto.raster.wear import Wear, quality_of

FREQUENCIES = 7  # Cosines a side that describe a patch's shape.
FOCUS = 4.4  # Input pixels that they span. The fastest then show how crisp the upscaler found an edge.
WINDOW = 20  # Cells that a descriptor sees.
CONTRAST_FLOOR = 0.004  # Below about one 8-bit level, shape is rounding noise.
ACTIVITY_FLOOR = 0.001

# What each property counts for.
SHAPE_WEIGHT = 1.25
WORN_SHAPE_WEIGHT = 4  # Compression keeps or drops fine detail by the block, so activity says less.
CONTRAST_WEIGHT = 0.25
ACTIVITY_WEIGHT = 1.2
COLOUR_WEIGHTS = np.array([1, 3, 3], np.float32)

# Without slack, a plain sky would take the few calmest patches again and again.
MAX_SLACK = 7  # Cells, less than a patch so as to stay in one part.
GAIN_EXPONENT = 0.75  # A patch with twice the contrast has somewhat less than twice the grain.


@cache
def _cosines(side: int, focus: int) -> NDArray[np.float32]:
    """Rows of tapered cosines across the middle of a window. The first takes a mean; the rest ignore it."""
    position = (np.arange(focus) + 0.5) / focus * np.pi
    taper = np.sqrt(np.sin(position))
    cosines = np.cos(np.arange(FREQUENCIES)[:, None] * position) * taper / taper.sum()
    cosines[1:] = np.sqrt(2) * (cosines[1:] - cosines[1:].sum(axis=1, keepdims=True) * cosines[0])
    return np.pad(cosines, ((0, 0), ((side - focus) // 2,) * 2)).astype(np.float32)


def _filter(plane: Planes, kernels: NDArray[np.float32], step: int) -> NDArray[np.float32]:
    """(rows, columns, n, n): the response to every product of two of n kernels, every `step` cells."""
    side = kernels.shape[1]
    down = kernels @ sliding_window_view(plane, side, axis=0)[::step].swapaxes(1, 2)
    # Transposed, since BLAS cannot take windows that overlap along the rows of a matrix.
    columns = np.asarray(cv2.transpose(down.reshape(-1, plane.shape[1])), np.float32)
    across = kernels @ sliding_window_view(columns, side, axis=0)[::step].swapaxes(1, 2)
    return across.reshape(len(across), len(kernels), len(down), -1).transpose(2, 0, 3, 1)


def _mean(plane: Planes, side: int, step: int) -> NDArray[np.float32]:
    return _filter(plane, np.full((1, side), 1 / side, np.float32), step)[..., 0]


def _surface_share(
    activity: Planes, means: NDArray[np.float32], laying: Laying, side: int, step: int
) -> NDArray[np.float32]:
    """For each patch, how much of its fine detail belongs to the surface, and not to the drawing.

    A surface is rough all over, where an edge has calm paint beside it.
    """
    least = cv2.erode(cv2.blur(activity, (5, 5)), np.ones((side, side), np.uint8), anchor=(0, 0))
    calm = least[: 1 - side : step, : 1 - side : step, None]
    most = ((calm - laying.noise).clip(min=0) + 1e-5) / (laying.flattening + 1e-9)
    return np.minimum(np.minimum(most, laying.roughest) / (means + 1e-9), 1)


def _activity(luma: Planes) -> Planes:
    """The size of the finest detail that the input has: the best sign of how much grain it lost."""
    return np.abs(luma - cv2.blur(luma, (5, 5), borderType=cv2.BORDER_REPLICATE))


def patching(scale: float, wear: Wear) -> Patching:
    cell = 4 if scale >= 4 else 2  # A quarter of the output size, unless that is coarser than the input.
    span = FOCUS * (
        1 + (100 - quality_of(wear.compression)) / 45
    )  # Compression has blurred the finest detail.
    focus = min(max(2 * round(span * scale / cell / 2), 10), 18)
    side = min(max(2 * round(0.4 * (scale + 2 * bool(wear))), 8), 12)  # Long enough for what was lost.
    context, emphasis = (WINDOW - side) // 2, WORN_SHAPE_WEIGHT if wear else SHAPE_WEIGHT
    return Patching(cell, side, stride=side - 2, step=3, context=context, focus=focus, emphasis=emphasis)


def guide(enlargement: Enlargement, cells: Region, cell: int) -> Planes:
    guide = as_luma_chroma(enlargement.drawing(cells.grown(2), cell, depth=3))
    return np.concatenate([guide, _activity(guide[0])[None]])[:, 2:-2, 2:-2]


def describe(guide: Planes, patching: Patching, step: int, laying: Laying | None = None) -> Descriptors:
    side = patching.side + 2 * patching.context
    cosines = _cosines(side, patching.focus)
    luma = _filter(guide[0], cosines, step)
    chroma = [_filter(plane, cosines[:1], step)[..., 0] for plane in guide[1:3]]
    activity = _mean(guide[3], side, step)

    down, across = np.indices((FREQUENCIES, FREQUENCIES))
    kept = (down + across > 0) & (down + across < FREQUENCIES)
    # Weighting by frequency describes slopes, which say more about texture than levels do.
    shape = luma[..., kept] * np.hypot(down, across)[kept].astype(np.float32)
    if laying:
        share = _surface_share(guide[3], activity, laying, side, step)
        shape, activity = share * shape, np.hypot(share * activity, laying.smoothest)
    contrast = np.sqrt(np.einsum("yxd,yxd->yx", shape, shape) + CONTRAST_FLOOR**2)[..., None]
    roughness = np.log(activity + ACTIVITY_FLOOR)
    properties = [
        shape * (patching.emphasis / contrast),
        CONTRAST_WEIGHT * np.log(contrast),
        ACTIVITY_WEIGHT * roughness,
        COLOUR_WEIGHTS * np.concatenate([luma[..., 0, :1], *chroma], axis=-1),
    ]
    vectors, contrast = np.concatenate(properties, axis=-1), contrast[..., 0]
    return Descriptors(
        vectors, contrast**GAIN_EXPONENT, roughness[..., 0], MAX_SLACK * (CONTRAST_FLOOR / contrast) ** 2
    )
