"""The default model, which moves the references' own fine detail to the output intact."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.model import Model, setting
from impasto.methods.texture.patches import Descriptors, Levels, Patching
from impasto.methods.texture.screening import shows_paint
from impasto.raster.planes import Planes, as_luma_chroma, size_of
from impasto.raster.region import Region
from impasto.raster.resample import resize

FREQUENCIES = 7  # Cosines a side that describe a patch's shape.
FOCUS = 4.4  # Input pixels that they span. The fastest then show how crisp the upscaler found an edge.
WINDOW = 20  # Cells that a descriptor sees.
CONTRAST_FLOOR = 0.004  # Below about one 8-bit level, shape is rounding noise.
ACTIVITY_FLOOR = 0.001

# What each property counts for.
SHAPE_WEIGHT = 1.25
DAMAGED_SHAPE_WEIGHT = 4  # JPEG keeps or drops fine detail by the block, so activity says less.
CONTRAST_WEIGHT = 0.25
ACTIVITY_WEIGHT = 1.2
COLOUR_WEIGHTS = np.array([1, 3, 3], np.float32)

# The share of the texture's colour that is kept. It was made for other colours, and can show as speckle.
CHROMA = 0.65
GENERIC_CHROMA = 0.4
DAMAGED_CHROMA = 1.2  # Times as much, since JPEG has taken most of the input's own.

GENERIC_STRENGTH = 0.95  # A prior's is a guess, and too much shows more than too little.
DAMAGED_STRENGTH = 1.05  # After JPEG, the fuser lays too little.

CONTOURS = 0.08  # The share of a picture that coarse texture is kept off, so that it cannot fray the drawing.
DAMAGED_CONTOURS = 0.2  # JPEG has frayed it already.
LEAST_CONTOUR = 0.0005  # Luma to a pixel. A plain picture has no drawing, however its slopes rank.

HALVING_SCALE = 7  # From this factor on, the drawing has no detail that half size would lose.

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
    return (sliding_window_view(down, side, axis=2)[:, :, ::step] @ kernels.T).swapaxes(1, 2)


def _activity(luma: Planes) -> Planes:
    """The size of the finest detail that the input has: the best sign of how much grain it lost."""
    padded = np.pad(luma, 2, mode="edge")
    down = sum(padded[shift : shift + luma.shape[0]] for shift in range(5))
    around = sum(np.asarray(down)[:, shift : shift + luma.shape[1]] for shift in range(5))
    return np.abs(luma - around / np.float32(25))


def fuser_settings(strength: float, enlargement: Enlargement, share: float, *, generic: bool) -> Planes:
    """`share` is how much of the picture, from the steepest down, counts as its drawing."""
    steep = max(enlargement.slopes[int((1 - share) * len(enlargement.slopes))], LEAST_CONTOUR)
    return setting(strength, np.log2(np.clip(enlargement.scale, 4, 20)), generic, enlargement.damage, steep)


def compose(fused: Planes, fine: Planes) -> Planes:
    """The picture at full size, from the fuser's answer and the texture's luma, which is used up."""
    planes = resize(fused[:3], size_of(fine))
    pairs_of_rows = fine.reshape(len(fused[3]), 2, -1)
    pairs_of_rows *= fused[3].repeat(2, axis=1)[:, None]
    planes += fine
    return planes


class BandModel(Model):
    """Texture is what the upscaler fails to restore in a reference: its luma, and its chroma at half size."""

    network_names = ("upscaler", "restorer", "fuser")
    atlas_pixels = 6 * 2**20
    mirrors = True
    averages = False
    projects = True
    variety = 0.05
    repairs = True

    def patching(self, scale: float, quality: int | None) -> Patching:
        cell = 4 if scale >= 4 else 2  # A quarter of the output size, unless that is coarser than the input.
        span = FOCUS * (1 + (100 - (quality or 100)) / 45)  # JPEG has blurred the finest detail.
        focus = min(max(2 * round(span * scale / cell / 2), 10), 18)
        side = min(max(2 * round(0.4 * (scale + 2 * bool(quality))), 8), 12)  # Long enough for what was lost.
        context, emphasis = (WINDOW - side) // 2, DAMAGED_SHAPE_WEIGHT if quality else SHAPE_WEIGHT
        return Patching(cell, side, stride=side - 2, step=3, context=context, focus=focus, emphasis=emphasis)

    def guide(self, enlargement: Enlargement, cells: Region, cell: int) -> Planes:
        guide = as_luma_chroma(enlargement.structure(cells.grown(2), cell))
        return np.concatenate([guide, _activity(guide[0])[None]])[:, 2:-2, 2:-2]

    def describe(self, guide: Planes, patching: Patching, step: int) -> Descriptors:
        side = patching.side + 2 * patching.context
        cosines = _cosines(side, patching.focus)
        luma = _filter(guide[0], cosines, step)
        chroma = [_filter(plane, cosines[:1], step)[..., 0] for plane in guide[1:3]]
        activity = _filter(guide[3], np.full((1, side), 1 / side, np.float32), step)[..., 0]

        down, across = np.indices((FREQUENCIES, FREQUENCIES))
        kept = (down + across > 0) & (down + across < FREQUENCIES)
        # Weighting by frequency describes slopes, which say more about texture than levels do.
        shape = luma[..., kept] * np.hypot(down, across)[kept].astype(np.float32)
        contrast = np.sqrt(np.einsum("yxd,yxd->yx", shape, shape) + CONTRAST_FLOOR**2)[..., None]
        properties = [
            shape * (patching.emphasis / contrast),
            CONTRAST_WEIGHT * np.log(contrast),
            ACTIVITY_WEIGHT * np.log(activity + ACTIVITY_FLOOR),
            COLOUR_WEIGHTS * np.concatenate([luma[..., 0, :1], *chroma], axis=-1),
        ]
        vectors, contrast = np.concatenate(properties, axis=-1), contrast[..., 0]
        return Descriptors(vectors, contrast**GAIN_EXPONENT, MAX_SLACK * (CONTRAST_FLOOR / contrast) ** 2)

    def texture(self, reference: Planes, blurred: Enlargement, *, generic: bool) -> Levels:
        lost = as_luma_chroma(reference - blurred.structure(blurred.size.region))
        chroma = resize(lost[1:], blurred.size.region.cells(2).size)
        kept = (GENERIC_CHROMA if generic else CHROMA) * (DAMAGED_CHROMA if blurred.damage else 1)
        return lost[:1].copy(), kept * chroma

    def screen(self, guide: Planes, texture: Levels, patching: Patching) -> NDArray[np.bool]:
        inner = slice(patching.context, -patching.context)
        return shows_paint(texture[0], texture[1], guide[3:, inner, inner] + ACTIVITY_FLOOR, patching)

    def fuse(
        self, enlargement: Enlargement, texture: Levels, region: Region, strength: float, *, generic: bool
    ) -> Planes:
        share = DAMAGED_CONTOURS if enlargement.damage else CONTOURS
        strength *= (GENERIC_STRENGTH if generic else 1) * (DAMAGED_STRENGTH if enlargement.damage else 1)
        settings = fuser_settings(strength, enlargement, share, generic=generic)
        structure = enlargement.structure(region.cells(2), 2)
        planes = compose(self.networks["fuser"](structure, *texture, settings), texture[0])
        if enlargement.scale < HALVING_SCALE:
            planes += enlargement.structure(region) - resize(structure, region.size)
        return planes

    def plain(self, enlargement: Enlargement, region: Region) -> Planes:
        return enlargement.structure(region)
