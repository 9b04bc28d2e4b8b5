"""The default model, which moves the references' own fine detail to the output intact."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.imaging.planes import LUMA, Planes
from impasto.imaging.region import Region
from impasto.texture.enlargement import Enlargement
from impasto.texture.model import Model
from impasto.texture.patches import Descriptors, Patching

LUMA_CHROMA = np.array([LUMA, [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)

FREQUENCIES = 5  # Cosines a side that describe a patch's shape.
SHAPE_CELLS = 12
CONTRAST_FLOOR = 0.004  # Below about one 8-bit level, shape is rounding noise.
ACTIVITY_FLOOR = 0.001

# What each property counts for, beside a shape of unit length.
CONTRAST_WEIGHT = 0.25
ACTIVITY_WEIGHT = 1.2
COLOUR_WEIGHTS = np.array([1, 3, 3], np.float32)

GAIN_EXPONENT = 0.75  # A patch with twice the contrast has somewhat less than twice the grain.


@cache
def _cosines(side: int) -> NDArray[np.float32]:
    """Rows of tapered cosines across the middle of a window. The first takes a mean; the rest ignore it."""
    position = (np.arange(SHAPE_CELLS) + 0.5) / SHAPE_CELLS * np.pi
    taper = np.sqrt(np.sin(position))
    cosines = np.cos(np.arange(FREQUENCIES)[:, None] * position) * taper / taper.sum()
    cosines[1:] = np.sqrt(2) * (cosines[1:] - cosines[1:].sum(axis=1, keepdims=True) * cosines[0])
    return np.pad(cosines, ((0, 0), ((side - SHAPE_CELLS) // 2,) * 2)).astype(np.float32)


def _filter(plane: Planes, kernels: NDArray[np.float32], step: int) -> NDArray[np.float32]:
    """(rows, columns, n, n): the response to every product of two of n kernels, every `step` cells."""
    side = kernels.shape[1]
    down = kernels @ sliding_window_view(plane, side, axis=0)[::step].swapaxes(1, 2)
    return (sliding_window_view(down, side, axis=2)[:, :, ::step] @ kernels.T).swapaxes(1, 2)


def _activity(luma: Planes) -> Planes:
    """The size of the finest detail that the input has: the best sign of how much grain it lost."""
    padded = np.pad(luma, 2, mode="edge")
    down = sum(padded[shift : shift + luma.shape[0]] for shift in range(5))
    around = sum(np.asarray(down)[:, shift : shift + luma.shape[1]] for shift in range(5))
    return np.abs(luma - around / np.float32(25))


class BandModel(Model):
    """Texture is what the upscaler fails to restore in a reference. The fuser only sets its gains."""

    network_names = ("upscaler", "fuser")
    atlas_pixels = 6 * 2**20
    mirrors = True
    averages = False
    projects = True
    variety = 0.05
    needs_reference = False

    def patching(self, scale: float) -> Patching:
        # A quarter of the output size, but never coarser than the input.
        cell = 4 if scale >= 4 else 2 if scale >= 2 else 1
        return Patching(cell=cell, side=8, stride=6, step=3 if cell > 1 else 6, context=6)

    def guide(self, enlargement: Enlargement, cells: Region, cell: int) -> Planes:
        colours = enlargement.structure(cells.grown(2), cell)
        guide = (LUMA_CHROMA @ colours.reshape(3, -1)).reshape(colours.shape)
        return np.concatenate([guide, _activity(guide[0])[None]])[:, 2:-2, 2:-2]

    def describe(self, guide: Planes, patching: Patching, step: int) -> Descriptors:
        side = patching.side + 2 * patching.context
        cosines = _cosines(side)
        luma = _filter(guide[0], cosines, step)
        chroma = [_filter(plane, cosines[:1], step)[..., 0] for plane in guide[1:3]]
        activity = _filter(guide[3], np.full((1, side), 1 / side, np.float32), step)[..., 0]

        down, across = np.indices((FREQUENCIES, FREQUENCIES))
        kept = (down + across > 0) & (down + across < FREQUENCIES)
        # Weighting by frequency describes slopes, which say more about texture than levels do.
        shape = luma[..., kept] * np.hypot(down, across)[kept].astype(np.float32)
        contrast = np.sqrt(np.einsum("yxd,yxd->yx", shape, shape) + CONTRAST_FLOOR**2)[..., None]
        properties = [
            shape / contrast,
            CONTRAST_WEIGHT * np.log(contrast),
            ACTIVITY_WEIGHT * np.log(activity + ACTIVITY_FLOOR),
            COLOUR_WEIGHTS * np.concatenate([luma[..., 0, :1], *chroma], axis=-1),
        ]
        return Descriptors(np.concatenate(properties, axis=-1), contrast[..., 0] ** GAIN_EXPONENT)

    def texture(self, reference: Planes, blurred: Enlargement) -> Planes:
        return reference - blurred.structure(blurred.size.region)

    def fuse(self, enlargement: Enlargement, texture: Planes, region: Region, strength: float) -> Planes:
        return self.networks["fuser"](enlargement.structure(region), texture, np.full((1, 1, 1), strength))

    def plain(self, enlargement: Enlargement, region: Region) -> Planes:
        return enlargement.structure(region)
