"""Models that move the references' own fine detail to the output intact."""

from functools import cache, partial

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from impasto.methods.texture.enlargement import Enlargement
from impasto.methods.texture.model import Controls, Model, setting
from impasto.methods.texture.patches import Descriptors, Levels, Patching
from impasto.methods.texture.screening import shows_paint
from impasto.methods.texture.style import Laying
from impasto.raster.edges import steepened
from impasto.raster.planes import LUMA_CHROMA, Planes, Reader, as_grey, as_luma_chroma, size_of
from impasto.raster.region import Region
from impasto.raster.resample import resample, resize
from impasto.raster.wear import Wear, quality_of

FREQUENCIES = 7  # Cosines a side that describe a patch's shape.
FOCUS = 4.4  # Input pixels that they span. The fastest then show how crisp the upscaler found an edge.
WINDOW = 20  # Cells that a descriptor sees.
CONTRAST_FLOOR = 0.004  # Below about one 8-bit level, shape is rounding noise.
ACTIVITY_FLOOR = 0.001
HEADROOM = 0.07  # Nearer than this to black, texture fades: half of it would be cut off, and so add light.

# What each property counts for.
SHAPE_WEIGHT = 1.25
WORN_SHAPE_WEIGHT = 4  # Compression keeps or drops fine detail by the block, so activity says less.
CONTRAST_WEIGHT = 0.25
ACTIVITY_WEIGHT = 1.2
COLOUR_WEIGHTS = np.array([1, 3, 3], np.float32)

LEAST_CONTOUR = 0.0005  # Luma to a pixel. A plain picture has no drawing, however its slopes rank.

FROM_CHROMA = np.linalg.inv(LUMA_CHROMA)[:, 1:]
HALVING_SCALE = 7  # From this factor on, the drawing has no detail that half size would lose.
LEAST_SIGMA = 0.6  # Samples. A narrower Gaussian hardly reaches their neighbours.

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
    most = (calm + 1e-5) / (laying.flattening + 1e-9)
    return np.minimum(np.minimum(most, laying.roughest) / (means + 1e-9), 1)


def _activity(luma: Planes) -> Planes:
    """The size of the finest detail that the input has: the best sign of how much grain it lost."""
    padded = np.pad(luma, 2, mode="edge")
    down = sum(padded[shift : shift + luma.shape[0]] for shift in range(5))
    around = sum(np.asarray(down)[:, shift : shift + luma.shape[1]] for shift in range(5))
    return np.abs(luma - around / np.float32(25))


def fuser_settings(strength: float, enlargement: Enlargement, share: float, *, builtin: bool) -> Planes:
    """`share` is how much of the picture, from the steepest down, counts as its drawing."""
    steep = max(enlargement.slopes[int((1 - share) * len(enlargement.slopes))], LEAST_CONTOUR)
    return setting(
        strength, np.log2(np.clip(enlargement.scale, 4, 20)), builtin, enlargement.wear.compression, steep
    )


def _keep_dark(fused: Planes, drawing: Planes) -> None:
    """Fade what the fuser adds to a drawing where that is nearly black."""
    if (room := as_grey(drawing) / HEADROOM).min() < 1:
        fused[:3] -= drawing
        fused *= room.clip(0, 1)
        fused[:3] += drawing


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

    def draw(self, wear: Wear, planes: Planes) -> Planes:
        if not wear:
            return super().draw(wear, planes)
        return self.networks["restorer"](planes, setting(self.style.overstatement * wear.compression))

    def patching(self, scale: float, wear: Wear) -> Patching:
        cell = 4 if scale >= 4 else 2  # A quarter of the output size, unless that is coarser than the input.
        span = FOCUS * (
            1 + (100 - quality_of(wear.compression)) / 45
        )  # Compression has blurred the finest detail.
        focus = min(max(2 * round(span * scale / cell / 2), 10), 18)
        side = min(max(2 * round(0.4 * (scale + 2 * bool(wear))), 8), 12)  # Long enough for what was lost.
        context, emphasis = (WINDOW - side) // 2, WORN_SHAPE_WEIGHT if wear else SHAPE_WEIGHT
        return Patching(cell, side, stride=side - 2, step=3, context=context, focus=focus, emphasis=emphasis)

    def guide(self, enlargement: Enlargement, cells: Region, cell: int) -> Planes:
        guide = as_luma_chroma(enlargement.drawing(cells.grown(2), cell, depth=3))
        return np.concatenate([guide, _activity(guide[0])[None]])[:, 2:-2, 2:-2]

    def describe(
        self, guide: Planes, patching: Patching, step: int, laying: Laying | None = None
    ) -> Descriptors:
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

    def texture(self, reference: Planes, blurred: Enlargement, laying: Laying) -> Levels:
        lost = as_luma_chroma(reference - blurred.drawing(blurred.size.region, depth=3))
        chroma = resize(lost[1:], blurred.size.region.cells(2).size)
        return lost[:1].copy(), laying.chroma * (self.style.worn_chroma if blurred.wear else 1) * chroma

    def screen(self, guide: Planes, texture: Levels, patching: Patching) -> NDArray[np.bool]:
        inner = slice(patching.context, -patching.context)
        return shows_paint(texture[0], texture[1], guide[3:, inner, inner] + ACTIVITY_FLOOR, patching)

    def fuse(
        self,
        enlargement: Enlargement,
        texture: Levels,
        region: Region,
        controls: Controls,
        surface: str | None,
    ) -> Planes:
        style, wear = self.style, enlargement.wear
        strength = controls.texture * style.laying(surface).strength * (style.worn_strength if wear else 1)
        halved = self.drawing(enlargement, region.cells(2), 2, controls)
        if style.laying(surface).fused:
            share = style.worn_contours if wear else style.contours
            settings = fuser_settings(strength, enlargement, share, builtin=bool(surface))
            fused = self.networks["fuser"](halved, *texture, settings)
        else:
            tint = np.tensordot(strength * FROM_CHROMA, texture[1], 1)
            fused = np.concatenate([halved + tint, np.full_like(halved[:1], strength)])
        _keep_dark(fused, halved)
        planes = compose(fused, texture[0])
        if enlargement.scale < HALVING_SCALE:
            planes += self.drawing(enlargement, region, 1, controls) - resize(halved, region.size)
        return planes

    def plain(self, enlargement: Enlargement, region: Region, controls: Controls) -> Planes:
        controls = controls._replace(texture=0)
        if enlargement.scale < HALVING_SCALE:
            return self.drawing(enlargement, region, 1, controls)
        return resize(self.drawing(enlargement, region.cells(2), 2, controls), region.size)

    def drawing(self, enlargement: Enlargement, region: Region, cell: int, controls: Controls) -> Planes:
        """The drawing as it is shown, with one sample per `cell` output pixels."""
        return self._finished(
            partial(enlargement.drawing, cell=cell), enlargement.scale / cell, controls, region
        )

    def source(self, enlargement: Enlargement, controls: Controls, region: Region) -> Planes:
        if not enlargement.wear:
            return enlargement.given(region)
        # With its edges steepened, or projection would take some of that back and leave rings.
        size = enlargement.upscaled.size
        read = partial(resample, enlargement.upscaled.read, size, size)
        plain = partial(self._finished, read, self.geometry.factor, controls._replace(texture=0))
        return resample(plain, size, enlargement.source_size, region)

    def _finished(self, read: Reader, scale: float, controls: Controls, region: Region) -> Planes:
        """From the upscaler's planes at `scale` times the input's size."""
        style = self.style
        sigma, invention = max(style.edge_width * scale, LEAST_SIGMA), controls.texture * style.invention
        return steepened(read, region, sigma, controls.sharpen * style.steepening, invention, style.overshoot)
